// Which bytes of an allocation have been accessed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpuinst {

/// A bit for each granule, which is one byte unless that would take too much room.
class Touched {
public:
  Touched() = default;
  Touched(uint64_t bytes, uint64_t mostBits);

  /// What lies past the allocation's end is left out.
  void add(uint64_t offset, uint64_t length);

  uint64_t touchedBytes() const;
  uint64_t granuleBytes() const { return uint64_t{1} << shift; }
  size_t memory() const { return words.size() * sizeof words[0]; }

private:
  uint64_t bytes = 0;
  unsigned shift = 0;
  std::vector<uint64_t> words;
};

} // namespace gpuinst
