// A probe with every event, filter and kind of map.
#include <gpuinst/probe.h>
using namespace gpuinst::probe;

struct Events {
  Counter entries, exits, warps, calls, returns, trips, branches, barriers, loads, stores, atomics;
};
__device__ Events events;

GPUINST_AFTER(KernelEntry) { events.entries += 1; }
GPUINST_BEFORE(KernelExit) { events.exits += 1; }
GPUINST_BEFORE(KernelEntry, .perWarp = true) { events.warps += 1; }
GPUINST_BEFORE(FunctionEntry) { events.calls += 1; }
GPUINST_BEFORE(FunctionExit) { events.returns += 1; }
GPUINST_BEFORE(LoopTrip) { events.trips += 1; }
GPUINST_AFTER(Branch, .perWarp = true, .kernel = "diverge") { events.branches += 1; }
GPUINST_AFTER(Barrier, .perWarp = true) { events.barriers += 1; }
GPUINST_BEFORE(Load, .space = Space::Global) { events.loads += 1; }
GPUINST_BEFORE(Store, .space = Space::Shared) { events.stores += 1; }
GPUINST_BEFORE(Atomic) { events.atomics += 1; }

struct Filtered {
  Counter inKernel, inFunction, inLines, elsewhere;
};
__device__ Filtered filtered;
GPUINST_BEFORE(Load, .space = Space::Global, .kernel = "sec*") { filtered.inKernel += 1; }
GPUINST_BEFORE(Load, .space = Space::Global, .function = "called") { filtered.inFunction += 1; }
GPUINST_BEFORE(Load, .space = Space::Global, .file = "marked.cu", .firstLine = 2, .lastLine = 2) {
  filtered.inLines += 1;
}
GPUINST_BEFORE(Load, .file = "other.cu") { filtered.elsewhere += 1; }

// State, which has to follow a thread into called functions and back.
struct Thread {
  Last<uint32_t> deepest;
  Last<int> sum;
};
__device__ PerThread<Thread, 64> threads;
GPUINST_THREAD_LOCAL int sum = 1000;
GPUINST_THREAD_LOCAL uint32_t depth, deepest;
GPUINST_BEFORE(FunctionEntry) { deepest = max(deepest, ++depth); }
GPUINST_AFTER(FunctionExit) { --depth; }
GPUINST_AFTER(Load load, .space = Space::Global) { sum += load.value.as<int>(); }
GPUINST_BEFORE(KernelExit) {
  threads->deepest = deepest;
  threads->sum = sum;
}

struct Values {
  Min<int> leastOperand;
  Max<int> mostOld;
  Min<float> leastFloat;
  Max<double> mostFloat;
  Counter wide;
};
__device__ Values values;
GPUINST_BEFORE(Atomic atomic) { values.leastOperand.add(atomic.value.as<int>()); }
GPUINST_AFTER(Atomic atomic) { values.mostOld.add(atomic.value.as<int>()); }
GPUINST_BEFORE(Store store, .space = Space::Global, .kernel = "diverge") {
  if (store.value.isFloat()) {
    values.leastFloat.add(store.value.as<float>());
    values.mostFloat.add(store.value.number());
    values.wide += uint64_t(laneId()) << 40;
  }
}

struct Key {
  int16_t value;
  uint16_t size;
};
__device__ HashMap<Key, Counter, 16> loaded;
__device__ Array<Histogram, 2> halves;
__device__ PerWarp<Counter, 2> lanes;
__device__ PerBlock<Counter, 2> warps;
GPUINST_AFTER(Load load, .kernel = "first", .space = Space::Global) {
  loaded[{int16_t(-load.value.as<int>()), uint16_t(load.size)}] += 1;
}
GPUINST_BEFORE(KernelEntry, .kernel = "first") {
  halves[laneId() / 16].add(threadInBlock());
  *lanes += 1;
}
GPUINST_BEFORE(KernelEntry, .kernel = "first", .perWarp = true) { *warps += 1; }
