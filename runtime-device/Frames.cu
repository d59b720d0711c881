// Hooks of policy `calls` and of regions.
#include "runtime-device/Storage.h"

#include <gpuinst/Buckets.h>

using namespace gpuinst;
using namespace gpuinst::device;

namespace {

GPUINST_INLINE uint64_t *holdCounters(uint32_t firstCounter) {
  return reinterpret_cast<uint64_t *>(
      computedHere(reinterpret_cast<uint64_t>(shard() + firstCounter)));
}

/// One lane times the whole stay, so that lanes that leave apart do not count it again.
GPUINST_INLINE uint64_t enterFrame() {
  const bool leads = below(activeLanes()) == 0;
  const uint64_t now = cycles();
  return leads ? now : 0;
}

GPUINST_INLINE uint64_t readClock(bool isAfterBarrier) {
  if (isAfterBarrier)
    awaitBarrier();
  return cycles();
}

/// Returns the stay's cycles.
GPUINST_INLINE uint64_t leaveFrame(uint64_t start, uint64_t *counter, bool isAfterBarrier) {
  const uint64_t stay = readClock(isAfterBarrier) - start;
  atomicAddIf(start != 0, counter, stay);
  return stay;
}

GPUINST_INLINE void countTrips(uint32_t tripsAndOne, uint64_t *counters) {
  const uint32_t bucket = bucketOf(tripsAndOne - 1);
  const Lanes alike = peers(activeLanes(), bucket);
  atomicAddIf((tripsAndOne != 0) & !below(alike), counters + bucket, size(alike));
}

/// As bucketOf from 8 up, in a third of the instructions: a float starts with the same bits.
GPUINST_INLINE uint32_t bucketOfStay(uint64_t stay) {
  const float value = __builtin_fminf(__builtin_fmaxf(floatBelow(stay), 8), 0x1.fp31F);
  return (__builtin_bit_cast(uint32_t, value) >> 20) - (127 + 2) * 8;
}

} // namespace

GPUINST_HOOK uint32_t __gpuinst_stack_row(uint32_t table) {
  return *inGlobal(&reinterpret_cast<LaunchTable *>(storage().block + table)->stackRow);
}

GPUINST_HOOK uint64_t *__gpuinst_hold_counters(uint32_t firstCounter) {
  return holdCounters(firstCounter);
}

GPUINST_HOOK uint64_t __gpuinst_enter_frame(bool) { return enterFrame(); }

GPUINST_HOOK void __gpuinst_leave_frame(uint64_t start, uint64_t *counters, bool isAfterBarrier) {
  leaveFrame(start, counters, isAfterBarrier);
}

GPUINST_HOOK void __gpuinst_count_trips(uint32_t tripsAndOne, uint64_t *counters) {
  countTrips(tripsAndOne, counters);
}

// By a whole warp, since much of a hook's cost is that its lanes part and rejoin.
GPUINST_HOOK void __gpuinst_calibrate(uint32_t firstCounter) {
  inFirstThreads(32, [&] {
    uint64_t *counters = holdCounters(firstCounter);
    uint32_t inner = 0, outer = 0, trips = 0;
    // The first round fetches the code.
#pragma nounroll
    for (uint32_t round = 0; round < 2; ++round) {
      // From one entry to the next, no part of a hook can slip out of the time that it is given.
      const uint64_t first = enterFrame();
      inner = leaveFrame(first, counters, false);
      const uint64_t second = enterFrame();
      outer = second - first;
      // No trips, in a form that can be worked out only after that reading.
      countTrips(computedHere(1 + uint32_t(second >> 63)), counters);
      trips = lowCycles() - uint32_t(second) - inner;
    }
    if (lane() != 0)
      return;
    reduceAdd(counters + 1, 1);
    reduceAdd(counters + 2, inner);
    reduceAdd(counters + 3, outer);
    reduceAdd(counters + 4, trips);
  });
}

GPUINST_HOOK uint64_t __gpuinst_enter_region(bool isAfterBarrier) {
  return readClock(isAfterBarrier);
}

GPUINST_HOOK void __gpuinst_leave_region(uint64_t start, uint64_t *counters, bool isAfterBarrier) {
  const uint64_t stay = readClock(isAfterBarrier) - start;
  const bool leads = below(activeLanes()) == 0;
  tallyIf(leads, counters, stay, shortestBase - stay, counters + 3 + bucketOfStay(stay));
}
