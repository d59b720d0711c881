// The gauges that count executions.
#pragma once

#include "pass/plan/Gauge.h"

namespace gpuinst {

/// Counts the warps that run a block, and the lanes that they lack.
struct RunGauge : Gauge {
  RunGauge(llvm::BasicBlock &block, llvm::Value *guard, Ledger &ledger)
      : Gauge(block, guard), warps(ledger.newCounter()), idleLanes(ledger.newCounter()) {}
  void emit(Point &point, llvm::ArrayRef<llvm::Value *> values) const override;
  llvm::SmallVector<Counter> busyCounters() const override;

  Counter warps, idleLanes;
  /// In the header of a counted loop: the times that some lanes leave it and others go on.
  std::optional<Counter> partings;
};

/// Counts the lanes that take the unlikely side of a branch or a guard, where side 0 is true. A
/// warp with none writes nothing.
struct BranchGauge : Gauge {
  BranchGauge(llvm::BasicBlock &block, llvm::Value &condition, unsigned unlikelySide, bool isBusy);
  void emit(Point &point, llvm::ArrayRef<llvm::Value *> values) const override;
  llvm::SmallVector<Counter> busyCounters() const override;

  unsigned unlikelySide;
  bool isBusy;
  /// Left out of `lanes` each time that all go: 32 spares an addition to memory, and 0 arithmetic.
  int usualLanes = 32;
  /// Times that all lanes went, times that only some did, and the lanes that went.
  std::optional<Counter> all, some, lanes;
};

/// Counts the times that the lanes take different cases of a switch.
struct SwitchGauge : Gauge {
  SwitchGauge(llvm::SwitchInst &cases, Counter divergent);
  void emit(Point &point, llvm::ArrayRef<llvm::Value *> values) const override;

  llvm::SwitchInst &cases;
  Counter divergent;
};

/// Counts the warps in which an expression is nonzero for some lane.
struct FlagGauge : Gauge {
  FlagGauge(llvm::BasicBlock &block, const llvm::SCEV *flag, Counter raised);
  void emit(Point &point, llvm::ArrayRef<llvm::Value *> values) const override;

  Counter raised;
};

} // namespace gpuinst
