// Hooks of policy `timeline`. A launch's first thread reserves a message and enters it in a
// directory, where each warp finds it when it ends.
//
// One write per warp would slow a kernel of short warps by a seventh. So in the middle of a large
// grid, where they decide neither the start nor the end of any SM, short warps are sampled.
#include "runtime-device/Channel.h"
#include "runtime-device/Grid.h"

#include <gpuinst/Buckets.h>

using namespace gpuinst;
using namespace gpuinst::device;

namespace {

/// About two waves at the grid's end are timed in full, and one at its start.
constexpr uint32_t lastWarps = 16384, mostResidentWarps = 64;
/// A kernel's launches keep a record of each timed warp until there are so many.
constexpr uint32_t recordQuota = 16384;
constexpr uint32_t sampleBits = 7, longWarpNs = 16384;
constexpr uint32_t chosenBit = 1U << 31;
constexpr uint32_t headWords = (sizeof(MessageHeader) + sizeof(LaunchMessage)) / 8;

// The replays of a graph node share a grid id, and only time tells their entries apart. A replay
// starts over 1.7 us after the one before it, and withdraws the old entry before anything else.
constexpr uint32_t freshNs = 1024, withdrawnNs = 3072, mostTries = 1024;

/// A directory entry's upper half is its time. This is the lower.
constexpr uint32_t offsetMask = channelWords / 4 - 1, droppedBit = offsetMask + 1,
                   recordsBit = droppedBit * 2, validBit = recordsBit * 2;
GPUINST_INLINE uint32_t tag() { return (gridId() / directoryWords * 2 + 1) * validBit; }

GPUINST_INLINE uint64_t *directoryEntry(uint32_t copy) {
  return channel() + directoryWord + copy * directoryWords + gridId() % directoryWords;
}

GPUINST_INLINE void publish(uint64_t entry) {
#pragma unroll
  for (uint32_t copy = 0; copy < directoryCopies; ++copy)
    storeFresh(directoryEntry(copy), entry);
}

struct Grid {
  uint64_t allBlocks;
  uint32_t blocks, block, threads, firstBlocks; ///< Modulo 2^32.

  GPUINST_INLINE uint32_t warps() const { return warpsOf(threads); }
  GPUINST_INLINE bool isAtEnd() const {
    return (block < firstBlocks) | (blocks - block <= 2 * firstBlocks);
  }
  /// Only the first wave can end before the launch's directory entry is there.
  GPUINST_INLINE bool mayBeEarly() const {
    return (block < 2 * firstBlocks) & (block * warps() < smCount() * mostResidentWarps);
  }
  /// L2 takes the atomics of one line in turn, so in a large grid each SM has a line of its own.
  GPUINST_INLINE uint32_t smSpacing() const {
    return blocks > firstBlocks ? 128 / sizeof(SmRecord) : 1;
  }
  GPUINST_INLINE uint32_t blocksAtEnds() const {
    return blocks < 3 * firstBlocks ? blocks : 3 * firstBlocks;
  }
};

/// Each step reads it anew, and so keeps few values. Where any part of a kernel comes near the
/// register cap, ptxas makes all of it slower.
GPUINST_INLINE Grid thisGrid() {
  const Triple grid = gridSizeAgain(), at = blockIndexAgain();
  const uint32_t threads = volume(blockSizeAgain());
  return {volume(grid), uint32_t(volume(grid)), linearIndex(at, grid), threads,
          lastWarps * 8 >> highestBit((threads - 1) | 31)};
}

GPUINST_INLINE uint64_t *quotaOf(uint32_t kernelId) {
  return channel() + quotasWord + kernelId % quotaWords;
}

GPUINST_INLINE void describeLaunch(LaunchMessage &message, uint32_t records, bool timesAll) {
  const Grid grid = thisGrid();
  storeFresh(&message.gridId, gridId());
  storeFresh(&message.grid, packedGrid());
  storeFresh(&message.block, packedBlock());
  storeFresh(&message.opened, nanoseconds());
  message.firstBlocks = grid.firstBlocks;
  message.warpRecords = records;
  message.sms = smCount();
  message.smSpacing = grid.smSpacing();
  storeFresh(&message.endThreads, (timesAll ? grid.allBlocks : grid.blocksAtEnds()) * grid.threads);
}

GPUINST_INLINE void openMessage(uint32_t kernelId, bool timesAll) {
  const uint32_t now = nanoseconds();
  publish(0);
  // With no branch, this load and the reservation's travel together. The first wave waits for them.
  const bool hasQuota = loadFresh(quotaOf(kernelId)) < recordQuota;
  const Grid grid = thisGrid();
  const uint32_t records =
      (hasQuota & (grid.allBlocks == grid.blocks)) * grid.blocksAtEnds() * grid.warps();
  const uint32_t offset = reserveMessage(
      headWords + smCount() * grid.smSpacing() * (sizeof(SmRecord) / 8) + (records + 1) / 2 * 4,
      kernelId);
  publish(uint64_t(now) << 32 | tag() |
          (offset == noRoom ? droppedBit : (records ? recordsBit : 0) | offset / 4));
  if (offset == noRoom)
    return;
  describeLaunch(*reinterpret_cast<LaunchMessage *>(channel() + ringWord + offset + 1), records,
                 timesAll);
  reduceAdd(quotaOf(kernelId), records);
}

GPUINST_INLINE uint64_t readEntry() { return loadFresh(directoryEntry(smId() % directoryCopies)); }

/// Whether an entry that was read `age` after the warp's start is this launch's.
GPUINST_INLINE bool isCurrent(uint64_t entry, uint32_t start, uint32_t age, bool mayBeEarly) {
  const bool isFresh = uint32_t(entry >> 32) + freshNs - start < 2 * withdrawnNs;
  return ((uint32_t(entry) & -validBit) == tag()) & (!mayBeEarly | isFresh | (age >= withdrawnNs));
}

/// The lower half of the launch's entry.
GPUINST_INLINE uint32_t awaitEntry(uint32_t start) {
#pragma nounroll
  for (uint32_t tries = mostTries; tries > 0; --tries) {
    const uint32_t age = nanoseconds() - start;
    if (const uint64_t entry = readEntry(); isCurrent(entry, start, age, true))
      return entry;
  }
  return droppedBit;
}

GPUINST_INLINE void recordWarp(SmRecord *sms, uint64_t start, uint64_t duration) {
  const Grid grid = thisGrid();
  if (!grid.isAtEnd())
    return;
  auto *records = reinterpret_cast<WarpRecord *>(sms + smCount() * grid.smSpacing());
  const uint32_t warp = linearIndex(threadIndexAgain(), blockSizeAgain()) / 32;
  const uint32_t block =
      grid.block < grid.firstBlocks ? grid.block : grid.blocksAtEnds() - (grid.blocks - grid.block);
  WarpRecord &record = records[block * grid.warps() + warp];
  *inGlobal(&record.start) = start;
  reduceMax(&record.durationAndSm, duration << 16 | smId());
}

GPUINST_INLINE bool isSampled(uint32_t block) {
  return block * 0x9e3779b1 >> (32 - sampleBits) == 0;
}

/// True for each block that is sampled or at an end, and a few more. Every warp pays for this test.
GPUINST_INLINE bool mayBeChosen() {
  const uint32_t block = linearIndex(blockIndex(), gridSize()), after = volume(gridSize()) - block;
  const bool isNearEnd =
      (block < after ? block : after) * uint32_t(blockSize().x * blockSize().y) <= lastWarps * 32;
  return isSampled(block) | isNearEnd;
}

} // namespace

GPUINST_HOOK uint32_t __gpuinst_begin_warp() { return nanoseconds() >> tickBits; }

GPUINST_HOOK void __gpuinst_open_timeline(uint32_t kernelId, bool timesAll) {
  inFirstThreads(1, [&] {
    if (channel())
      openMessage(kernelId, timesAll);
  });
}

GPUINST_HOOK uint32_t __gpuinst_choose_warp(uint32_t ticks, bool timesAll) {
  return computedHere((timesAll | mayBeChosen()) ? ticks ^ chosenBit : ticks);
}

// Lanes that skip a barrier end apart from the others, and waiting for those could hang. So each
// group of lanes reports for itself.
GPUINST_HOOK void __gpuinst_end_warp(uint32_t ticks, uint32_t firstCounter, bool timesAll) {
  const uint64_t end = nanoseconds() >> tickBits;
  ticks = uint32_t(end) - ticks;
  if (__builtin_expect(ticks < longWarpNs >> tickBits, true))
    return;
  if (!channel())
    return;
  // The arithmetic below passes the time of this load.
  const uint64_t firstRead = readEntry();
  const uint64_t duration = uint64_t(ticks & ~chosenBit) << tickBits,
                 start = (end << tickBits) - duration;
  const Grid grid = thisGrid();
  const bool isAwaited = timesAll | grid.isAtEnd(), isSure = isAwaited | (duration >= longWarpNs);
  const Lanes lanes = activeLanes();
  const uint32_t rank = size(below(lanes));
  if (!(isSure | isSampled(grid.block)) | (rank > 1))
    return;
  const bool mayBeEarly = grid.mayBeEarly();
  const uint32_t entry = isCurrent(firstRead, start, duration, mayBeEarly) ? firstRead
                         : mayBeEarly                                      ? awaitEntry(start)
                                                                           : droppedBit;
  if (entry & droppedBit)
    return;
  uint64_t *words = channel() + ringWord + (entry & offsetMask) * 4;
  // The host does not wait for this warp for ever, and may have released the message.
  if (!isAwaited && *inGlobal(&reinterpret_cast<LaunchMessage *>(words + 1)->gridId) != gridId())
    return;

  const uint32_t weight = isSure ? 1 : 1 << sampleBits;
  if (lane() == 0)
    reduceAdd(shard() + firstCounter + bucketOf(duration), weight);
  auto *sms = reinterpret_cast<SmRecord *>(words + headWords);
  if (entry & recordsBit)
    recordWarp(sms, start, duration);
  // Two lanes take two of the SM's four words each, which makes two requests of them.
  SmRecord &sm = sms[smId() * thisGrid().smSpacing()];
  auto report = [&](bool isSecond) {
    const uint64_t now = nanoseconds(), threadTime = duration * (weight * size(lanes));
    reduceMax(&sm.invertedStart + isSecond, isSecond ? now : ~start);
    reduceAdd(&sm.threadTime + isSecond, isSecond ? isAwaited * size(lanes) : threadTime);
  };
  report(rank);
  if (size(lanes) == 1)
    report(true);
}
