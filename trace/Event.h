// One event, in the words that the device wrote. Events.td describes them.
#pragma once

#include <gpuinst/Records.h>

#include <span>

namespace gpuinst::trace {

constexpr uint64_t lowBits(uint64_t word, unsigned bits) { return word & ((1ULL << bits) - 1); }

constexpr bool opensEvent(uint64_t word) { return word >> eventWordBits & 1; }

struct Event {
  /// At least its head, with or without the bits that the channel uses.
  std::span<const uint64_t> words;

  uint32_t type() const { return lowBits(words[0], eventTypeBits); }
  unsigned warp() const { return lowBits(words[0] >> eventTypeBits, eventWarpBits); }
  uint32_t grid() const { return lowBits(origin(), eventGridBits); }
  uint64_t block() const {
    return origin() >> eventGridBits << eventBlockBits | lowBits(words[2], eventBlockBits);
  }
  uint64_t time() const { return data(1); }
  uint32_t lanes() const { return words[2] >> eventBlockBits; }

  /// The words that follow its head.
  size_t size() const { return words.size() - eventHeadWords; }
  uint64_t operator[](size_t index) const { return data(eventHeadWords + index); }

private:
  uint64_t data(size_t index) const { return lowBits(words[index], eventWordBits); }
  uint64_t origin() const { return data(0) >> (eventTypeBits + eventWarpBits); }
};

/// Whole events of one ring, as they came.
using Piece = std::span<const uint64_t>;

/// Throws for what no hook writes, since the program can overwrite a ring.
[[noreturn]] void damaged();

template <class Visit> void forEachEvent(Piece piece, Visit visit) {
  for (size_t first = 0, end = 0; first < piece.size(); first = end) {
    while (++end < piece.size() && !opensEvent(piece[end])) {
    }
    if (end - first < eventHeadWords || end - first > eventHeadWords + mostEventWords)
      damaged();
    visit(Event{piece.subspan(first, end - first)});
  }
}

} // namespace gpuinst::trace
