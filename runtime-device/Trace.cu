// Hooks of policy `trace`: which blocks are traced, and the shortest form for the lanes' values.
#include "runtime-device/Events.h"

using namespace gpuinst;
using namespace gpuinst::device;

namespace {

/// A coding is a form, with a stride above it.
constexpr uint32_t formBits = eventWordBits - valueBits;

GPUINST_INLINE bool fits(int32_t value, uint32_t bits) {
  return uint32_t(value) + (1U << (bits - 1)) < 1U << bits;
}
GPUINST_INLINE uint64_t low(uint64_t value, uint32_t bits) { return value & ((1ULL << bits) - 1); }

GPUINST_INLINE uint32_t wordsOf(Lanes lanes, uint32_t coding) {
  const uint32_t form = low(coding, formBits);
  return 1 + (form <= stridedForm ? form == stridedForm : size(lanes) >> (form == deltaForm));
}

GPUINST_INLINE uint64_t firstWord(uint64_t value, uint32_t coding, bool isShort) {
  if (isShort)
    value = low(value, shortBits) | uint64_t(coding >> formBits) << shortBits;
  return low(value, valueBits) | uint64_t(coding) << valueBits;
}

GPUINST_INLINE bool isSelective() { return loadFixed(&eventSettings().isSelective); }

GPUINST_INLINE uint64_t *gateOfGrid() { return channel() + gatesWord + gridId() % gateWords; }

GPUINST_INLINE uint32_t gateOfBlock(bool isMuted) {
  const EventSettings &settings = eventSettings();
  const bool isChosen =
      blockNumber() - loadFixed(&settings.firstBlock) <= loadFixed(&settings.furtherBlocks);
  return isMuted || !isChosen ? gateShut : loadFixed(&settings.isTraceFull) ? gateDrops : gateOpen;
}

} // namespace

GPUINST_HOOK uint32_t __gpuinst_trace_kernel(uint32_t table, uint32_t type, bool callsFunctions) {
  if (!channel())
    return gateDrops;
  const uint64_t *traceWord =
      &reinterpret_cast<const LaunchTable *>(storage().block + table)->traceWord;
  inFirstThreads(1, [&] {
    const uint64_t start = nanoseconds(), word = loadFixed(traceWord);
    if (word & 1)
      return;
    if (const Event event = startEvent(1, type, sizeof(LaunchEvent) / 8)) {
      event.put(0, start);
      event.put(1, word >> 1);
      event.put(2, gridSize().x);
      event.put(3, packedGrid() >> 32);
      event.put(4, packedBlock());
    }
  });
  if (__builtin_expect(!isSelective(), true))
    return gateOpen;
  const bool isMuted = loadFixed(traceWord) & 1;
  if (const uint64_t entry = uint64_t(gridId()) << 1 | isMuted;
      callsFunctions && *inGlobal(gateOfGrid()) != entry)
    *inGlobal(gateOfGrid()) = entry;
  return gateOfBlock(isMuted);
}

GPUINST_HOOK uint32_t __gpuinst_trace_function() {
  if (!channel())
    return gateDrops;
  return isSelective() ? gateOfBlock(*inGlobal(gateOfGrid()) == (uint64_t(gridId()) << 1 | 1))
                       : gateOpen;
}

GPUINST_HOOK uint32_t __gpuinst_choose_coding(uint32_t lanes, uint64_t value, uint32_t spread) {
  if (spread != spreadAny)
    return spread == spreadNone || agreeing(lanes, value) ? uniformForm : wideForm;
  const uint32_t top = highestBit(lanes), hasNeighbour = lanes << (31 - top) >> 30 & 1;
  const uint32_t highest = shuffle(lanes, uint32_t(value), top);
  const uint32_t coding = (highest - shuffle(lanes, uint32_t(value), top - hasNeighbour))
                          << formBits;
  const int32_t stride = int32_t(coding) >> formBits;
  const uint64_t atTop = value + int64_t(int32_t(top - lane())) * stride;
  if (__builtin_expect(agreeing(lanes, atTop) != 0, true)) {
    const bool isShort = fits(computedHere(uint32_t(atTop >> 32)), shortBits - 32) &&
                         fits(stride, valueBits - shortBits);
    return coding | (isShort ? shortForm : stridedForm);
  }
  const int32_t distance = uint32_t(value) - highest;
  const bool isNear = fits(distance, deltaBits);
  return agreeing(lanes, isNear ? value - distance : uint64_t{1} << 63) ? deltaForm : wideForm;
}

GPUINST_HOOK uint32_t __gpuinst_coded_words(uint32_t lanes, uint32_t coding) {
  return wordsOf(lanes, coding);
}

GPUINST_HOOK uint32_t __gpuinst_open_accesses(uint32_t lanes, uint32_t type, uint32_t words,
                                              uint32_t gate) {
  return gate == gateOpen ? openEvent(lanes, type, words).position : noEvent;
}

GPUINST_HOOK bool __gpuinst_is_highest(uint32_t lanes) { return lane() == highestBit(lanes); }

GPUINST_HOOK void __gpuinst_put_word(uint32_t position, uint32_t index, uint64_t value,
                                     uint32_t coding, uint32_t spread) {
  Event{position}.put(index, spread == spreadAny ? firstWord(value, coding, true)
                                                 : firstWord(value, uniformForm, false));
}

GPUINST_HOOK uint32_t __gpuinst_put_value(uint32_t lanes, uint32_t position, uint64_t value,
                                          uint32_t coding, uint32_t spread) {
  const Event event{position};
  const uint32_t form = low(coding, formBits), top = highestBit(lanes);
  if (lane() == top)
    event.put(0, firstWord(value, coding, spread == spreadAny && form == shortForm));
  if (spread != spreadNone && form >= stridedForm) {
    const Lanes before = below(lanes);
    uint32_t index = size(before);
    bool writes = true;
    if (spread == spreadAny && form == stridedForm) {
      value = int32_t(coding) >> formBits, writes = index == 0;
    } else if (spread == spreadAny && form == deltaForm) {
      const uint32_t distance = low(value - shuffle(lanes, uint32_t(value), top), deltaBits);
      value = uint64_t(distance) << deltaBits |
              shuffle(lanes, distance, before ? highestBit(before) : top);
      writes = index % 2 != 0, index /= 2;
    }
    if (writes)
      event.put(1 + index, value);
  }
  return position + wordsOf(lanes, coding);
}
