#include "pass/emit/Versions.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gpuinst {
namespace {

constexpr unsigned mostInstructions = 400, fewestTests = 4;
/// A copy adds half to a kernel's compile time. In a file of more kernels only loops earn one.
constexpr size_t mostKernels = 64;

/// Assembly that declares a name or a label may stand only once.
bool cannotBeCopied(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || !call->isInlineAsm())
    return call && call->cannotDuplicate();
  const StringRef text = cast<InlineAsm>(call->getCalledOperand())->getAsmString();
  return !text.trim().starts_with("{") &&
         (text.count(':') != 2 * text.count("::") ||
          any_of(split(text, ';'), [](StringRef part) { return part.trim().starts_with("."); }));
}

bool readsRow(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == Intrinsic::nvvm_read_ptx_sreg_tid_y;
}

/// Returns the copy's first block.
BasicBlock &copyBody(Function &kernel, SmallVectorImpl<BasicBlock *> &copies) {
  ValueToValueMapTy map;
  for (BasicBlock *block : to_vector(make_pointer_range(drop_begin(kernel))))
    map[block] = copies.emplace_back(CloneBasicBlock(block, map, ".usual", &kernel));
  remapInstructionsInBlocks(copies, map);
  return *copies.front();
}

} // namespace

void copyForUsualBlocks(Function &kernel, unsigned plainInstructions, size_t fileKernels,
                        Hooks &hooks) {
  if (kernel.hasOptNone() || plainInstructions > mostInstructions ||
      any_of(instructions(kernel), cannotBeCopied))
    return;
  // Blocks of 16 by 16 threads are as usual as any with whole rows.
  const bool assumesRows = none_of(instructions(kernel), readsRow);
  auto usualValue = [&](const Instruction &instruction) -> Constant * {
    if (hooks.isCall(instruction, Hook::IsFirstBlock))
      return ConstantInt::getFalse(kernel.getContext());
    if (assumesRows && hooks.isCall(instruction, Hook::HasWholeRows))
      return ConstantInt::getTrue(kernel.getContext());
    return nullptr;
  };
  const unsigned outsideLoops = fileKernels <= mostKernels;
  unsigned tests = 0;
  const LoopInfo loops{DominatorTree(kernel)};
  for (const Instruction &instruction : instructions(kernel))
    if (usualValue(instruction))
      for (const User *test : instruction.users())
        tests +=
            loops.getLoopFor(cast<Instruction>(test)->getParent()) ? fewestTests : outsideLoops;
  if (tests < fewestTests)
    return;

  BasicBlock &entry = kernel.getEntryBlock();
  BasicBlock *general = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  SmallVector<BasicBlock *> copies;
  BasicBlock &usual = copyBody(kernel, copies);
  IRBuilder<> ir(entry.getTerminator());
  Value *isUsual = ir.CreateNot(hooks.call(ir, Hook::IsFirstBlock, {}));
  if (assumesRows)
    isUsual = ir.CreateAnd(isUsual, hooks.call(ir, Hook::HasWholeRows, {}));
  ReplaceInstWithInst(entry.getTerminator(), BranchInst::Create(&usual, general, isUsual));

  SmallVector<std::pair<WeakVH, Constant *>> known;
  for (BasicBlock *block : copies)
    for (Instruction &instruction : make_early_inc_range(*block)) {
      hooks.adopt(instruction);
      if (hooks.isCall(instruction, Hook::Launch))
        instruction.eraseFromParent();
      else if (Constant *value = usualValue(instruction))
        known.emplace_back(&instruction, value);
    }
  for (const auto &[call, value] : known)
    replaceAndRecursivelySimplify(cast<Instruction>(call), value);
  for (BasicBlock *block : copies)
    ConstantFoldTerminator(block);
  const SmallVector<WeakVH> left(copies.begin(), copies.end());
  EliminateUnreachableBlocks(kernel);
  for (const WeakVH &block : left)
    if (block)
      MergeBlockIntoPredecessor(cast<BasicBlock>(block));
}

} // namespace gpuinst
