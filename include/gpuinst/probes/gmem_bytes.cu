// The bytes of global memory that each line loads, stores and updates with atomics.
#include <gpuinst/probe.h>
using namespace gpuinst::probe;

struct Bytes {
  Counter total, loaded, stored, atomic;
};
__device__ PerSite<Bytes> bytes;

GPUINST_BEFORE(Access access, .space = Space::Global) {
  bytes->total += access.size;
  bytes->loaded += access.isLoad ? access.size : 0;
  bytes->stored += access.isStore ? access.size : 0;
  bytes->atomic += access.isAtomic ? access.size : 0;
}
