// Where a module's tables and counters are.
#pragma once

#include "runtime-device/Warp.h"

/// The pass defines it in each module.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers)
extern "C" __attribute__((device)) const gpuinst::Layout __gpuinst_layout;

namespace gpuinst::device {

/// One load, because the host may replace both words while a kernel runs.
GPUINST_INLINE Storage storage() {
  using Pair = uint64_t __attribute__((ext_vector_type(2)));
  const Pair words = *reinterpret_cast<const Pair *>(__gpuinst_layout.storage);
  return {reinterpret_cast<uint64_t *>(words.x), words.y};
}

/// The counters of a shard, modulo their number.
GPUINST_INLINE uint64_t *shard(uint32_t index) {
  const Storage where = storage();
  return where.block + __gpuinst_layout.tableWords +
         uint64_t(index & uint32_t(where.shardMask)) * __gpuinst_layout.counterWords;
}

/// The counters that this lane should add to.
GPUINST_INLINE uint64_t *shard() {
  // The thread spreads the warps of an SM. It also keeps ptxas from seeing one address for the
  // warp, for which it would wrap every atomic in code that combines the lanes' amounts.
  return shard(smId() + uint32_t(threadIndex().x));
}

/// A warp runs on past a barrier through arithmetic and clock readings, and waits when it comes to
/// a branch or an access. This addition never happens, but ptxas cannot know that.
GPUINST_INLINE void awaitBarrier() {
  atomicAddIf(storage().shardMask == UINT64_MAX, storage().block, 0);
}

/// The launch's shape, as a ShapeSlot has it.
GPUINST_INLINE uint64_t packedGrid() {
  return gridSize().x | gridSize().y << 32 | gridSize().z << 48;
}
GPUINST_INLINE uint64_t packedBlock() {
  return blockSize().x | blockSize().y << 12 | blockSize().z << 24 |
         uint64_t(dynamicSharedBytes()) << 32;
}

} // namespace gpuinst::device
