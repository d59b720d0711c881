// Hooks of policy `latency`: drawing the samples, and recording a load's time and strides.
#include "runtime-device/Baseline.h"
#include "runtime-device/Grid.h"
#include "runtime-device/Storage.h"

#include <gpuinst/Buckets.h>

using namespace gpuinst;
using namespace gpuinst::device;

GPUINST_INLINE static uint32_t warpsPerBlock() { return warpsOf(volume(blockSize())); }

GPUINST_HOOK uint32_t __gpuinst_first_ticket(bool isKernel) {
  const uint32_t warp = linearIndex(threadIndex(), blockSize()) / 32;
  // The clock tells one call of a function from the next.
  return linearIndex(blockIndex(), gridSize()) * warpsPerBlock() + warp +
         (isKernel ? 0 : shuffle(activeLanes(), lowCycles(), highestBit(activeLanes())));
}

GPUINST_HOOK uint32_t __gpuinst_launch_limit(uint32_t limit) {
  const uint32_t warps = uint32_t(volume(gridSize())) * warpsPerBlock();
  return limit >> __builtin_elementwise_min(highestBit(warps / 1024 | 1), 4U);
}

GPUINST_HOOK uint32_t __gpuinst_loop_ticket(uint32_t outer) {
  const uint32_t spread = outer * 0x2c1b3c6d;
  return (spread ^ spread >> 15) * 0x297a2d39;
}

/// Multiples of the golden ratio spread evenly, and fall into step with no period of the program.
GPUINST_HOOK bool __gpuinst_is_drawn(uint32_t ticket, uint32_t limit) {
  return __builtin_expect(ticket * 0x9e3779b9 <= limit, false);
}

GPUINST_HOOK uint32_t __gpuinst_trip_clock() { return lowCycles() | 1; }

GPUINST_HOOK void __gpuinst_record_trip(uint32_t firstCounter, uint32_t start, uint32_t end,
                                        uint32_t iterations) {
  auto &trips = *reinterpret_cast<TripCounters *>(shard() + firstCounter);
  if (below(activeLanes()) || start == 0)
    return;
  reduceAdd(&trips.timed_iterations, iterations);
  reduceAdd(&trips.iteration_cycles, end - start);
}

GPUINST_INLINE static void addStride(int64_t bytes, uint64_t &samples, uint64_t &up,
                                     uint64_t &down) {
  reduceAdd(&samples, 1);
  reduceAdd(bytes < 0 ? &down : &up, bytes < 0 ? -bytes : bytes);
}

GPUINST_HOOK void __gpuinst_record_load(uint32_t firstCounter, uint64_t address, uint32_t latency,
                                        uint64_t packed, int64_t step, bool hasStep) {
  const auto baseline = __builtin_bit_cast(Baseline, packed);
  const Lanes lanes = activeLanes();
  const uint32_t sectors = size(vote(lanes, !below(peers(lanes, uint32_t(address / 32)))));
  const bool hasNext = lanes >> lane() & 2;
  const int64_t gap = shuffle(lanes, address, lane() + hasNext) - address;
  const Lanes paired = lanes & lanes >> 1;
  const int64_t laneStride = shuffle(lanes, uint64_t(gap), highestBit(paired ? paired : lanes));
  const bool isEven = !any(lanes, hasNext && gap != laneStride) && paired;
  if (!below(lanes)) {
    auto &load = *reinterpret_cast<LoadCounters *>(shard() + firstCounter);
    reduceAdd(&load.load_samples, 1);
    reduceAdd(&load.sampled_sectors, sectors);
    reduceAdd(&load.latency_cycles, latency);
    reduceAdd(&load.l2_cycles, baseline.hit);
    reduceAdd(reinterpret_cast<uint64_t *>(&load + 1) + bucketOf(latency), 1);
    if (latency > baseline.miss) {
      reduceAdd(&load.missed_samples, 1);
      reduceAdd(&load.missed_cycles, latency);
      if (baseline.isUncached)
        reduceAdd(&load.uncached_samples, 1);
    }
    if (isEven)
      addStride(laneStride, load.lane_stride_samples, load.lane_stride_up, load.lane_stride_down);
    if (hasStep)
      addStride(step, load.iteration_stride_samples, load.iteration_stride_up,
                load.iteration_stride_down);
  }
  rejoin(lanes);
}
