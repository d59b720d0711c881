// Hooks that record launches, and that tell a called function which kernel it works for.
#include "runtime-device/Grid.h"
#include "runtime-device/Storage.h"

using namespace gpuinst;
using namespace gpuinst::device;

constexpr uint32_t runningGrids = 4096;

/// Per grid id: that id << 32 | the kernel's. Under -fgpu-rdc all modules share it.
extern "C" __attribute__((device, weak)) uint64_t __gpuinst_running[runningGrids] = {};

GPUINST_INLINE static void recordLaunch(uint32_t table, uint32_t firstCounter) {
  const uint64_t blocks = volume(gridSize());
  const uint32_t threads = volume(blockSize());
  uint64_t *words = storage().block;
  uint64_t *entries = words + __gpuinst_layout.tableWords + firstCounter;
  reduceAdd(entries, blocks * warpsOf(threads));
  reduceAdd(entries + 1, blocks * threads);

  auto *launches = reinterpret_cast<LaunchTable *>(words + table);
  reduceAdd(&launches->launches, 1);
  const uint64_t gridKey = packedGrid(), blockKey = packedBlock();
  const uint32_t home = (gridKey + blockKey * 31) * 0x9e3779b97f4a7c15 >> 32;
  // Each try is a trip to L2 that the kernel's first warp waits for, so there are few.
#pragma nounroll
  for (uint32_t attempt = 0; attempt < 4; ++attempt) {
    ShapeSlot &slot = reinterpret_cast<ShapeSlot *>(launches + 1)[(home + attempt) % shapeSlots];
    const uint64_t difference =
        (*inGlobal(&slot.grid) ^ gridKey) | (*inGlobal(&slot.block) ^ blockKey);
    if (difference == 0 || (claim(&slot.grid, gridKey) && claim(&slot.block, blockKey))) {
      reduceAdd(&slot.launches, 1);
      return;
    }
  }
}

GPUINST_HOOK void __gpuinst_launch(uint32_t table, uint32_t firstCounter) {
  inFirstThreads(1, [&] { recordLaunch(table, firstCounter); });
}

GPUINST_HOOK bool __gpuinst_is_first_block() {
  return uint32_t(blockIndex().x | blockIndex().y | blockIndex().z) == 0;
}

GPUINST_HOOK bool __gpuinst_has_whole_rows() {
  return blockSize().x % 32 == 0 || uint32_t(blockSize().y | blockSize().z) == 1;
}

GPUINST_HOOK uint64_t __gpuinst_further_blocks() { return volume(gridSize()) - 1; }

GPUINST_HOOK void __gpuinst_announce(uint32_t kernelId) {
  const uint32_t grid = gridId();
  const uint64_t entry = uint64_t(grid) << 32 | kernelId;
  if (__gpuinst_running[grid % runningGrids] != entry)
    __gpuinst_running[grid % runningGrids] = entry;
}

GPUINST_HOOK uint32_t __gpuinst_claim_row(uint32_t table, uint32_t rows) {
  const uint32_t grid = gridId(), unknown = rows - 1;
  const uint64_t entry = __gpuinst_running[grid % runningGrids];
  const uint32_t kernelId = entry;
  if (entry >> 32 != grid || kernelId == 0)
    return unknown;
  uint64_t *owners = storage().block + table;
  uint32_t row = kernelId % unknown, tried = 0;
  auto advance = [&] {
    row = row + 1 == unknown ? 0 : row + 1;
    return ++tried < unknown;
  };
  // A loop with a swap in it yields, which lets the lanes that wait for the caller go on without
  // it. So only a kernel's first calls enter that loop.
#pragma nounroll
  for (uint64_t owner; (owner = *inGlobal(owners + row)) != 0;)
    if (owner == kernelId || !advance())
      return owner == kernelId ? row : unknown;
  const Lanes lanes = activeLanes();
#pragma nounroll
  do {
    const bool isOurs = claim(owners + row, kernelId);
    rejoin(lanes);
    if (isOurs)
      return row;
  } while (advance());
  return unknown;
}
