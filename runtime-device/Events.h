// Sends a warp's events to the host, through its SM's ring in the channel.
#pragma once

#include "runtime-device/Room.h"

namespace gpuinst::device {

GPUINST_INLINE uint64_t blockNumber() {
  const Triple grid = gridSize(), at = blockIndexAgain();
  return at.x + grid.x * computedHere(uint32_t(at.y + grid.y * at.z));
}

struct Event {
  /// Of its first own word: the ring, a spare bit, the lap's lowest bit and the offset.
  uint32_t position;

  GPUINST_INLINE explicit operator bool() const { return position != noEvent; }

  /// Each word is written once, by any lane. Only `eventWordBits` of it arrive.
  GPUINST_INLINE void put(uint32_t index, uint64_t data, bool opens = false) const {
    const uint32_t bits = loadFixed(&eventSettings().ringBits), at = position + index;
    const uint32_t offset = (position >> (bits + 2) << bits) + (at & ((1U << bits) - 1));
    const uint32_t tags = ~at >> bits << 31 | uint32_t(opens) << 30;
    storeFresh(loadFixed(&eventSettings().rings) + offset,
               (data & ~0ULL >> (64 - eventWordBits)) | uint64_t(tags) << 32);
  }
};

/// Reserves an event and writes its head, in one lane.
GPUINST_INLINE Event startEvent(Lanes lanes, uint32_t type, uint32_t words) {
  const EventSettings &settings = eventSettings();
  const uint32_t bits = loadFixed(&settings.ringBits), last = loadFixed(&settings.lastRing);
  // A warp that is preempted can move to another SM.
  const uint32_t sm = computedHere(smId()), ring = sm < last ? sm : last;
  words += eventHeadWords;
  const int64_t released = loadFresh(channel() + releasedWord + ring);
  const uint64_t start = atomicAdd(channel() + reservedWord + ring * reservedStride, words);
  if (const int64_t needed = start + int32_t(words - (1U << bits));
      __builtin_expect(released < needed, false) && !awaitRoom(ring, needed, words))
    return {noEvent};

  const Event head{ring << (bits + 2) | (uint32_t(start) & ((2U << bits) - 1))};
  const Triple at = threadIndexAgain(), size = blockSize();
  const uint32_t row = computedHere(uint32_t(at.y + size.y * at.z));
  const uint32_t warp = (uint32_t(at.x) + uint32_t(size.x) * row) / 32;
  const uint64_t block = blockNumber();
  const uint32_t origin =
      uint32_t(block >> eventBlockBits) << eventGridBits | gridId() % (1 << eventGridBits);
  type += reinterpret_cast<const Storage *>(__gpuinst_layout.storage)->firstEvent;
  head.put(0, uint64_t(origin) << (eventWarpBits + eventTypeBits) | warp << eventTypeBits | type,
           true);
  // The host counts on this being later than the reservation.
  head.put(1, nanoseconds());
  head.put(2, uint64_t(lanes) << eventBlockBits | block % (1 << eventBlockBits));
  return {head.position + eventHeadWords};
}

/// An event with room for so many words of its own, unless it has to be dropped.
GPUINST_INLINE Event openEvent(Lanes lanes, uint32_t type, uint32_t words) {
  const uint32_t leader = highestBit(lanes);
  Event event{noEvent};
  if (lane() == leader && channel())
    event = startEvent(lanes, type, words);
  return {shuffle(lanes, event.position, leader)};
}

} // namespace gpuinst::device
