// Hooks of policy `trace`: which blocks are traced, and the shortest form for the lanes' values.
#include "runtime-device/Events.h"

using namespace gpuinst;
using namespace gpuinst::device;

namespace {

/// A coding is a form, with a stride above it. 31 strides must not overflow a distance.
constexpr uint32_t formBits = 2, strideBits = 26;

GPUINST_INLINE bool fits(int64_t value, uint32_t bits) {
  return uint64_t(value + (1LL << (bits - 1))) >> bits == 0;
}
GPUINST_INLINE uint64_t low(uint64_t value, uint32_t bits) { return value & ((1ULL << bits) - 1); }

GPUINST_INLINE uint32_t evenCoding(int64_t highest, int32_t stride) {
  const bool isShort = fits(highest, shortBits) && fits(stride, valueBits - shortBits);
  return uint32_t(stride) << formBits | (isShort ? shortForm : stridedForm);
}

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
  const uint32_t word =
      loadFixed(&reinterpret_cast<const LaunchTable *>(storage().block + table)->traceWord);
  const bool isMuted = word & 1;
  inFirstThreads(1, [&] {
    const uint64_t start = nanoseconds();
    if (isMuted)
      return;
    if (const Event event = startEvent(1, type, sizeof(LaunchEvent) / 8)) {
      event.put(0, start);
      event.put(1, word >> 1);
      event.put(2, gridSize().x);
      event.put(3, packedGrid() >> 32);
      event.put(4, packedBlock());
    }
  });
  if (const uint64_t entry = uint64_t(gridId()) << 1 | isMuted;
      callsFunctions && *inGlobal(gateOfGrid()) != entry)
    *inGlobal(gateOfGrid()) = entry;
  return gateOfBlock(isMuted);
}

GPUINST_HOOK uint32_t __gpuinst_trace_function() {
  return channel() ? gateOfBlock(*inGlobal(gateOfGrid()) == (uint64_t(gridId()) << 1 | 1))
                   : gateDrops;
}

GPUINST_HOOK uint32_t __gpuinst_choose_coding(uint32_t lanes, uint64_t value, uint32_t spread) {
  if (spread != spreadAny)
    return spread == spreadNone || agreeing(lanes, value) ? evenCoding(value, 0) : wideForm;
  const uint32_t top = highestBit(lanes);
  const uint64_t highest = shuffle(lanes, value, top);
  const int64_t distance = value - highest;
  const bool isNear = fits(distance, deltaBits), hasNeighbour = lanes << (31 - top) >> 30 & 1;
  const int32_t stride = -shuffle(lanes, uint32_t(distance), top - hasNeighbour);
  const bool isEven =
      isNear && fits(stride, strideBits) && uint32_t(distance) == (lane() - top) * stride;
  if (__builtin_expect(!any(lanes, !isEven), true))
    return evenCoding(highest, stride);
  return any(lanes, !isNear) ? wideForm : deltaForm;
}

GPUINST_HOOK uint32_t __gpuinst_coded_words(uint32_t lanes, uint32_t coding) {
  const uint32_t form = low(coding, formBits);
  return 1 + (form <= stridedForm ? form : size(lanes) >> (form == deltaForm));
}

GPUINST_HOOK uint32_t __gpuinst_open_accesses(uint32_t lanes, uint32_t type, uint32_t words,
                                              uint32_t gate) {
  return gate == gateOpen ? openEvent(lanes, type, words).position : noEvent;
}

GPUINST_HOOK void __gpuinst_put_value(uint32_t lanes, uint32_t position, uint64_t value,
                                      uint32_t coding) {
  const Event event{position};
  const uint32_t form = low(coding, formBits), top = highestBit(lanes);
  const int64_t stride = int32_t(coding) >> formBits;
  uint64_t first = low(low(value, shortBits) | uint64_t(stride) << shortBits, valueBits);
  if (__builtin_expect(form != shortForm, false)) {
    first = low(value, valueBits) | uint64_t(form) << valueBits;
    const Lanes before = below(lanes);
    const uint32_t rank = size(before);
    const uint32_t distance = low(value - shuffle(lanes, uint32_t(value), top), deltaBits);
    const uint32_t partner = shuffle(lanes, distance, before ? highestBit(before) : top);
    if (form == wideForm || (form == deltaForm ? rank % 2 : rank == 0))
      event.put(1 + (rank >> (form == deltaForm)), form == wideForm ? value
                                                   : form == deltaForm
                                                       ? uint64_t(distance) << deltaBits | partner
                                                       : stride);
  }
  if (lane() == top)
    event.put(0, first);
}
