// When each thread block ran, and on which SM. A later launch overwrites an earlier one's rows.
#include <gpuinst/probe.h>
using namespace gpuinst::probe;

struct Span {
  Last<Time> start;
  Max<Time> end;
  Last<uint32_t> sm;
};
__device__ PerBlock<Span, 1 << 18> blocks;

GPUINST_AFTER(KernelEntry, .perWarp = true) {
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
    Span &span = *blocks;
    span.start = now();
    span.sm = smId();
  }
}

GPUINST_BEFORE(KernelExit, .perWarp = true) { blocks->end.add(now()); }
