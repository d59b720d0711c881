#include "pass/emit/Branches.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gpuinst {

void repeatProducts(BasicBlock &before, BasicBlock &after) {
  for (Instruction &instruction : reverse(before)) {
    auto isAfter = [&](const Use &use) {
      const auto *user = cast<Instruction>(use.getUser());
      return user->getParent() == &after && !isa<PHINode>(user);
    };
    if (!is_contained<unsigned>({Instruction::FMul, Instruction::FNeg}, instruction.getOpcode()) ||
        none_of(instruction.uses(), isAfter))
      continue;
    Instruction *copy = instruction.clone();
    instruction.replaceUsesWithIf(copy, isAfter);
    // Not first, where later hooks for the same position would go after it.
    auto firstUser = find_if(
        after, [&](const Instruction &i) { return is_contained(i.operand_values(), copy); });
    copy->insertBefore(firstUser);
    // Or the code generator would find the original, and use that.
    Use &factor = copy->getOperandUse(copy->isBinaryOp() && isa<Constant>(copy->getOperand(0)));
    IRBuilder<> ir(copy);
    factor = opaque(ir, factor);
  }
}

Value *opaque(IRBuilder<> &ir, Value *value) {
  if (value->getType()->isVectorTy())
    return ir.CreateInsertElement(value, opaque(ir, ir.CreateExtractElement(value, uint64_t{0})),
                                  uint64_t{0});
  const unsigned bits = value->getType()->getPrimitiveSizeInBits();
  Type *word = ir.getIntNTy(bits);
  auto *nothing = InlineAsm::get(FunctionType::get(word, {word}, false), "",
                                 bits == 16   ? "=h,0"
                                 : bits == 32 ? "=r,0"
                                              : "=l,0",
                                 /*hasSideEffects=*/true);
  return ir.CreateBitCast(ir.CreateCall(nothing, {ir.CreateBitCast(value, word)}),
                          value->getType());
}

void emitIf(IRBuilder<> &ir, Value *condition, function_ref<void()> body) {
  Instruction *rest = &*ir.GetInsertPoint();
  BasicBlock *before = rest->getParent();
  ir.SetInsertPoint(
      SplitBlockAndInsertIfThen(condition, rest->getIterator(), /*Unreachable=*/false));
  body();
  repeatProducts(*before, *rest->getParent());
  ir.SetInsertPoint(&rest->getParent()->front());
}

void emitAmong(IRBuilder<> &ir, Hooks &hooks, Value *condition, function_ref<void()> body) {
  Value *lanes = hooks.call(ir, Hook::ActiveLanes, {});
  emitIf(ir, condition, body);
  hooks.call(ir, Hook::Rejoin, {lanes});
}

} // namespace gpuinst
