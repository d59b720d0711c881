// What the policies that read clocks have in common.
#pragma once

#include "pass/policies/Policies.h"

#include <gpuinst/HookNames.h>

namespace gpuinst {

/// A return, or a statement that is sure to end the thread.
bool endsFunction(const llvm::Instruction &instruction);
bool isBarrier(const llvm::Instruction &instruction);
/// Whether a warp may come to the instruction while it has yet to wait at a barrier.
bool isAfterBarrier(const llvm::Instruction &instruction);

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
void planTripHistograms(Planning &planning);
void planFrameTimes(Planning &planning);
Place frameOf(const MarkSite &site, Planning &planning);

} // namespace gpuinst
