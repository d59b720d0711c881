#include "pass/plan/Loops.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// Whether the instruction's result can change through what another thread does meanwhile.
bool mayPoll(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallBase>(&instruction))
    return !call->doesNotAccessMemory() && !isa<MemIntrinsic>(call) &&
           (!isa<IntrinsicInst>(call) ||
            (!call->use_empty() && !call->onlyReadsMemory() &&
             !call->onlyAccessesInaccessibleMemory()) ||
            call->getCalledFunction()->getName().contains("membar"));
  return isa<FenceInst>(instruction) ||
         ((instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty());
}

bool contains(const Loop &loop, function_ref<bool(const Instruction &)> test) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, test); });
}

/// A division that the program has made had no divisor of zero. Saying so lets it be made again.
struct SafeDivisions : SCEVRewriteVisitor<SafeDivisions> {
  using SCEVRewriteVisitor::SCEVRewriteVisitor;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the visitor's way to override.
  const SCEV *visitUDivExpr(const SCEVUDivExpr *division) {
    const SCEV *divisor = visit(division->getRHS());
    return SE.getUDivExpr(visit(division->getLHS()),
                          SE.getUMaxExpr(divisor, SE.getOne(divisor->getType())));
  }
};

class Classifier {
public:
  const LoopInfo &loops;
  ScalarEvolution &evolution;
  const DominatorTree &dominators;
  Uniformity &uniformity;
  const Calls &calls;
  LoopShapes shapes;

  void classify(const Loop &loop) {
    LoopShape shape;
    shape.mayExit = contains(loop, [&](const Instruction &i) { return calls.mayExit(i); });
    shape.waits = any_of(loop, [&](const Loop *inner) { return shapes[inner].waits; });
    loop.getExitingBlocks(shape.exits);
    const bool diverges =
        any_of(shape.exits, [&](const BasicBlock *b) { return uniformity.diverges(*b); });
    shape.meeting = meetingAfter(loop);
    const bool isOrderly = loop.isLoopSimplifyForm() && !shape.mayExit && !shape.waits &&
                           shape.meeting &&
                           all_of(shape.exits, [&](BasicBlock *b) { return isLink(*b, loop); });

    if (isOrderly && loop.getExitingBlock() == loop.getLoopLatch() && findTrips(loop, shape)) {
      shape.kind = LoopShape::Kind::Counted;
    } else if (diverges && contains(loop, mayPoll)) {
      shape.waits = true;
    } else if (isOrderly && !(diverges && contains(loop, needsOtherLanes))) {
      shape.kind = LoopShape::Kind::Chain;
      sort(shape.exits,
           [&](BasicBlock *a, BasicBlock *b) { return dominators.properlyDominates(a, b); });
      const auto *most = dyn_cast<SCEVConstant>(evolution.getConstantMaxBackedgeTakenCount(&loop));
      shape.isLong = !most || most->getAPInt().uge(UINT32_MAX / shape.exits.size());
    }
    shapes[&loop] = shape;
  }

private:
  /// Lanes that left a chain wait for the rest, so the rest must not wait for them.
  static bool needsOtherLanes(const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && call->isConvergent() && !call->doesNotAccessMemory();
  }

  BasicBlock *meetingAfter(const Loop &loop) const {
    SmallVector<BasicBlock *> exits;
    loop.getUniqueExitBlocks(exits);
    if (exits.size() < 2)
      return exits.empty() ? nullptr : exits.front();
    BasicBlock *next = exits.front()->getSingleSuccessor();
    auto leadsStraightThere = [&](const BasicBlock *exit) {
      return exit->getSingleSuccessor() == next &&
             loops.getLoopFor(exit) == loops.getLoopFor(next) && none_of(*exit, needsOtherLanes);
    };
    return next && pred_size(next) == exits.size() && all_of(exits, leadsStraightThere) ? next
                                                                                        : nullptr;
  }

  /// Whether every trip that gets far enough runs the block's two-way branch once.
  bool isLink(const BasicBlock &block, const Loop &loop) const {
    return isa<BranchInst>(block.getTerminator()) && loops.getLoopFor(&block) == &loop &&
           dominators.dominates(&block, loop.getLoopLatch());
  }

  bool findTrips(const Loop &loop, LoopShape &shape) const {
    auto isUsable = [&](const SCEV *value) {
      return !isa<SCEVCouldNotCompute>(value) && value->getType()->isIntegerTy() &&
             value->getType()->getIntegerBitWidth() <= 64 &&
             isAvailableBefore(value, loop, evolution);
    };
    shape.lastTrip = SafeDivisions(evolution).visit(evolution.getBackedgeTakenCount(&loop));
    return isUsable(shape.lastTrip) || (findStridedTrips(loop, shape) && isUsable(shape.lastTrip));
  }

  /// The grid-stride loop, `for (i = a; i < n; i += step)`. ScalarEvolution gives up on it, because
  /// adding blockDim's unsigned product may wrap.
  bool findStridedTrips(const Loop &loop, LoopShape &shape) const {
    const auto *branch = cast<BranchInst>(loop.getLoopLatch()->getTerminator());
    const auto *compare = dyn_cast<ICmpInst>(branch->getCondition());
    if (!compare || !compare->getOperand(0)->getType()->isIntegerTy())
      return false;
    CmpInst::Predicate goesOn = loop.contains(branch->getSuccessor(0))
                                    ? compare->getPredicate()
                                    : compare->getInversePredicate();
    const SCEV *left = evolution.getSCEV(compare->getOperand(0));
    const SCEV *bound = evolution.getSCEV(compare->getOperand(1));
    if (evolution.isLoopInvariant(left, &loop)) {
      std::swap(left, bound);
      goesOn = CmpInst::getSwappedPredicate(goesOn);
    }
    if (!ICmpInst::isLT(goesOn) && !ICmpInst::isLE(goesOn))
      return false;

    // A 32-bit counter may be widened for the comparison. It is then right until it wraps.
    Type *type = left->getType();
    const bool isWidened = isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(left);
    const bool isSigned = isWidened ? isa<SCEVSignExtendExpr>(left) : CmpInst::isSigned(goesOn);
    const auto *counter = dyn_cast<SCEVAddRecExpr>(isWidened ? left->operands().front() : left);
    if (!counter || counter->getLoop() != &loop || !counter->isAffine() ||
        counter->getType()->getIntegerBitWidth() < 32 || !evolution.isLoopInvariant(bound, &loop))
      return false;
    // A countdown that ends by wrapping below zero looks the same.
    if (const SCEV *step = counter->getStepRecurrence(evolution);
        evolution.isKnownNegative(step) || step->isNonConstantNegative())
      return false;
    auto max = [&](const SCEV *a, const SCEV *b) {
      return CmpInst::isSigned(goesOn) ? evolution.getSMaxExpr(a, b) : evolution.getUMaxExpr(a, b);
    };
    auto excess = [&](const SCEV *a, const SCEV *b) {
      return evolution.getMinusSCEV(max(a, b), b);
    };
    const SCEV *one = evolution.getOne(type);
    const SCEV *start = isSigned ? evolution.getNoopOrSignExtend(counter->getStart(), type)
                                 : evolution.getNoopOrZeroExtend(counter->getStart(), type);
    const SCEV *step = evolution.getNoopOrZeroExtend(counter->getStepRecurrence(evolution), type);
    const unsigned bits = counter->getType()->getIntegerBitWidth();
    const SCEV *limit =
        evolution.getConstant((isSigned ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits))
                                  .zext(type->getIntegerBitWidth()));

    const SCEV *end = ICmpInst::isLE(goesOn) ? evolution.getAddExpr(bound, one) : bound;
    const SCEV *distance = excess(end, start), *slack = evolution.getMinusSCEV(step, one);
    shape.lastTrip = evolution.getUDivExpr(
        evolution.getAddExpr(distance,
                             evolution.getMinusSCEV(evolution.getUMaxExpr(step, one), one)),
        evolution.getUMaxExpr(step, one));
    const SCEV *room = excess(limit, end);
    const SCEV *overshoot = evolution.getMinusSCEV(evolution.getUMaxExpr(slack, room), room);
    shape.mayWrap = evolution.getUMinExpr(one, evolution.getUMinExpr(distance, overshoot));
    return true;
  }
};

} // namespace

LoopShapes findLoopShapes(const LoopInfo &loops, ScalarEvolution &evolution,
                          const DominatorTree &dominators, Uniformity &uniformity,
                          const Calls &calls) {
  Classifier classifier{loops, evolution, dominators, uniformity, calls, LoopShapes()};
  const auto outerFirst = loops.getLoopsInPreorder();
  for (const Loop *loop : reverse(outerFirst))
    classifier.classify(*loop);
  return std::move(classifier.shapes);
}

bool isAvailableBefore(const SCEV *value, const Loop &loop, ScalarEvolution &evolution) {
  return evolution.isLoopInvariant(value, &loop) &&
         SCEVExpander(evolution, "")
             .isSafeToExpandAt(value, loop.getLoopPreheader()->getTerminator());
}

} // namespace gpuinst
