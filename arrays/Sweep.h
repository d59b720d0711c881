// The form in which the analyses take a run: neighbouring lanes as one piece, and trips as a step.
#pragma once

#include <gpuinst/trace.h>

#include <span>

namespace gpuinst {

/// Consecutive lanes whose bytes lie end to end, or are all the same.
struct Piece {
  uint64_t address;
  uint32_t bytes;
  uint8_t firstLane, lanes;
};

/// Some lanes of one access, over some trips. The functions wrap around at the end of memory.
class Sweep {
public:
  Sweep(const trace::Run::Member &member, uint32_t lanes, uint64_t firstTrip, uint64_t trips);

  /// On its first trip, in order of address.
  std::span<const Piece> pieces() const { return {all.data(), count}; }
  /// Whether every lane starts within these addresses on every trip.
  bool startsWithin(uint64_t begin, uint64_t end) const;
  /// Summed over its trips.
  uint64_t sectors() const;

  const uint32_t lanes, width;
  const uint64_t firstTrip, trips;
  const int64_t step;

private:
  std::array<Piece, 32> all;
  size_t count = 0;
};

/// For how many trips, of at most `trips`, an address stays in a range that it starts in.
uint64_t tripsWithin(uint64_t address, int64_t step, uint64_t begin, uint64_t end, uint64_t trips);

} // namespace gpuinst
