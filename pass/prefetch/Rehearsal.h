// A sampled load is timed on a copy that runs ahead of it, in a branch of its own:
//
//                          if (sampled) { t = clock; copy of a[i]; record; ...the same for b[i] }
//   x = a[i] + b[i];  =>   x = a[i] + b[i];
//
// The copy takes the miss and the original finds its data cached. The branch stands as early as the
// loads could be hoisted, so they overlap as before in the warps that do not take it.
#pragma once

#include "pass/emit/Point.h"
#include "pass/prefetch/Lookahead.h"

#include <llvm/Analysis/AliasAnalysis.h>

namespace gpuinst {

class Rehearsal {
public:
  Rehearsal(const Access &load, llvm::AAResults &aliases);

  /// Adds stand-ins for the address and the guard, as far as they are missing.
  void recompute(llvm::IRBuilder<> &ir, Substitutes &values) const;
  struct Timing {
    llvm::Value *address, *start, *cycles, *baseline;
  };
  Timing time(llvm::IRBuilder<> &ir, Hooks &hooks, const Substitutes &values) const;

  Access load;
  /// The copy may run just before this instruction of the load's block.
  llvm::Instruction *position;

private:
  /// What the address and the guard need from there on, in order.
  llvm::SmallVector<llvm::Instruction *> steps;
};

template <class Record> constexpr unsigned wordsOf = sizeof(Record) / sizeof(uint64_t);

/// Reports the counters that a hook knows as a `Record` as the metrics from `first` on.
template <class Record> void reportAll(Ledger &ledger, Place place, Metric first, Counter counter) {
  for (unsigned index = 0; index < wordsOf<Record>; ++index)
    ledger.report({place, Metric(unsigned(first) + index)}, {false, counter.index + index});
}

} // namespace gpuinst
