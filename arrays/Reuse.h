// Reuse distances and working sets, in cache lines. It follows every line at first, and halves the
// share that it follows whenever they become too many or take too long.
#pragma once

#include "arrays/Sweep.h"
#include "report/Arrays.h"

#include <bitset>
#include <unordered_map>

namespace gpuinst {

class Reuse {
public:
  /// Takes the accesses of one run, in the order in which a trip makes them.
  void add(const Sweep &sweep, size_t array);
  /// Books them, trip by trip.
  void endRun(unsigned slice);

  /// Joins the time slices in pairs.
  void halveSlices();
  /// For arrays in the order of their indices, and so many time slices.
  void describe(TraceAnalysis &analysis, unsigned slices) const;

private:
  struct Use {
    uint64_t trip, line;
    uint32_t array, sweep;
    bool operator==(const Use &) const = default;
  };
  struct Line {
    uint32_t stamp = 0; ///< Grows with the time of its last use.
    std::bitset<timeSlices> slices;
  };
  struct Tally {
    std::vector<uint64_t> buckets;
    uint64_t firstUses = 0;
  };
  using Lines = std::unordered_map<uint64_t, Line>;

  bool isFollowed(uint64_t line) const { return line * 0x9e3779b97f4a7c15 <= UINT64_MAX >> shift; }
  void addShortSteps(const Sweep &sweep, const Piece &piece, Use use);
  void book(const Use &use, unsigned slice);
  void count(uint32_t stamp, int32_t change);
  uint32_t stampsUpTo(uint32_t stamp) const;
  void renumber();

  unsigned shift = 0; ///< One line in 2^shift is followed.
  uint64_t usesAtShift = 0;
  std::vector<Use> uses;
  uint32_t sweeps = 0;
  Lines lines;
  std::vector<Lines::value_type *> byStamp{nullptr}; ///< Null where the line was used again.
  std::vector<uint32_t> tree;                        ///< A Fenwick tree that counts the others.
  std::vector<Tally> tallies;
};

} // namespace gpuinst
