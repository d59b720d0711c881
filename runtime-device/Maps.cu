// Hooks that find the rows of a probe's maps, and write their cells.
#include "runtime-device/Events.h"

#include <gpuinst/probe/Abi.h>

using namespace gpuinst;
using namespace gpuinst::device;

namespace {

constexpr uint32_t mostTries = 64;

/// Null until the host has given the kernel its memory.
GPUINST_INLINE uint64_t *mapsOf(uint32_t kernel) {
  return reinterpret_cast<uint64_t *>(__gpuinst_layout.storage[sizeof(Storage) / 8 + kernel]);
}

/// In pieces whose sum over a warp fits 32 bits.
GPUINST_INLINE uint64_t wideSum(Lanes lanes, uint64_t amount, uint32_t bits) {
  constexpr uint32_t pieceBits = 27;
  uint64_t total = 0;
#pragma unroll
  for (uint32_t low = 0; low < 64; low += pieceBits)
    if (low < bits)
      total += uint64_t(sum(lanes, uint32_t(amount >> low) % (1U << pieceBits))) << low;
  return total;
}

} // namespace

GPUINST_HOOK bool __gpuinst_array_has(uint32_t kernel, uint32_t, uint32_t, uint32_t capacity,
                                      uint64_t key) {
  return (mapsOf(kernel) != nullptr) & (key < capacity);
}

GPUINST_HOOK uint64_t *__gpuinst_array_row(uint32_t kernel, uint32_t firstWord, uint32_t rowWords,
                                           uint32_t, uint64_t key) {
  return reinterpret_cast<uint64_t *>(reinterpret_cast<uint64_t>(mapsOf(kernel)) +
                                      uint64_t(uint32_t(key)) * (8 * rowWords) + 8 * firstWord);
}

GPUINST_HOOK void __gpuinst_count_overflow(bool isLost, uint32_t counter, bool isAlone,
                                           uint64_t key) {
  if (__builtin_expect(!isLost, true))
    return;
  // The key spreads the warps, so no thread's index has to be kept for this.
  if (isAlone)
    return reduceAdd(shard(key) + counter, 1);
  if (const Lanes lanes = activeLanes(); !below(lanes))
    reduceAdd(shard() + counter, size(lanes));
}

GPUINST_HOOK uint64_t *__gpuinst_hash_row(uint32_t kernel, uint32_t firstWord, uint32_t rowWords,
                                          uint32_t capacity, uint64_t key, bool isWanted) {
  uint64_t *maps = mapsOf(kernel), *row = nullptr;
  const Lanes lanes = activeLanes();
  const uint64_t mixed = (key ^ key >> 32) * 0x9e3779b97f4a7c15;
  uint32_t slot = (mixed >> 32) * capacity >> 32;
  uint32_t tries = isWanted && maps && key != 0 ? (capacity < mostTries ? capacity : mostTries) : 0;
#pragma nounroll
  for (; tries > 0 && !row; --tries, slot = slot + 1 == capacity ? 0 : slot + 1)
    if (uint64_t *candidate = maps + (firstWord + slot * rowWords); claim(candidate, key))
      row = candidate;
  // ptxas does not rejoin lanes after a loop of atomics.
  rejoin(lanes);
  return row;
}

GPUINST_HOOK bool __gpuinst_push_record(uint32_t kernel, uint32_t firstWord, uint32_t rowWords,
                                        uint32_t capacity, uint64_t key, bool isWanted,
                                        uint64_t word0, uint64_t word1, uint64_t word2,
                                        uint64_t word3, uint64_t word4, uint64_t word5,
                                        uint64_t word6, uint64_t word7) {
  uint64_t *maps = mapsOf(kernel);
  // Once the stream is full, L1 says so.
  if (!isWanted || !maps || *inGlobal(maps + firstWord) >= capacity)
    return false;
  const Lanes lanes = activeLanes();
  const uint32_t rank = size(below(lanes)), leader = highestBit(lanes);
  const uint64_t taken = lane() == leader ? atomicAdd(maps + firstWord, size(lanes)) : 0;
  const bool fits = shuffle(lanes, taken, leader) + rank < capacity;
  const Lanes senders = vote(lanes, fits);
  const Event event =
      fits ? openEvent(senders, key, 1 + size(senders) * 2 * rowWords) : Event{noEvent};
  if (event) {
    if (rank == 0)
      event.put(0, kernel);
    const uint64_t words[] = {word0, word1, word2, word3, word4, word5, word6, word7};
#pragma unroll
    for (uint32_t half = 0; half < 2 * probe::abi::recordWords; ++half)
      if (half < 2 * rowWords)
        event.put(1 + rank * 2 * rowWords + half, uint32_t(words[half / 2] >> half % 2 * 32));
  }
  rejoin(lanes);
  return bool(event);
}

GPUINST_HOOK void __gpuinst_add_to_cell(uint64_t *cell, uint64_t word, bool isWanted, bool isCommon,
                                        uint32_t bits, bool isConstant) {
  if (isCommon) {
    const Lanes lanes = activeLanes();
    word = isConstant ? word * size(lanes) : wideSum(lanes, word, bits);
    isWanted &= !below(lanes);
  }
  if (isWanted & (word != 0))
    reduceAdd(cell, word);
}

GPUINST_HOOK void __gpuinst_raise_cell(uint64_t *cell, uint64_t word, bool isWanted,
                                       bool isCommon) {
  if (isCommon) {
    const Lanes lanes = activeLanes();
    word = ~least(lanes, ~word, true);
    isWanted &= !below(lanes);
  }
  if (isWanted)
    reduceMax(cell, word);
}

GPUINST_HOOK void __gpuinst_set_cell(uint64_t *cell, uint64_t word, bool isWanted, bool) {
  if (isWanted)
    *inGlobal(cell) = word;
}

GPUINST_HOOK void __gpuinst_tally_cell(uint64_t *cell, uint64_t word, bool isWanted,
                                       bool isCommon) {
  uint32_t count = 1;
  if (isCommon) {
    const Lanes alike = peers(activeLanes(), word);
    count = size(alike);
    isWanted &= !below(alike);
  }
  if (isWanted) {
    reduceAdd(cell, word * count);
    reduceMax(cell + 1, word);
    reduceMax(cell + 2, ~word);
    reduceAdd(cell + probe::abi::histogramHead + bucketOf(word), count);
  }
}

GPUINST_HOOK void __gpuinst_await_barrier() { awaitBarrier(); }
