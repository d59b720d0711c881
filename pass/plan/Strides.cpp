#include "pass/plan/Strides.h"

#include "pass/plan/Loops.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

using namespace llvm;

namespace gpuinst {
namespace {

struct StrideFinder {
  /// Adds `scale * value` to the stride, if it has that form.
  bool add(const SCEV *value, const SCEV *scale) {
    auto accumulate = [&](const SCEV *&sum, const SCEV *term) {
      sum = evolution.getAddExpr(sum, evolution.getMulExpr(scale, term));
      return isAvailable(sum);
    };
    if (evolution.isLoopInvariant(value, &loop))
      return accumulate(stride.start, value);
    if (const SCEVAddRecExpr *counter = asCounter(value))
      return accumulate(stride.start, counter->getStart()) &&
             accumulate(stride.step, counter->getOperand(1));
    if (isa<SCEVAddExpr>(value))
      return all_of(value->operands(), [&](const SCEV *term) { return add(term, scale); });
    if (isa<SCEVMulExpr>(value)) {
      SmallVector<const SCEV *> fixed{scale}, changing;
      for (const SCEV *factor : value->operands())
        (evolution.isLoopInvariant(factor, &loop) ? fixed : changing).push_back(factor);
      return changing.size() == 1 && add(changing.front(), evolution.getMulExpr(fixed));
    }
    const SCEVAddRecExpr *index = isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(value)
                                      ? asCounter(value->operands().front())
                                      : nullptr;
    // A narrower index is there to wrap, as in a[i % 64].
    if (!index || !isAvailable(scale) || !all_of(index->operands(), isAvailable) ||
        index->getType()->getIntegerBitWidth() < 24 || index->getType()->getIntegerBitWidth() > 32)
      return false;
    stride.indices.push_back(
        {scale, index->getStart(), index->getOperand(1), isa<SCEVSignExtendExpr>(value)});
    return true;
  }

  const SCEVAddRecExpr *asCounter(const SCEV *value) const {
    const auto *counter = dyn_cast<SCEVAddRecExpr>(value);
    return counter && counter->getLoop() == &loop && counter->isAffine() ? counter : nullptr;
  }

  const Loop &loop;
  ScalarEvolution &evolution;
  Stride stride;
  function_ref<bool(const SCEV *)> isAvailable;
};

} // namespace

const SCEV *Stride::wholeStep(ScalarEvolution &evolution) const {
  const SCEV *sum = step;
  for (const Index &index : indices)
    sum = evolution.getAddExpr(
        sum,
        evolution.getMulExpr(index.scale, evolution.getSignExtendExpr(index.step, sum->getType())));
  return sum;
}

std::optional<Stride> strideIn(const Loop &loop, const SCEV *value, ScalarEvolution &evolution) {
  const SCEV *zero = evolution.getZero(value->getType());
  auto isAvailable = [&](const SCEV *part) { return isAvailableBefore(part, loop, evolution); };
  StrideFinder finder{loop, evolution, {zero, zero}, isAvailable};
  return finder.add(value, evolution.getOne(value->getType())) ? std::optional(finder.stride)
                                                               : std::nullopt;
}

} // namespace gpuinst
