// Prefetches for each global load that has moved by the same step twice, eight such steps ahead.
#include <gpuinst/probe.h>
using namespace gpuinst::probe;

struct Trail {
  uint32_t address;
  int32_t step;
};
GPUINST_SITE_LOCAL Trail last;
__device__ PerSite<Counter> prefetches;

GPUINST_BEFORE(Load load, .space = Space::Global) {
  const int32_t step = uint32_t(load.address) - last.address;
  if (step == last.step && step != 0 && last.address != 0) {
    prefetch(load.address + 8 * int64_t(step));
    *prefetches += 1;
  }
  last = {uint32_t(load.address), step};
}
