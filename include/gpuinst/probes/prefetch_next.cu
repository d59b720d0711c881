// Prefetches for each global load that has moved by the same step twice, eight such steps ahead.
#include <gpuinst/probe.h>
using namespace gpuinst::probe;

struct Trail {
  uint32_t address;
  int32_t step;
};
GPUINST_SITE_LOCAL Trail last;
GPUINST_THREAD_LOCAL uint64_t issued;
__device__ Counter prefetches;

GPUINST_BEFORE(Load load, .space = Space::Global) {
  const int32_t step = uint32_t(load.address) - last.address;
  // Eight smaller steps would stay within a cache line.
  if (step == last.step && abs(step) >= 16 && last.address != 0) {
    prefetch(load.address + 8 * int64_t(step));
    ++issued;
  }
  last = {uint32_t(load.address), step};
}

GPUINST_BEFORE(KernelExit) { prefetches += issued; }
