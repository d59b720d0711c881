// Global addresses against time. Of a larger launch it follows 1,024 threads, evenly spaced.
#include <gpuinst/probe.h>
using namespace gpuinst::probe;

struct Sample {
  Time time;
  Address address;
  uint32_t line;
  uint8_t size;
  bool writes;
};
__device__ Stream<Sample> accesses;
__device__ Max<> threadStride;
GPUINST_THREAD_LOCAL bool isFollowed;

GPUINST_AFTER(KernelEntry) {
  // An odd stride comes to every lane.
  const uint32_t threads = gridDim.x * gridDim.y * gridDim.z * threadsPerBlock();
  const uint32_t stride = ((threads - 1) / 1024 + 1) | 1;
  isFollowed = uint32_t(threadInGrid()) % stride == 0;
  if (threadInGrid() == 0)
    threadStride.add(stride);
}

GPUINST_BEFORE(Access access, .space = Space::Global) {
  if (isFollowed)
    accesses.push({now(), access.address, access.site.line, uint8_t(access.size), !access.isLoad});
}
