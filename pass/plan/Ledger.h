// One function's counters, and how the host turns them into figures.
//
// Every figure is a sum of multiples of counters. So the device need only count what cannot be
// derived, and can count the difference from a likely value, which is usually nothing.
#pragma once

#include "pass/source/Places.h"

#include <gpuinst/Schema.h>
#include <llvm/ADT/ArrayRef.h>

#include <map>

namespace gpuinst {

/// A number that the host will know: a counter, or a sum derived from others.
struct Quantity {
  bool isDerived = false;
  unsigned index = 0;
  auto operator<=>(const Quantity &) const = default;
};
using Counter = Quantity;

struct Multiple {
  Quantity quantity;
  int64_t factor = 1;
  auto operator<=>(const Multiple &) const = default;
};

/// A figure that a quantity adds to.
struct Entry {
  Place place;
  Metric metric;
  /// In 32nds, so that a figure can be predicted per lane. Their sum must come out whole.
  bool isFractional = false;
  auto operator<=>(const Entry &) const = default;
};

class Ledger {
public:
  using Shares = std::map<Entry, int64_t>;

  /// The first of `count` consecutive counters.
  Counter newCounter(unsigned count = 1);
  /// A counter that adds to the given figures. All who ask for the same shares get the same one.
  Counter counterFor(const Shares &shares);
  Quantity derive(llvm::ArrayRef<Multiple> sum);
  /// For a peak metric, offers the quantity as a candidate instead of adding it.
  void report(const Entry &entry, Quantity quantity, int64_t factor = 1);
  /// Adds to the entries of the module's function with this index.
  void call(unsigned function, Quantity warps, Quantity threads) {
    calls.emplace_back(function, warps, threads);
  }

  unsigned counters() const { return counterCount; }
  /// Appends to the manifest's tables, and fills in the record's fields that describe them.
  void write(FunctionRecord &record, std::vector<TermRecord> &terms,
             std::vector<FigureRecord> &figures, std::vector<CalleeRecord> &callees);

private:
  unsigned counterCount = 0;
  std::vector<const std::vector<Multiple> *> sums;
  std::map<std::vector<Multiple>, Quantity> knownSums;
  std::map<Shares, Counter> sharedCounters;
  std::map<Entry, std::map<Quantity, int64_t>> entries;
  std::vector<std::tuple<unsigned, Quantity, Quantity>> calls;
};

} // namespace gpuinst
