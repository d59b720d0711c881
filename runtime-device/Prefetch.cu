// Hooks of policy `prefetch`: a table follows sampled cache lines from their prefetch to their
// first load. The lanes act one by one, so the hooks hold no operation of the warp.
#include "runtime-device/Baseline.h"
#include "runtime-device/Storage.h"

using namespace gpuinst;
using namespace gpuinst::device;

constexpr uint32_t lineBytes = 128, slotBits = 14;
/// Counts that are further apart than this belong to different warps or loops.
constexpr uint32_t mostIterations = 1 << 16;

struct Watched {
  uint64_t line : 24; ///< A hash of the line and the launch.
  uint64_t launch : 7;
  uint64_t isPending : 1;
  uint64_t sm : 8;
  uint64_t firstCounter : 24;
};
struct Slot {
  uint64_t watched;
  uint64_t moment; ///< The prefetch's clock << 32 | its iteration.
};

extern "C" {
// NOLINTNEXTLINE(readability-identifier-naming)
__attribute__((device)) Slot __gpuinst_watched[1 << slotBits];
}

GPUINST_INLINE static uint64_t hashOf(uint64_t address) {
  const uint64_t spread = (address / lineBytes ^ uint64_t(gridId()) << 42) * 0xbf58476d1ce4e5b9;
  return (spread ^ spread >> 31) * 0x94d049bb133111eb;
}
GPUINST_INLINE static Slot &slotOf(uint64_t hash) {
  return __gpuinst_watched[hash >> (64 - slotBits)];
}
GPUINST_INLINE static uint32_t tagOf(uint64_t hash) { return hash >> 24 & 0xffffff; }

GPUINST_INLINE static PrefetchCounters &countersOf(Watched watched) {
  return *reinterpret_cast<PrefetchCounters *>(shard() + watched.firstCounter);
}

/// Not the golden ratio, of which some power-of-two strides would meet hardly any line or all.
GPUINST_HOOK bool __gpuinst_is_watched(uint64_t address, uint32_t limit) {
  const uint32_t spread = uint32_t(address / lineBytes) * 0x2c1b3c6d;
  return __builtin_expect((spread ^ spread >> 15) * 0x297a2d39 <= limit, false);
}

GPUINST_HOOK void __gpuinst_watch(uint64_t address, uint32_t firstCounter, uint32_t iteration,
                                  int64_t step) {
  const uint64_t hash = hashOf(address);
  Slot &slot = slotOf(hash);
  const Watched watched{tagOf(hash), gridId(), true, smId(), firstCounter};
  uint64_t word = loadFresh(&slot.watched);
  const auto old = __builtin_bit_cast(Watched, word);
  // To take a pending line's slot would make its prefetch look useless.
  if (old.line == watched.line || (old.isPending && old.launch == watched.launch) ||
      !replace(&slot.watched, word, __builtin_bit_cast(uint64_t, watched)))
    return;
  PrefetchCounters &prefetch = countersOf(watched);
  reduceAdd(&prefetch.watched_lines, 1);
  if (step != 0) {
    reduceAdd(&prefetch.advance_samples, 1);
    reduceAdd(&prefetch.advance_bytes, step < 0 ? -step : step);
  }
  storeFresh(&slot.moment, uint64_t(lowCycles()) << 32 | iteration);
}

GPUINST_HOOK void __gpuinst_grade(uint64_t address, uint32_t start, uint32_t latency,
                                  uint64_t packed, uint32_t iteration, uint32_t outerIteration,
                                  uint32_t row, uint32_t rowCounters, uint32_t load) {
  const auto baseline = __builtin_bit_cast(Baseline, packed);
  const uint64_t hash = hashOf(address);
  Slot &slot = slotOf(hash);
  uint64_t old = loadFresh(&slot.watched);
  auto watched = __builtin_bit_cast(Watched, old);
  if (watched.line != tagOf(hash) || !watched.isPending)
    return;
  const uint64_t moment = loadFresh(&slot.moment);
  watched.isPending = false;
  if (!replace(&slot.watched, old, __builtin_bit_cast(uint64_t, watched)))
    return;

  PrefetchCounters &prefetch = countersOf(watched);
  reduceAdd(&prefetch.used_lines, 1);
  const int32_t lead = start - uint32_t(moment >> 32);
  const bool hasLead = watched.sm == uint8_t(smId()) && lead >= 0;
  if (hasLead) {
    reduceAdd(&prefetch.lead_samples, 1);
    reduceAdd(&prefetch.lead_cycles, lead);
  }
  // A line on its way from memory can be as quick as a hit in the far half of L2. But a prefetch
  // that is younger than a hit has brought nothing yet, so then only a hit in L1 did not wait.
  const bool isFresh = hasLead && uint32_t(lead) < baseline.hit;
  const bool isOld = hasLead && uint32_t(lead) / 32 > baseline.hit;
  const bool waited = latency > (isFresh ? baseline.hit / 2 : baseline.miss);
  reduceAdd(!waited ? &prefetch.timely_lines
            : isOld ? &prefetch.evicted_lines
                    : &prefetch.late_lines,
            1);

  if (uint32_t(watched.firstCounter) - row >= rowCounters)
    return;
  reduceAdd(reinterpret_cast<uint64_t *>(&prefetch + 1) + load, 1);
  const uint32_t distance =
      __builtin_elementwise_min(iteration - uint32_t(moment), outerIteration - uint32_t(moment));
  if (distance < mostIterations) {
    reduceAdd(&prefetch.distance_samples, 1);
    reduceAdd(&prefetch.distance_iterations, distance);
  }
}
