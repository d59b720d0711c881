// Hooks of policy `memory` for shared memory: 32 banks of 4 bytes, served a group of lanes at a
// time. A group is the warp for up to 4 bytes a lane, a half for 8 and a quarter for 16. It costs
// the largest number of distinct words in one bank.
#include "runtime-device/Warp.h"

using namespace gpuinst;
using namespace gpuinst::device;

namespace {

constexpr uint32_t rowBytes = 128;

struct Request {
  Lanes lanes;
  uint32_t element;     ///< The address in units of the width, or of words for narrower accesses.
  uint32_t slots;       ///< Elements side by side in the banks.
  uint32_t groupLanes;  ///< Lanes served together.
  uint32_t elementBits; ///< So many low bits tell the elements apart.

  GPUINST_INLINE uint32_t groupStart() const { return groupLanes == 32 ? 0 : lane() & -groupLanes; }
  GPUINST_INLINE Lanes group() const {
    return lanes & allLanes >> (32 - groupLanes) << groupStart();
  }
  GPUINST_INLINE uint32_t groups() const {
    return slots == 32 ? 1 : size(vote(lanes, below(group()) == 0));
  }
  GPUINST_INLINE Lanes inBank() const {
    return group() & alikeInBits(element, 0, __builtin_ctz(slots));
  }
  GPUINST_INLINE Lanes inElement(Lanes bank, uint32_t expected) const {
    const uint32_t bankBits = __builtin_ctz(slots);
    if (expected == expectRare)
      return bank & peers(lanes, element / slots);
    if (elementBits <= bankBits + 6)
      return bank & alikeInBits(element, bankBits, elementBits);
    return peersAmong(lanes, bank & alikeInBits(element, bankBits, bankBits + 2), element);
  }
  /// The sum over the groups of one more than their highest `turn`.
  GPUINST_INLINE uint32_t passes(uint32_t turn) const {
    return size(unite(lanes, 1U << (groupStart() + turn)));
  }

  /// Wide loads are served in groups of twice the size when the lanes pair up on addresses.
  GPUINST_INLINE Request asLoad() const {
    if (slots == 32)
      return *this;
    const bool isPaired = pairsWith(lane() ^ 1) | pairsWith(lane() ^ 2);
    return {lanes, element, slots, isPaired ? groupLanes * 2 : groupLanes, elementBits};
  }
  GPUINST_INLINE uint32_t pairsWith(uint32_t partner) const {
    return !any(lanes, shuffle(lanes, element, lanes >> partner & 1 ? partner : lane()) != element);
  }

  /// Wavefronts when lanes that touch one element share a pass.
  GPUINST_INLINE uint32_t sharingCost(uint32_t expected) const {
    if (expected != expectScattered && groupLanes == slots &&
        size(unite(lanes, 1U << (groupStart() + element % slots))) == size(lanes))
      return groups();
    if (expected == expectRegular && !any(lanes, element - least(lanes, element) >= slots))
      return groups();

    const Lanes bank = inBank();
    const Lanes same = inElement(bank, expected);
    const bool isFirst = below(same) == 0;
    const Lanes distinct = vote(lanes, isFirst);
    return passes(isFirst ? size(below(bank & distinct)) : 0);
  }

  GPUINST_INLINE uint32_t serialCost() const { return passes(size(below(inBank()))); }

  /// In each round the waiting lanes load, and the lowest of each bank and group tries its swap.
  /// Rounds lost to other warps are not seen.
  GPUINST_INLINE uint32_t retryCost() const {
    const Lanes bank = inBank(), same = peers(lanes, element);
    uint32_t cost = 0;
    for (Request waiting = *this;;) {
      cost += waiting.asLoad().sharingCost(expectRare) + 2 * waiting.groups();
      const bool tries = below(bank & waiting.lanes) == 0;
      const bool wins = (below(same & vote(waiting.lanes, tries)) == 0) & tries;
      waiting.lanes = vote(waiting.lanes, !wins);
      if (wins)
        return ~least(lanes, ~cost);
    }
  }
};

GPUINST_INLINE uint32_t pack(uint32_t ideal, uint32_t cost) { return (ideal << 16) + cost - ideal; }

} // namespace

GPUINST_HOOK bool __gpuinst_steps_over_banks(uint32_t address, int32_t stride) {
  return agreeing(activeLanes(), (address - lane() * stride) & (rowBytes - 4));
}

GPUINST_HOOK uint32_t __gpuinst_wavefronts(uint32_t lanes, uint32_t address, uint32_t width,
                                           uint32_t rule, uint32_t spanBits, uint32_t expected) {
  // The same lanes. Of an older mask, ptxas would first test that they all hold it.
  if (expected == expectScattered)
    lanes = activeLanes();
  const uint32_t unit = width < 4 ? 4 : width;
  // Narrow accesses can straddle one more word than their span holds.
  const int elementBits = spanBits + (width < 4) - __builtin_ctz(unit);
  const Request request{lanes, address / unit, rowBytes / unit, rowBytes / unit,
                        uint32_t(elementBits < 0 ? 0 : elementBits)};
  if (rule == bankRetryLoop)
    return pack(request.asLoad().groups() + 2 * request.groups(), request.retryCost());
  if (rule == bankAtomic || rule == bankCompareAndSwap)
    return pack(request.groups(), request.serialCost()) * (rule == bankAtomic ? 1 : 2);
  const Request served = rule == bankLoad ? request.asLoad() : request;
  return pack(served.groups(), served.sharingCost(expected));
}
