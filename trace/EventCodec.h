// The contents of a chunk of events: the device, and then for each event its type, its size, and
// each word's difference from that of the last event of its type. Neighbouring warps differ alike,
// which leaves zstd little to keep.
#pragma once

#include "trace/Format.h"

namespace gpuinst::trace {

/// Used for one chunk after another, to keep its memory.
class EventEncoder {
public:
  /// Starts a chunk of at most so many words, whose types are less than `types`.
  void start(unsigned device, size_t words, size_t types);
  void add(const Event &event);

  std::string_view contents() const { return {bytes.data(), next}; }
  const std::vector<uint32_t> &typesUsed() const { return used; }

private:
  std::vector<char> bytes;
  char *next = nullptr;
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
