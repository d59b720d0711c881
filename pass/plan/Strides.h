// Follows an address through a loop exactly, where Addresses.h follows it only within a sector.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

#include <optional>

namespace gpuinst {

/// A 64-bit value that is `start + trip * step`, plus its widened indices. All parts can be
/// computed before the loop.
struct Stride {
  /// `scale` times the widening of `start + trip * step`, which may wrap around.
  struct Index {
    const llvm::SCEV *scale, *start, *step;
    bool isSigned;
  };
  const llvm::SCEV *start, *step;
  llvm::SmallVector<Index, 1> indices;

  /// What a trip adds to the value, while no index wraps.
  const llvm::SCEV *wholeStep(llvm::ScalarEvolution &evolution) const;
};

std::optional<Stride> strideIn(const llvm::Loop &loop, const llvm::SCEV *value,
                               llvm::ScalarEvolution &evolution);

} // namespace gpuinst
