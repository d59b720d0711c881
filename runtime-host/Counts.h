// A module's raw counts, free of the shard, row or slot where a block happened to keep them, so
// that those of different blocks and moments can be added and subtracted.
#pragma once

#include "runtime-host/Manifest.h"

#include <compare>
#include <functional>
#include <map>
#include <span>

namespace gpuinst {

/// Owns the work for which no kernel is known.
inline constexpr uint32_t unknownKernel = 0;

struct Counts {
  struct Row {
    uint32_t function; ///< Index of a FunctionRecord.
    uint32_t kernelId;
    uint32_t stack = 0; ///< Which of the kernel's `stackRows`.
    auto operator<=>(const Row &) const = default;
  };
  struct Shape {
    uint32_t function;
    uint64_t grid, block; ///< Packed as in a ShapeSlot.
    auto operator<=>(const Shape &) const = default;
  };

  /// Reads a block that has been summed down to one shard.
  static Counts read(const Manifest &manifest, std::span<const uint64_t> block);

  /// Adds `sign` times `other`, modulo 2^64.
  void add(const Counts &other, int sign = 1);

  /// The chosen rows, with those of a kernel's CPU stacks as one and the maxima among the counters.
  Counts joined(const std::function<bool(const Row &)> &isChosen) const;
  /// Each row's counters, and after them the values that the manifest derives.
  std::map<Row, std::vector<uint64_t>> values(const Manifest &manifest) const;

  std::map<Row, std::vector<uint64_t>> counters;
  /// By counter. They cannot be subtracted, so they cover all that the block has seen.
  std::map<std::pair<Row, uint32_t>, uint64_t> maxima;
  std::map<uint32_t, uint64_t> launches; ///< By function.
  std::map<Shape, uint64_t> shapes;
};

} // namespace gpuinst
