#include "pass/plan/Likelihood.h"

#include "pass/plan/Uniformity.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace gpuinst {
namespace {

bool readsBlockIndex(const Value &value) {
  const auto *call = dyn_cast<IntrinsicInst>(&value);
  return call && call->getCalledFunction()->getName().contains("sreg.ctaid");
}

bool readsData(const Value &value) {
  return isa<Instruction>(value) && cast<Instruction>(value).mayReadFromMemory();
}

/// Whether the successor is where the other side ends up too, so that going there skips work.
bool isBypass(const BasicBlock &successor) { return !successor.getSinglePredecessor(); }

} // namespace

Likelihood guessLikelihood(const BranchInst &branch, const Loop *loop) {
  for (const unsigned side : {0, 1}) {
    const BasicBlock *successor = branch.getSuccessor(side);
    if (isa<UnreachableInst>(successor->getTerminator()) || (loop && !loop->contains(successor)))
      return {side, true};
  }

  const Value &condition = *branch.getCondition();
  if (const auto *compare = dyn_cast<ICmpInst>(&condition); compare && compare->isEquality()) {
    // Sizes tend to be multiples of an unrolling factor; other equalities single something out.
    Value *size = nullptr;
    const bool isRemainder = match(compare->getOperand(0), m_And(m_Value(size), m_LowBitMask())) &&
                             isa<Argument>(size) && match(compare->getOperand(1), m_Zero());
    return {(compare->getPredicate() == CmpInst::ICMP_EQ) == isRemainder, false};
  }
  const bool isBoundsCheck =
      derivesFrom(condition, readsBlockIndex) && !derivesFrom(condition, readsData);
  return {!isBypass(*branch.getSuccessor(0)), isBoundsCheck};
}

std::optional<bool> guessGuard(const Value &guard) {
  // Shared and local memory are seldom reached through a pointer of unknown origin.
  const auto *test = dyn_cast<IntrinsicInst>(&guard);
  if (!test || !test->getCalledFunction()->getName().contains("isspacep"))
    return std::nullopt;
  return test->getIntrinsicID() == Intrinsic::nvvm_isspacep_global;
}

} // namespace gpuinst
