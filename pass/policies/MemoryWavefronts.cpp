// The wavefronts of a group of shared accesses, which all cost the same. A warp without conflicts
// writes nothing.
#include "pass/emit/Point.h"
#include "pass/policies/Memory.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace gpuinst {
namespace {

constexpr uint64_t rowBytes = 128;

/// Whether the factor is `i` or `i ^ uniform`, where `i` rises by one from lane to lane.
bool permutesLanes(const SCEV *factor, BasicBlock &block, Structure &structure) {
  using namespace PatternMatch;
  if (isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(factor))
    return permutesLanes(factor->operands().front(), block, structure);
  if (factor->getType()->getIntegerBitWidth() < 32)
    return false;
  const auto *leaf = dyn_cast<SCEVUnknown>(factor);
  if (Value *index = nullptr, *flips = nullptr;
      leaf && match(leaf->getValue(), m_Xor(m_Value(index), m_Value(flips)))) {
    if (structure.uniformity->isUniform(*index, block))
      std::swap(index, flips);
    if (!structure.uniformity->isUniform(*flips, block))
      return false;
    factor = structure.evolution.getSCEV(index);
  }
  const AddressParts parts = takeApart(factor, 1, block, structure);
  return parts.isLinear && parts.laneStride == 1;
}

/// Whether a step of so many bytes from lane to lane visits every bank in turn.
bool spreads(uint64_t stride, const Access &access) {
  const unsigned unit = std::max(access.width, 4U);
  return access.bankRule <= bankStore && stride % (2 * unit) == unit;
}

/// Whether the banks are sure to differ in a warp that lies in one row of its thread block.
bool isSpreadOverBanks(const AccessGroup &group, Structure &structure) {
  const Access &access = group.first();
  const AddressParts &parts = group.parts();
  if (parts.isLinear)
    return spreads(*parts.laneStride, access) ||
           (access.bankRule <= bankStore && access.width <= 4 && std::abs(*parts.laneStride) <= 2);
  // Whole rows of the banks change nothing, as in an array with a column for each thread.
  const auto terms = to_vector(make_filter_range(
      parts.pattern, [](const auto &term) { return term.second % rowBytes != 0; }));
  if (terms.size() != 1)
    return false;
  const auto &[factors, stride] = terms.front();
  return factors.size() == 1 && spreads(stride, access) &&
         permutesLanes(factors.front(), *access.at->getParent(), structure);
}

/// The bits that hold the greatest distance between two lanes of an access to one variable.
unsigned spanBits(const SCEV *address, ScalarEvolution &evolution) {
  const auto *sum = dyn_cast_or_null<SCEVAddExpr>(address);
  if (!sum)
    return 32;
  SmallVector<const SCEV *> offsets{evolution.getZero(sum->getType())};
  copy_if(sum->operands(), std::back_inserter(offsets), [](const SCEV *term) {
    const auto *base = dyn_cast<SCEVPtrToIntExpr>(term);
    const auto *leaf = base ? dyn_cast<SCEVUnknown>(base->getOperand()) : nullptr;
    return !leaf || !isa<Constant>(leaf->getValue());
  });
  const ConstantRange range = evolution.getSignedRange(evolution.getAddExpr(offsets));
  return std::min(32U, (range.getSignedMax() - range.getSignedMin()).getActiveBits());
}

struct WavefrontGauge : Gauge {
  WavefrontGauge(const AccessGroup &group, Structure &structure)
      : Gauge(*group.first().at->getParent(), group.first().guard), width(group.first().width),
        rule(group.first().bankRule), isSpread(isSpreadOverBanks(group, structure)),
        isScattered(group.parts().dependsOnData && !group.parts().laneStride) {
    operands.push_back(group.address());
    const AddressParts &parts = group.parts();
    if (parts.dependsOnData && parts.laneStride && spreads(*parts.laneStride, group.first()))
      likelyStride = parts.laneStride;
  }

  /// For a full warp with distinct addresses.
  int expectedIdeal() const {
    return divideCeil(width, 4) * (rule == bankRetryLoop ? 3 : rule == bankCompareAndSwap ? 2 : 1);
  }

  void emit(Point &point, ArrayRef<Value *> values) const override {
    IRBuilder<> &ir = point.ir;
    if (!isSpread && !likelyStride)
      return evaluate(point, values[0]);
    Value *isUsual =
        isSpread ? point.call(Hook::HasWholeRows, {})
                 : point.call(Hook::StepsOverBanks, {ir.CreateTrunc(values[0], ir.getInt32Ty()),
                                                     ir.getInt32(*likelyStride)});
    if (ideal)
      isUsual = ir.CreateAnd(isUsual, ir.CreateIsNull(ir.CreateNot(point.lanes)));
    point.when(ir.CreateNot(isUsual), [&](Point &at) { evaluate(at, values[0]); });
  }

  void evaluate(Point &point, Value *address) const {
    IRBuilder<> &ir = point.ir;
    Value *packed =
        point.call(Hook::Wavefronts, {point.lanes, ir.CreateTrunc(address, ir.getInt32Ty()),
                                      ir.getInt32(width), ir.getInt32(rule), ir.getInt32(spanBits),
                                      point.expectation(isScattered || likelyStride)});
    point.charge(conflicts, ir.CreateAnd(packed, 0xffff));
    if (ideal)
      point.charge(*ideal, ir.CreateSub(ir.CreateShl(ir.CreateLShr(packed, 16), 5),
                                        ir.CreateMul(point.size(point.lanes),
                                                     ir.getInt32(expectedIdeal()))));
  }

  SmallVector<Counter> busyCounters() const override {
    SmallVector<Counter> busy;
    if (isScattered)
      busy.push_back(conflicts);
    if (ideal && !isSpread && !likelyStride)
      busy.push_back(*ideal);
    return busy;
  }

  unsigned width;
  uint32_t rule;
  unsigned spanBits = 32;
  bool isSpread, isScattered;
  std::optional<int32_t> likelyStride;
  Counter conflicts;
  /// Only for wide accesses: the ideal of a narrow one is the same for any lanes.
  std::optional<Counter> ideal;
};

} // namespace

void planWavefronts(const AccessGroup &group, Planning &planning) {
  Ledger &ledger = planning.plan.ledger;
  const Runs runs = planning.executions.of(group.first());
  const bool isWide = group.first().width > 4;
  Ledger::Shares conflictShares, idealShares;
  for (const AccessGroup::Member &member : group.members) {
    ++conflictShares[{member.access->place, Metric::SharedWavefronts}];
    ++idealShares[{member.access->place, Metric::SharedWavefronts, isWide}];
    ++idealShares[{member.access->place, Metric::SharedIdealWavefronts, isWide}];
  }
  int ideal = 1;
  if (isWide || !group.isSingle) {
    auto &gauge = planning.plan.add<WavefrontGauge>(group, planning.structure);
    gauge.spanBits = spanBits(group.members.front().expression, planning.structure.evolution);
    gauge.conflicts = ledger.counterFor(conflictShares);
    if (isWide)
      gauge.ideal = ledger.counterFor(idealShares);
    ideal = gauge.expectedIdeal();
  }
  for (const auto &[entry, count] : idealShares)
    ledger.report(entry, isWide ? runs.threads : runs.warps, count * ideal);
}

} // namespace gpuinst
