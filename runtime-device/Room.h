// How a warp waits for room in its event ring. This counts in 32 bits, since the registers that it
// holds would be spilled on the usual path too.
#pragma once

#include "runtime-device/Channel.h"

namespace gpuinst::device {

GPUINST_INLINE const EventSettings &eventSettings() {
  return *reinterpret_cast<const EventSettings *>(channel() + eventSettingsWord);
}

/// So that no register holds it meanwhile.
GPUINST_INLINE uint64_t *loadAgain(uint64_t *const &pointer) {
  return reinterpret_cast<uint64_t *>(loadHere(static_cast<const void *>(&pointer)));
}

GPUINST_INLINE bool isBefore(uint32_t position, uint32_t other) {
  return int32_t(position - other) < 0;
}

/// Moves words of the ring to the host. Returns false if one of them has yet to be written.
GPUINST_INLINE bool moveToHost(uint32_t ring, uint32_t position, uint32_t end) {
#pragma nounroll
  for (; position != end; ++position) {
    const uint32_t bits = loadFixed(&eventSettings().ringBits);
    const uint64_t word = loadHere(loadAgain(eventSettings().rings) +
                                   (computedHere(ring) << bits | position % (1U << bits)));
    if (word >> 63 == (position >> bits & 1))
      return false;
    storePair(loadAgain(eventSettings().rescue) + mostRings +
                  (computedHere(ring) * rescueEntries + position % rescueEntries) * 2,
              word, uint64_t{1} << 32 | position);
  }
  return true;
}

/// Waits until the host has so many words before position `end`, for as long as it keeps at it.
GPUINST_INLINE bool awaitRoom(uint32_t ring, uint32_t end, uint32_t words) {
  constexpr uint32_t longWait = 8000; // Microseconds. The windows are across the bus.
  uint32_t held = end - (1U << 30), since = nanoseconds() >> 10;
  auto advance = [&](uint32_t position) {
    if (isBefore(held, position))
      held = position, since = nanoseconds() >> 10;
    return !isBefore(held, end);
  };
  auto waited = [&] { return uint32_t(nanoseconds() >> 10) - since; };
#pragma nounroll
  while (!uint32_t(loadHere(channel() + closedWord))) {
    pauseForHost();
    if (advance(loadHere(channel() + releasedWord + computedHere(ring))))
      return true;
    if (waited() >= longWait || uint32_t(loadHere(channel() + rescuingWord))) {
      if (const uint64_t window =
              loadHere(loadAgain(eventSettings().rescue) + computedHere(ring))) {
        *inGlobal(channel() + rescuingWord) = 1;
        if (advance(window) || (end - uint32_t(window) <= rescueEntries &&
                                moveToHost(ring, end - held < words ? held : end - words, end)))
          return true;
      }
    }
    if (waited() >= loadFixed(&eventSettings().patience))
      reduceAdd(channel() + closedWord, 1);
  }
  return false;
}

} // namespace gpuinst::device
