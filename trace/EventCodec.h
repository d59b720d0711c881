// The contents of a chunk of events. An event is numbers: its type, its size, and each word's
// difference from that of the last event of its type. Neighbouring warps differ alike, which leaves
// zstd little to keep.
//
// The chunk holds the size of the numbers' bytes, the device and the count of numbers, in 32 bits
// each; then each number's bytes, up to its highest that is not zero; then those lengths, two to a
// byte. Unlike LEB128, that is written without a branch.
#pragma once

#include "trace/Format.h"

namespace gpuinst::trace {

/// Used for one chunk after another, to keep its memory.
class EventEncoder {
public:
  /// Starts a chunk of at most so many words, whose types are less than `types`.
  void start(unsigned device, size_t words, size_t types);
  void add(const Event &event);

  /// Ends the chunk.
  std::string_view finish();
  const std::vector<uint32_t> &typesUsed() const { return used; }

private:
  unsigned device = 0;
  std::vector<char> bytes, lengths;
  char *nextByte = nullptr, *nextLength = nullptr;
  std::vector<Piece> last; ///< By type.
  std::vector<uint32_t> used;
};

struct EventChunk {
  explicit EventChunk(std::string_view contents);
  EventChunk(EventChunk &&) = default;
  EventChunk &operator=(EventChunk &&) = default;

  unsigned device = 0;
  std::vector<Event> events; ///< By time.

private:
  std::vector<uint64_t> words;
};

} // namespace gpuinst::trace
