#include "pass/probes/Products.h"

#include "pass/emit/Branches.h"

using namespace llvm;

namespace gpuinst {
namespace {

constexpr StringLiteral noteName = "gpuinst.block";

} // namespace

void noteProducts(Function &function) {
  for (BasicBlock &block : function) {
    MDNode *note = nullptr;
    for (Instruction &instruction : block)
      if (is_contained<unsigned>(
              {Instruction::FMul, Instruction::FAdd, Instruction::FSub, Instruction::FNeg},
              instruction.getOpcode()))
        instruction.setMetadata(noteName,
                                note = note ? note : MDNode::getDistinct(block.getContext(), {}));
  }
}

void restoreProducts(Function &function) {
  SetVector<std::pair<BasicBlock *, BasicBlock *>> parted;
  for (Instruction &product : instructions(function))
    if (const MDNode *note = product.getMetadata(noteName);
        note && product.getOpcode() == Instruction::FMul)
      for (User *user : product.users())
        if (auto *sum = cast<Instruction>(user);
            sum->getMetadata(noteName) == note && sum->getParent() != product.getParent())
          parted.insert({product.getParent(), sum->getParent()});
  for (Instruction &instruction : instructions(function))
    instruction.setMetadata(noteName, nullptr);
  for (const auto &[before, after] : parted)
    repeatProducts(*before, *after);
}

} // namespace gpuinst
