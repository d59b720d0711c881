// A place in the code where gauges run, and their way to the counters.
#pragma once

#include "pass/emit/Branches.h"
#include "pass/emit/Outliner.h"
#include "pass/emit/Variables.h"
#include "pass/plan/Gauge.h"

#include <llvm/ADT/MapVector.h>

namespace gpuinst {

/// Where a function's counters are.
struct CounterHome {
  Hooks &hooks;
  llvm::Value *row; ///< The index of its counter 0, 32 bits wide.
  /// The counters that are summed in a register at this place, and their variables.
  std::map<Counter, unsigned> accumulators;
  Variables *sums = nullptr;
  Outliner *outliner = nullptr; ///< Set where the function is too large for inline gauges.
  uint32_t table = 0;           ///< For a kernel's insertions: the word of its LaunchTable.

  /// Of the counter, in a shard.
  llvm::Value *index(llvm::IRBuilder<> &ir, Counter counter) const {
    return ir.CreateAdd(row, ir.getInt32(counter.index));
  }
};

class Point {
public:
  /// Code goes to the builder's position, which must be before an instruction.
  Point(llvm::IRBuilder<> &ir, const CounterHome &home, llvm::Value *lanes)
      : ir(ir), lanes(lanes), home(home) {}

  llvm::Value *call(Hook hook, llvm::ArrayRef<llvm::Value *> arguments) {
    return home.hooks.call(ir, hook, arguments);
  }
  llvm::Value *size(llvm::Value *set) {
    return ir.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, set);
  }

  llvm::Value *expectation(bool isScattered) const {
    return ir.getInt32(isRare ? expectRare : isScattered ? expectScattered : expectRegular);
  }

  /// Emits the gauge here, or a call of it.
  void run(const Gauge &gauge, llvm::ArrayRef<llvm::Value *> values);

  /// Adds the warp's amount, a truth value or a signed 32-bit one, for each execution.
  void charge(Counter counter, llvm::Value *amount);
  /// In a replay: adds one if some lanes leave the loop after these trips, and others go on.
  void chargeParting(Counter counter);
  /// Adds this lane's own 64-bit amount, to the counter `index` places further if that is given.
  void chargeLane(Counter counter, llvm::Value *amount, llvm::Value *index = nullptr);

  /// Runs the body if the condition holds, which it does for all the lanes or for none.
  void when(llvm::Value *condition, llvm::function_ref<void(Point &)> body);
  /// Runs the body for the lanes whose guard is true, if any.
  void among(llvm::Value *guard, llvm::function_ref<void(Point &)> body);
  /// The values of one of two bodies, by a condition that holds for all the lanes or for none.
  using Values = llvm::function_ref<llvm::SmallVector<llvm::Value *>()>;
  llvm::SmallVector<llvm::Value *> choose(llvm::Value *condition, Values whenTrue,
                                          Values whenFalse);
  /// A point for some of these lanes, further on in the code.
  Point with(llvm::Value *someLanes) const;
  /// Goes on before another instruction, on the same source line.
  void moveTo(llvm::BasicBlock::iterator position);
  /// Emits the additions that were charged. The point may be used again.
  void commit();

  llvm::IRBuilder<> &ir;
  llvm::Value *lanes;
  /// For each replay around it, outermost first: the further trips that this one stands for. The
  /// further thread blocks that it stands for count as a replay.
  llvm::SmallVector<llvm::Value *, 2> repeats;
  /// In the innermost replay: whether some lanes leave after these trips and others go on.
  llvm::Value *isParting = nullptr;
  /// In a replay: whether these lanes make their requests with others that were counted before.
  llvm::Value *sharesRequests = nullptr;
  bool isRare = false; ///< Few warps come here, so its code should be short.

private:
  struct Charge {
    Counter counter;
    llvm::Value *amount, *index;
    size_t replays; ///< How many of the replays around it, from the outermost, multiply it.
  };
  /// Without optimisation, ptxas may leave lanes as a branch parted them.
  void rejoinIfUnoptimised();
  llvm::Value *weighted(const Charge &charge);
  /// Adds the charges to their registers or counters, in the lanes where `isCharged`.
  void settle(llvm::ArrayRef<Charge> charges, llvm::Value *isCharged);

  const CounterHome &home;
  std::vector<Charge> warpCharges, laneCharges;
};

} // namespace gpuinst
