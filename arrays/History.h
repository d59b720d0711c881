// Address against time: the bytes accessed in each band of an array, in each slice of time. It
// takes every request at first, and ever fewer as they add up.
#pragma once

#include "arrays/Sweep.h"
#include "report/Arrays.h"

#include <random>

namespace gpuinst {

class History {
public:
  History(uint64_t bytes, uint64_t elementBytes);

  /// Of an allocation at `base`.
  void add(const Sweep &sweep, uint64_t base, unsigned slice);
  void halveSlices();

  size_t memory() const { return counts.size() * sizeof counts[0]; }
  uint64_t bandBytes() const { return size; }
  uint64_t period() const { return 1 + (seen >> 16); }
  Series series(unsigned slices) const;

private:
  void addTrip(const Sweep &sweep, uint64_t moved, unsigned slice, uint64_t weight);

  uint64_t bytes, size;
  std::vector<uint64_t> counts = std::vector<uint64_t>(size_t{timeSlices} * addressBands);
  uint64_t seen = 0, next = 0; ///< Requests so far, and the next one to take.
  std::minstd_rand random;
};

} // namespace gpuinst
