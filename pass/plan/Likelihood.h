// Guesses which way a branch goes. A wrong guess costs time, never a wrong figure.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

namespace gpuinst {

struct Likelihood {
  unsigned unlikelySide; ///< The successor's index.
  bool isSure;           ///< Nearly all warps are expected to avoid that side.
};

Likelihood guessLikelihood(const llvm::BranchInst &branch, const llvm::Loop *loop);
/// The likely value of a site's guard, if it has one.
std::optional<bool> guessGuard(const llvm::Value &guard);

} // namespace gpuinst
