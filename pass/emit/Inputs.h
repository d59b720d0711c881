// Computes what a section's gauges and replays need from the program's values. This comes before
// any other change to the function, while its analyses still hold.
#pragma once

#include "pass/plan/Placement.h"

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace gpuinst {

/// A Section with values in place of expressions.
struct ReadySection {
  struct Input {
    llvm::Value *start;
    unsigned period;
    llvm::SmallVector<std::pair<const llvm::Loop *, llvm::Value *>, 1> steps;
  };
  struct Item {
    const Gauge *gauge;
    llvm::SmallVector<Input, 1> inputs;
  };
  struct Loop {
    const llvm::Loop *loop;
    llvm::Value *lastTrip; ///< 32 or 64 bits.
    bool isUniform;
    Cascade cascade;
    std::vector<ReadySection> sections;
  };

  llvm::Value *guard = nullptr; ///< Null when all lanes take part.
  std::vector<Item> items;
  std::vector<Loop> loops;
};

class Inputs {
public:
  explicit Inputs(Structure &structure)
      : structure(structure), expander(structure.evolution, "gpuinst") {}

  ReadySection prepare(const Section &section, llvm::Instruction &position);

private:
  llvm::Value *valueOf(const Operand &operand, llvm::Instruction &position);
  /// Whether a lane reaches the region on each trip of its loop. Null if all do.
  llvm::Value *reaches(llvm::BasicBlock &region, llvm::Instruction &position);

  Structure &structure;
  llvm::SCEVExpander expander;
  llvm::DenseMap<std::pair<const llvm::BasicBlock *, const llvm::Instruction *>, llvm::Value *>
      reached;
};

} // namespace gpuinst
