// Hooks that every policy builds on: warp votes, and adding to the sharded counters.
#include "runtime-device/Storage.h"

using namespace gpuinst::device;

GPUINST_HOOK uint32_t __gpuinst_active_lanes() { return activeLanes(); }
GPUINST_HOOK bool __gpuinst_leads(uint32_t lanes) { return below(lanes) == 0; }
GPUINST_HOOK bool __gpuinst_is_alone(uint32_t lanes) { return lanes == thisLane(); }
GPUINST_HOOK uint32_t __gpuinst_vote(uint32_t lanes, bool choice) { return vote(lanes, choice); }
GPUINST_HOOK void __gpuinst_rejoin(uint32_t lanes) { rejoin(lanes); }
GPUINST_HOOK uint32_t __gpuinst_sum(uint32_t lanes, uint32_t value) { return sum(lanes, value); }

GPUINST_HOOK uint64_t *__gpuinst_shard() { return shard(); }

GPUINST_HOOK void __gpuinst_add(uint64_t *counter, uint64_t amount) { reduceAdd(counter, amount); }
