// Hooks of policy `memory` for global memory: a request costs the distinct 32-byte sectors that its
// lanes touch.
//
// Where addresses rise from lane to lane, a lane is the lowest in its sector when its offset in the
// sector is less than the gap down to the lane before. Gaps stay as they are when all addresses
// move by the same amount, so one set of gaps serves a[i], a[i + 1] and b[i + n]. A gap is kept in
// the top five bits of a word, where the offsets wrap for free. Other addresses are matched.
#include "runtime-device/Warp.h"

using namespace gpuinst;
using namespace gpuinst::device;

constexpr uint32_t sectorBytes = 32, gapShift = 27, wideGap = ~0U;

GPUINST_HOOK bool __gpuinst_is_strided(uint32_t lanes, uint64_t address, int32_t stride,
                                       uint32_t shifts, bool isKnown) {
  const uint64_t start = address - int64_t(int32_t(lane())) * stride;
  const bool startMatters = stride != 0 && uint32_t(__builtin_abs(stride)) < sectorBytes;
  const bool isAligned = !startMatters || (uint32_t(start) | shifts) % sectorBytes == 0;
  return (isKnown ? lanes : agreeing(lanes, start)) == allLanes && isAligned;
}

template <class Distance> GPUINST_INLINE static uint32_t asGap(Lanes before, Distance distance) {
  return before && distance < sectorBytes ? uint32_t(distance) << gapShift : wideGap;
}

GPUINST_HOOK uint32_t __gpuinst_gap(uint32_t lanes, uint64_t address) {
  const Lanes before = below(lanes);
  const int64_t distance = address - shuffle(lanes, address, before ? highestBit(before) : lane());
  return distance < 0 ? fallingGap : asGap(before, distance);
}

GPUINST_HOOK uint32_t __gpuinst_even_gap(uint32_t lanes, uint32_t stride) {
  return asGap(below(lanes), (lane() - highestBit(below(lanes))) * stride);
}

GPUINST_HOOK uint32_t __gpuinst_opens_sector(uint32_t address, uint32_t gap) {
  return address << gapShift < gap;
}

GPUINST_HOOK uint32_t __gpuinst_peers(uint32_t lanes, uint32_t value, uint32_t expected) {
  constexpr uint32_t fewLanes = 12; // So many are matched in the time that it takes to hash.
  if (expected != expectScattered)
    return peers(lanes, value);
  // After a branch, ptxas would first test that the lanes agree on their mask.
  if (size(lanes) <= fewLanes)
    return peers(activeLanes(), value);
  return peersAmong(activeLanes(), alikeInBits(value * 0x9e3779b1, 25, 32), value);
}

GPUINST_HOOK uint32_t __gpuinst_offset_peers(uint32_t lanes, uint32_t address, uint32_t width) {
  return lanes & alikeInBits(address, __builtin_ctz(width), __builtin_ctz(sectorBytes));
}

GPUINST_HOOK uint32_t __gpuinst_repeat_peers(uint32_t lanes, uint32_t sameAddress) {
  return peers(lanes, size(below(sameAddress)));
}
