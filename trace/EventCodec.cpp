#include "trace/EventCodec.h"

#include <algorithm>
#include <bit>
#include <cstring>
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

struct Header {
  uint32_t bytes, device, numbers;
};

struct Numbers {
  uint64_t number() {
    if (read == count)
      damaged();
    const size_t size = lengths[read / 2] >> read % 2 * 4 & 15;
    if (size > std::min(sizeof(uint64_t), bytes.size()))
      damaged();
    uint64_t result = 0;
    if (bytes.size() >= sizeof result)
      std::memcpy(&result, bytes.data(), sizeof result);
    else
      std::memcpy(&result, bytes.data(), size);
    bytes.remove_prefix(size);
    ++read;
    return size == sizeof result ? result : lowBits(result, 8 * size);
  }

  std::string_view bytes, lengths;
  size_t count, read = 0;
};

} // namespace

void EventEncoder::start(unsigned ofDevice, size_t words, size_t types) {
  // An event has at least three words, and its first takes under twelve bytes with its type and
  // size.
  const size_t numbers = 2 * words + 2;
  bytes.resize(std::max(bytes.size(), sizeof(Header) + (words + 1) * (sizeof(uint64_t) + 2)));
  lengths.resize(std::max(lengths.size(), numbers));
  device = ofDevice;
  nextByte = &bytes[sizeof(Header)], nextLength = lengths.data();
  last.assign(types, {});
  used.clear();
}

void EventEncoder::add(const Event &event) {
  const Piece words = event.words, before = std::exchange(last[event.type()], words);
  if (before.empty())
    used.push_back(event.type());
  char *byte = nextByte, *length = nextLength;
  auto put = [&](uint64_t number) {
    const unsigned size = (std::bit_width(number << 1 | 1) + 6) / 8;
    std::memcpy(byte, &number, sizeof number);
    byte += size;
    *length++ = char(size);
  };
  auto origin = [](uint64_t first) { return lowBits(first, eventWordBits) >> eventTypeBits; };
  put(event.type());
  put(event.size());
  put(difference(origin(words[0]), before.empty() ? 0 : origin(before[0])));
  for (size_t index = 1; index < words.size(); ++index)
    put(difference(words[index], index < before.size() ? before[index] : 0));
  nextByte = byte, nextLength = length;
}

std::string_view EventEncoder::finish() {
  const Header header{uint32_t(nextByte - &bytes[sizeof(Header)]), device,
                      uint32_t(nextLength - lengths.data())};
  std::memcpy(bytes.data(), &header, sizeof header);
  *nextLength = 0;
  char *to = nextByte;
  for (const char *pair = lengths.data(), *end = nextLength; pair < end; pair += 2)
    *to++ = char(pair[0] | pair[1] << 4);
  return {bytes.data(), to};
}

EventChunk::EventChunk(std::string_view contents) {
  Header header;
  if (contents.copy(reinterpret_cast<char *>(&header), sizeof header) != sizeof header ||
      contents.size() != sizeof header + header.bytes + (size_t{header.numbers} + 1) / 2)
    damaged();
  device = header.device;
  Numbers reader{contents.substr(sizeof header, header.bytes),
                 contents.substr(sizeof header + header.bytes), header.numbers};
  // The events point into it.
  const size_t room = std::min<size_t>(header.numbers, mostChunkWords);
  words.reserve(room);
  std::unordered_map<uint32_t, Piece> last;
  while (reader.read < reader.count) {
    const uint64_t type = reader.number(), own = reader.number(), size = eventHeadWords + own;
    if (type >> eventTypeBits || own > mostEventWords || words.size() + size > room)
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
