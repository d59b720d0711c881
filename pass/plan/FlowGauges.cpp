#include "pass/plan/FlowGauges.h"

#include "pass/emit/Point.h"
#include "pass/plan/Likelihood.h"

using namespace llvm;

namespace gpuinst {

void RunGauge::emit(Point &point, ArrayRef<Value *>) const {
  IRBuilder<> &ir = point.ir;
  Value *count = point.sharesRequests
                     ? ir.CreateZExt(ir.CreateNot(point.sharesRequests), ir.getInt32Ty())
                     : ir.getInt32(1);
  point.charge(warps, count);
  point.charge(idleLanes, ir.CreateSub(ir.CreateShl(count, 5), point.size(point.lanes)));
  if (partings)
    point.chargeParting(*partings);
}

SmallVector<Counter> RunGauge::busyCounters() const {
  if (guard && guessGuard(*guard) == false)
    return {};
  return {warps, idleLanes};
}

BranchGauge::BranchGauge(BasicBlock &block, Value &condition, unsigned unlikelySide, bool isBusy)
    : Gauge(block), unlikelySide(unlikelySide), isBusy(isBusy) {
  operands.push_back({&condition});
}

void BranchGauge::emit(Point &point, ArrayRef<Value *> values) const {
  IRBuilder<> &ir = point.ir;
  point.among(unlikelySide == 0 ? values[0] : ir.CreateNot(values[0]), [&](Point &rare) {
    Value *isAll = ir.CreateICmpEQ(rare.lanes, point.lanes);
    if (all)
      rare.charge(*all, isAll);
    if (some)
      rare.charge(*some, ir.CreateNot(isAll));
    if (lanes)
      rare.charge(*lanes,
                  ir.CreateSub(rare.size(rare.lanes),
                               ir.CreateSelect(isAll, ir.getInt32(usualLanes), ir.getInt32(0))));
  });
}

SmallVector<Counter> BranchGauge::busyCounters() const {
  SmallVector<Counter> busy;
  for (const std::optional<Counter> &counter : {all, some, lanes})
    if (isBusy && counter)
      busy.push_back(*counter);
  return busy;
}

SwitchGauge::SwitchGauge(SwitchInst &cases, Counter divergent)
    : Gauge(*cases.getParent()), cases(cases), divergent(divergent) {
  operands.push_back({cases.getCondition()});
}

void SwitchGauge::emit(Point &point, ArrayRef<Value *> values) const {
  IRBuilder<> &ir = point.ir;
  SmallDenseMap<const BasicBlock *, unsigned> numbers{{cases.getDefaultDest(), 0}};
  Value *target = ir.getInt32(0);
  for (const auto &choice : cases.cases()) {
    const unsigned number =
        numbers.try_emplace(choice.getCaseSuccessor(), numbers.size()).first->second;
    target = ir.CreateSelect(ir.CreateICmpEQ(values[0], choice.getCaseValue()), ir.getInt32(number),
                             target);
  }
  point.charge(divergent, ir.CreateNot(point.call(Hook::Agree, {point.lanes, target})));
}

FlagGauge::FlagGauge(BasicBlock &block, const SCEV *flag, Counter raised)
    : Gauge(block), raised(raised) {
  operands.push_back({.expression = flag});
}

void FlagGauge::emit(Point &point, ArrayRef<Value *> values) const {
  IRBuilder<> &ir = point.ir;
  point.charge(raised, ir.CreateIsNotNull(
                           point.call(Hook::Vote, {point.lanes, ir.CreateIsNotNull(values[0])})));
}

} // namespace gpuinst
