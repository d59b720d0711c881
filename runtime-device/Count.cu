// Hooks of policy `count`: how the lanes of a warp part at switches and loops.
#include "runtime-device/Warp.h"

using namespace gpuinst::device;

GPUINST_HOOK uint64_t __gpuinst_least(uint32_t lanes, uint64_t value, bool isWide) {
  return least(lanes, value, isWide);
}

GPUINST_HOOK bool __gpuinst_agree(uint32_t lanes, uint32_t value) { return agreeing(lanes, value); }

GPUINST_HOOK uint32_t __gpuinst_departure(uint32_t lanes, uint64_t moment, bool isWide) {
  const Lanes together = isWide ? peers(lanes, moment) : peers(lanes, uint32_t(moment));
  const bool isLast = least(lanes, ~moment, isWide) == ~moment;
  return below(together) ? 0 : size(together) * 2 + isLast;
}
