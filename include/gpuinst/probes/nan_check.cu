// The lines that store a NaN or an infinity, the earliest first.
#include <gpuinst/probe.h>
using namespace gpuinst::probe;

struct Fault {
  Min<Time> first;
  Counter nans, infinities;
  Min<> lowestThread;
};
__device__ PerSite<Fault> faults;
GPUINST_THREAD_LOCAL uint32_t seen;

GPUINST_BEFORE(Store store) {
  for (uint32_t index = 0; index < store.value.count(); ++index) {
    const double value = store.value.number(index);
    if (__builtin_isfinite(value))
      continue;
    // The clock is coarse, so a nanosecond puts a thread's later faults after its first.
    faults->first.add(Time(now() + seen));
    seen = 1;
    faults->nans += __builtin_isnan(value);
    faults->infinities += !__builtin_isnan(value);
    faults->lowestThread.add(threadInGrid());
  }
}
