// How evenly the threads share the work, which is their global accesses and their loops' trips.
#include <gpuinst/probe.h>
using namespace gpuinst::probe;

struct Threads {
  Histogram work;
  Counter idleThreads;
  Min<> firstIdleThread;
};
__device__ Threads threads;
GPUINST_THREAD_LOCAL uint64_t work;

GPUINST_BEFORE(Access, .space = Space::Global) { ++work; }
GPUINST_BEFORE(LoopTrip) { ++work; }

GPUINST_BEFORE(KernelExit) {
  threads.work.add(work);
  if (work == 0) {
    threads.idleThreads += 1;
    threads.firstIdleThread.add(threadInGrid());
  }
}
