// How a part of the profile lists its JSON keys, once for both the writer and the reader, and the
// keys that several parts use.
#pragma once

#include "report/Histogram.h"
#include "report/Position.h"

#include <type_traits>

namespace gpuinst {

template <typename T, typename Record>
concept Is = std::is_same_v<std::remove_const_t<T>, Record>;

/// A record of numbers that is written as a list.
template <typename T>
concept Listed = requires(T &record) { members(record); };

// `io.required` and `io.optional` take a key and a member. A reader keeps the default of an
// optional member that is absent, so every key added after format version 1 has to be optional.

void keys(auto &io, Is<Position> auto &position) {
  io.required("file", position.file);
  io.required("line", position.line);
  io.optional("function", position.function);
  io.textChecksum("text_crc32", position);
}

void keys(auto &io, Is<Bucket> auto &bucket) {
  io.required("least", bucket.least);
  io.required("most", bucket.most);
  io.required("count", bucket.count);
}

void keys(auto &io, Is<Spot> auto &spot) {
  keys(io, spot.position);
  io.optional("column", spot.column);
  io.optional("inlined_at", spot.inlinedAt);
}

} // namespace gpuinst
