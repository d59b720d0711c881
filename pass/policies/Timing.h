// What the policies that read clocks have in common.
#pragma once

#include "pass/policies/Policies.h"

#include <gpuinst/HookNames.h>
#include <llvm/IR/IRBuilder.h>

namespace gpuinst {

/// A return, or a statement that is sure to end the thread.
bool endsFunction(const llvm::Instruction &instruction);
bool isBarrier(const llvm::Instruction &instruction);
/// Whether a warp may come to the instruction while it has yet to wait at a barrier.
bool isAfterBarrier(const llvm::Instruction &instruction);

/// Gives hooks the addresses of counters. For hooks in a loop it finds them once, before `start`.
class CounterFinder {
public:
  CounterFinder(const CounterHome &home, llvm::Instruction &start, bool isInLoop);
  llvm::Value *find(llvm::IRBuilder<> &ir, Counter counter) const;

private:
  const CounterHome &home;
  llvm::Value *held = nullptr;
};

/// Where a stay in a frame or a region begins or ends.
struct Border {
  llvm::Instruction *before;
  Place frame;
  std::optional<Counter> counters; ///< Of an end.
  bool isAfterBarrier = false;
};
/// Calls one hook at each beginning, and the other with its result at each end.
void planBorders(Planning &planning, std::vector<Border> borders, Hook enter, Hook leave);

/// The parts of policy `calls`.
/// The innermost frame whose clock runs at each block's end, if any does.
using RunningFrames = llvm::DenseMap<const llvm::BasicBlock *, Place>;
RunningFrames planFrameTimes(Planning &planning);
void planTripHistograms(Planning &planning, const RunningFrames &running);
Place frameOf(const MarkSite &site, Planning &planning);

} // namespace gpuinst
