#include "arrays/Touched.h"

#include <algorithm>
#include <bit>

namespace gpuinst {

Touched::Touched(uint64_t bytes, uint64_t mostBits)
    : bytes(bytes), shift(std::bit_width((bytes - 1) / mostBits)),
      words(((bytes - 1) >> shift) / 64 + 1) {}

void Touched::add(uint64_t offset, uint64_t length) {
  if (offset >= bytes || length == 0)
    return;
  const uint64_t first = offset >> shift,
                 last = (offset + std::min(length, bytes - offset) - 1) >> shift;
  uint64_t mask = UINT64_MAX << first % 64;
  for (uint64_t word = first / 64; word < last / 64; ++word, mask = UINT64_MAX)
    words[word] |= mask;
  words[last / 64] |= mask & UINT64_MAX >> (63 - last % 64);
}

uint64_t Touched::touchedBytes() const {
  if (words.empty())
    return 0;
  uint64_t granules = 0;
  for (const uint64_t word : words)
    granules += std::popcount(word);
  const bool hasLast = words.back() >> ((bytes - 1) >> shift) % 64 & 1;
  return (granules << shift) - (hasLast ? -bytes % granuleBytes() : 0);
}

} // namespace gpuinst
