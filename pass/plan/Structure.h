// What planning knows about one function's control flow.
#pragma once

#include "pass/machine/Unrolling.h"
#include "pass/plan/Regions.h"

namespace gpuinst {

class Structure {
public:
  /// A plain structure assumes nothing: each block is its own region, and all loops are free.
  Structure(llvm::Function &function, llvm::FunctionAnalysisManager &analyses, const Calls &calls,
            bool isPlain);

  bool isPlain() const { return regions.first.empty(); }
  llvm::BasicBlock &regionOf(llvm::BasicBlock &block) const;
  /// Null outside loops, and everywhere in a plain structure.
  const llvm::Loop *loopOf(const llvm::BasicBlock &block) const;
  const LoopShape &shapeOf(const llvm::Loop &loop) const { return shapes.at(&loop); }
  bool mayDiverge(const llvm::BasicBlock &block) {
    return isPlain() || uniformity->diverges(block);
  }
  bool mayGather(const llvm::BasicBlock &block) const { return regions.gathering.contains(&block); }
  /// Where a block's hooks go: as late as possible, to leave the block's own code together.
  llvm::Instruction &hookPosition(llvm::BasicBlock &block) const;

  llvm::Function &function;
  llvm::ScalarEvolution &evolution;
  std::vector<llvm::BasicBlock *> blocks; ///< In reverse post-order.
  std::optional<Uniformity> uniformity;   ///< Of any optimised function.
  Cascades cascades;

private:
  const Calls &calls;
  const llvm::LoopInfo &loops;
  LoopShapes shapes;
  Regions regions;
};

/// Makes each call that may end the thread the last of its block, so that a block runs whole.
void splitAtExits(llvm::Function &function, const Calls &calls);

} // namespace gpuinst
