// What a probe's maps hold for one kernel, and how two readings of a map add up.
#pragma once

#include "report/Histogram.h"

#include <string>
#include <variant>

namespace gpuinst {

struct Distribution {
  uint64_t sum = 0;
  Histogram buckets; ///< Never empty. The first and the last end at the exact extremes.

  double mean() const { return double(sum) / population(buckets); }
  /// The greatest value over the mean.
  double imbalance() const { return sum == 0 ? 1 : buckets.back().most / mean(); }
  bool operator<(const Distribution &other) const { return imbalance() < other.imbalance(); }
};

/// Empty where nothing was written.
using Cell = std::variant<std::monostate, uint64_t, int64_t, double, std::string, Distribution>;

struct MapColumn {
  std::string name;
  std::string rule; ///< "key", "sum", "max", "min", "last" or "histogram". Keys come first.
  std::string type; ///< "unsigned", "signed", "float", "time", "address" or "text".
  bool operator==(const MapColumn &) const = default;
};

struct ProbeMap {
  std::string probe, name;
  std::string kind; ///< "total", "site", "thread", "warp", "block", "array", "hash" or "stream".
  uint64_t capacity = 0;
  uint64_t overflow = 0; ///< The times that a hook found no room for its row.
  std::vector<MapColumn> columns;
  std::vector<std::vector<Cell>> rows; ///< In the order of their keys, or of a stream's arrival.

  size_t keys() const;
  bool isLike(const ProbeMap &other) const {
    return probe == other.probe && name == other.name && kind == other.kind &&
           columns == other.columns;
  }
};

/// Sorts the rows, and makes one of those that have the same keys.
void joinRows(ProbeMap &map);
/// Adds it to the map that is like it, or else appends it.
void add(std::vector<ProbeMap> &maps, ProbeMap part);

/// Last values of different devices or ranks do not combine. So a map that has some gets a first
/// column of this name, if it has none, and `number` is added to that.
void keepApart(ProbeMap &map, const std::string &key, uint64_t number);

/// Gives each cell that was read from JSON its column's type. False if one cannot have it.
bool conform(ProbeMap &map);

} // namespace gpuinst
