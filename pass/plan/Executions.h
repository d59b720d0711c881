// How often each block runs, from as few gauges as possible. It plans one only when asked for a
// count that the counts it already has do not give.
#pragma once

#include "pass/plan/FlowGauges.h"
#include "pass/plan/Structure.h"
#include "pass/sites/Sites.h"

namespace gpuinst {

struct Runs {
  Quantity warps, threads;
};

class Executions {
public:
  /// With `areEntriesGiven`, the first two counters are the warps and threads that enter, which the
  /// launch hook or the callers add.
  Executions(Structure &structure, Plan &plan, Places &places, bool areEntriesGiven);

  Runs of(const Site &site) { return of(*site.at->getParent(), site.guard); }
  Runs of(llvm::BasicBlock &block, llvm::Value *guard = nullptr);
  /// The times that the lanes part at the end of the block. Nothing if they never can.
  std::optional<Quantity> partingsAt(llvm::BasicBlock &block);
  /// Reports as unmeasured a counted loop whose counter wraps, which makes its trips wrong.
  void watchWrap(const llvm::Loop &loop);

private:
  Runs ofRegion(llvm::BasicBlock &first);
  Runs ofHeader(const llvm::Loop &loop);
  Runs ofGuard(llvm::BasicBlock &block, llvm::Value &guard);
  Runs ofLikelySide(BranchGauge &gauge);
  Runs ofEdge(llvm::BranchInst &branch, const llvm::BasicBlock &target);
  Runs ofChainAfter(const llvm::Loop &loop, unsigned exitsPassed);
  Runs counted(llvm::BasicBlock &block, llvm::Value *guard = nullptr);
  BranchGauge &gaugeOf(llvm::BranchInst &branch);
  ChainCounters chainOf(const llvm::Loop &loop);
  /// The block's position among the exits of the chain loop that it is in.
  std::optional<unsigned> chainLink(const llvm::BasicBlock &block) const;
  Counter need(std::optional<Counter> &counter);

  Structure &structure;
  Plan &plan;
  Ledger &ledger;
  Places &places;
  llvm::DenseMap<std::pair<const llvm::BasicBlock *, const llvm::Value *>, Runs> known;
  llvm::DenseMap<const llvm::BasicBlock *, RunGauge *> runGauges;
  llvm::DenseMap<const llvm::BranchInst *, BranchGauge *> branchGauges;
  llvm::DenseMap<const llvm::Loop *, ChainCounters> chains;
  llvm::DenseSet<const llvm::Loop *> watched;
};

} // namespace gpuinst
