#include "trace/EventCodec.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace gpuinst::trace {
namespace {

constexpr unsigned tagBits = 64 - eventWordBits;

/// Small differences of either sign give small numbers.
uint64_t difference(uint64_t word, uint64_t from) {
  const int64_t signedDifference = int64_t((word - from) << tagBits) >> tagBits;
  return uint64_t(signedDifference) << 1 ^ uint64_t(signedDifference >> 63);
}
uint64_t sum(uint64_t from, uint64_t coded) {
  return lowBits(from + (coded >> 1 ^ -(coded & 1)), eventWordBits);
}

} // namespace

void EventEncoder::start(unsigned device, size_t words, size_t types) {
  // A word takes at most nine bytes, and the first of an event with its type and size twelve.
  bytes.resize(std::max(bytes.size(), (words + 1) * longestNumber));
  next = putNumber(bytes.data(), device);
  last.assign(types, {});
  used.clear();
}

void EventEncoder::add(const Event &event) {
  const Piece words = event.words, before = std::exchange(last[event.type()], words);
  if (before.empty())
    used.push_back(event.type());
  char *to = putNumber(putNumber(next, event.type()), event.size());
  auto origin = [](uint64_t first) { return lowBits(first, eventWordBits) >> eventTypeBits; };
  to = putNumber(to, difference(origin(words[0]), before.empty() ? 0 : origin(before[0])));
  for (size_t index = 1; index < words.size(); ++index)
    to = putNumber(to, difference(words[index], index < before.size() ? before[index] : 0));
  next = to;
}

EventChunk::EventChunk(std::string_view contents) {
  ByteReader reader(contents);
  reader(device);
  // The events point into it.
  const size_t room = std::min(contents.size(), mostChunkWords);
  words.reserve(room);
  std::unordered_map<uint32_t, Piece> last;
  while (!reader.isDone()) {
    const uint32_t type = reader.numberUpTo(lowBits(~0ULL, eventTypeBits));
    const size_t size = eventHeadWords + reader.numberUpTo(mostEventWords);
    if (words.size() + size > room)
      damaged();
    Piece &before = last[type];
    words.push_back(sum(before.empty() ? 0 : before[0] >> eventTypeBits, reader.number())
                        << eventTypeBits |
                    type);
    for (size_t index = 1; index < size; ++index)
      words.push_back(sum(index < before.size() ? before[index] : 0, reader.number()));
    events.push_back({before = Piece(words).last(size)});
  }
  // Equal times keep their order, which is that of each warp.
  std::ranges::sort(events, {},
                    [](const Event &event) { return std::pair(event.time(), event.words.data()); });
}

} // namespace gpuinst::trace
