#include "pass/prefetch/Lookahead.h"

#include "pass/emit/Branches.h"

#include "pass/plan/Loops.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace gpuinst {

Instruction *Substitutes::repeat(IRBuilder<> &ir, const Instruction &instruction) const {
  Instruction *copy = instruction.clone();
  for (Use &operand : copy->operands())
    operand = (*this)(operand);
  // What the original promises may not hold for other operands.
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndMetadata({LLVMContext::MD_invariant_load});
  return ir.Insert(copy);
}

Value *Substitutes::pointer(IRBuilder<> &ir, const Access &access) const {
  Value *base = (*this)(access.address);
  base = base->getType()->isPointerTy() ? ir.CreateAddrSpaceCast(base, ir.getPtrTy())
                                        : ir.CreateIntToPtr(base, ir.getPtrTy());
  return access.offset == 0 ? base : ir.CreatePtrAdd(base, ir.getInt64(access.offset));
}

bool isRepeatable(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return !instruction.mayReadOrWriteMemory() && !instruction.mayHaveSideEffects() &&
         !isa<PHINode, AllocaInst>(instruction) && !instruction.getType()->isFPOrFPVectorTy() &&
         (!call || (isa<IntrinsicInst>(call) && !call->isConvergent()));
}

struct Lookahead::Finder {
  /// Keeps the added code, and this recursion, small.
  static constexpr size_t mostSteps = 64;

  const Loop &loop;
  ScalarEvolution &evolution;
  const DominatorTree &dominators;
  Lookahead found;
  SmallPtrSet<const Value *, 16> seen;

  bool visit(Value &value) {
    auto *instruction = dyn_cast<Instruction>(&value);
    if (!instruction || !loop.contains(instruction) || !seen.insert(instruction).second)
      return true;
    if (seen.size() > mostSteps)
      return false;
    if (auto *phi = dyn_cast<PHINode>(instruction))
      return visitCounter(*phi);
    if (auto *load = dyn_cast<LoadInst>(instruction))
      return visitLoad(*load);
    const bool isHarmless = isSafeToSpeculativelyExecute(instruction) ||
                            (instruction->isIntDivRem() && runsAlways(*instruction) &&
                             loop.isLoopInvariant(instruction->getOperand(1)));
    if (!isRepeatable(*instruction) || !isHarmless ||
        !all_of(instruction->operand_values(), [&](Value *operand) { return visit(*operand); }))
      return false;
    found.steps.push_back(instruction);
    return true;
  }

  bool runsAlways(const Instruction &instruction) const {
    return dominators.dominates(instruction.getParent(), loop.getLoopLatch());
  }

  bool visitCounter(PHINode &phi) {
    const auto *counter = evolution.isSCEVable(phi.getType()) && phi.getParent() == loop.getHeader()
                              ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi))
                              : nullptr;
    if (!counter || counter->getLoop() != &loop || !counter->isAffine() ||
        !isAvailableBefore(counter->getStepRecurrence(evolution), loop, evolution))
      return false;
    found.counters.push_back({&phi, counter->getStepRecurrence(evolution)});
    return true;
  }

  bool visitLoad(LoadInst &load) {
    if (!load.isSimple() || !runsAlways(load) ||
        any_of(loop, [&](const Loop *inner) { return inner->contains(&load); }))
      return false;
    if (evolution.isLoopInvariant(evolution.getSCEV(load.getPointerOperand()), &loop))
      found.isGuess = true;
    else
      found.indices.push_back(&load);
    return true;
  }
};

std::optional<Lookahead> Lookahead::find(Value &address, const Loop &loop,
                                         ScalarEvolution &evolution,
                                         const DominatorTree &dominators) {
  Finder finder{loop, evolution, dominators};
  finder.found.beforeLoop = loop.getLoopPreheader()->getTerminator();
  return finder.visit(address) ? std::optional(std::move(finder.found)) : std::nullopt;
}

void Lookahead::prepare(ScalarEvolution &evolution) {
  SCEVExpander expander(evolution, "step");
  for (Counter &counter : counters)
    counter.stepValue = expander.expandCodeFor(counter.step, nullptr, beforeLoop);
}

void Lookahead::advance(IRBuilder<> &ir, Value *trips, Substitutes &values) const {
  for (const Counter &counter : counters) {
    Value *move =
        ir.CreateMul(ir.CreateZExtOrTrunc(trips, counter.stepValue->getType()), counter.stepValue);
    values.known[counter.phi] = counter.phi->getType()->isPointerTy()
                                    ? ir.CreatePtrAdd(counter.phi, move)
                                    : ir.CreateAdd(counter.phi, move);
  }
  for (const Instruction *step : steps)
    values.known[step] = values.repeat(ir, *step);
}

std::pair<Value *, Value *> Lookahead::stride(IRBuilder<> &ir, const Access &access,
                                              unsigned iterationsPerTrip,
                                              const Substitutes &now) const {
  // Seeing a constant, the code generator would keep these addresses in registers all through the
  // loop, though few trips need them.
  Value *one = opaque(ir, ir.getInt32(1));
  auto after = [&](unsigned trips) {
    Substitutes values = now;
    advance(ir, ir.CreateMul(one, ir.getInt32(trips)), values);
    return values.address(ir, access);
  };
  Value *next = after(1), *step = ir.CreateSub(next, now.address(ir, access));
  Value *isSteady = ir.CreateICmpEQ(step, ir.CreateSub(after(2), next));
  return {ir.CreateSDiv(step, ir.getInt64(iterationsPerTrip)), isSteady};
}

} // namespace gpuinst
