#include "pass/emit/Point.h"

#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gpuinst {

void Point::run(const Gauge &gauge, ArrayRef<Value *> values) {
  if (!home.outliner ||
      any_of(gauge.busyCounters(), [&](Counter c) { return home.accumulators.contains(c); }))
    return gauge.emit(*this, values);
  home.outliner->call(ir, [&] {
    const CounterHome inMemory{home.hooks, home.row};
    Point called(ir, inMemory, lanes);
    called.repeats = repeats;
    called.isParting = isParting;
    called.sharesRequests = sharesRequests;
    called.isRare = isRare;
    gauge.emit(called, values);
    called.commit();
    // Otherwise the lane that adds to the counters may return on its own.
    call(Hook::Rejoin, {lanes});
  });
}

void Point::charge(Counter counter, Value *amount) {
  amount = ir.CreateZExt(amount, ir.getInt32Ty());
  const auto known = find_if(warpCharges, [&](const Charge &c) { return c.counter == counter; });
  if (known != warpCharges.end())
    known->amount = ir.CreateAdd(known->amount, amount);
  else
    warpCharges.push_back({counter, amount, nullptr, repeats.size()});
}

void Point::chargeParting(Counter counter) {
  warpCharges.push_back(
      {counter, ir.CreateZExt(isParting, ir.getInt32Ty()), nullptr, repeats.size() - 1});
}

void Point::chargeLane(Counter counter, Value *amount, Value *index) {
  laneCharges.push_back({counter, amount, index, repeats.size()});
}

Point Point::with(Value *someLanes) const {
  Point inner(ir, home, someLanes);
  inner.repeats = repeats;
  inner.sharesRequests = sharesRequests;
  inner.isRare = isRare;
  return inner;
}

void Point::moveTo(BasicBlock::iterator position) {
  const DebugLoc location = ir.getCurrentDebugLocation();
  ir.SetInsertPoint(position->getParent(), position);
  ir.SetCurrentDebugLocation(location);
}

void Point::when(Value *condition, function_ref<void(Point &)> body) {
  emitIf(ir, condition, [&] {
    Point inner = with(lanes);
    body(inner);
    inner.commit();
  });
}

void Point::among(Value *guard, function_ref<void(Point &)> body) {
  emitIf(ir, guard, [&] {
    Point inner = with(call(Hook::ActiveLanes, {}));
    body(inner);
    inner.commit();
  });
  rejoinIfUnoptimised();
}

SmallVector<Value *> Point::choose(Value *condition, Values whenTrue, Values whenFalse) {
  const BasicBlock::iterator rest = ir.GetInsertPoint();
  Instruction *ends[2];
  SplitBlockAndInsertIfThenElse(condition, rest, &ends[0], &ends[1]);
  moveTo(ends[0]->getIterator());
  SmallVector<Value *> values = whenTrue();
  moveTo(ends[1]->getIterator());
  const SmallVector<Value *> others = whenFalse();
  moveTo(rest);
  for (auto [value, other] : zip(values, others)) {
    PHINode *either = ir.CreatePHI(value->getType(), 2);
    either->addIncoming(value, ends[0]->getParent());
    either->addIncoming(other, ends[1]->getParent());
    value = either;
  }
  return values;
}

void Point::rejoinIfUnoptimised() {
  if (lanes && ir.GetInsertBlock()->getParent()->hasOptNone())
    call(Hook::Rejoin, {lanes});
}

Value *Point::weighted(const Charge &charge) {
  Value *amount = ir.CreateSExt(charge.amount, ir.getInt64Ty());
  for (Value *further : ArrayRef(repeats).take_front(charge.replays))
    amount = ir.CreateAdd(ir.CreateMul(amount, ir.CreateZExt(further, ir.getInt64Ty())), amount);
  return amount;
}

void Point::settle(ArrayRef<Charge> charges, Value *isCharged) {
  SmallVector<Charge> summed, direct;
  for (const Charge &charge : charges)
    (home.accumulators.contains(charge.counter) ? summed : direct).push_back(charge);
  auto accumulate = [&] {
    for (const Charge &charge : summed) {
      const unsigned sum = home.accumulators.at(charge.counter);
      home.sums->write(ir, sum, ir.CreateAdd(home.sums->read(ir, sum), weighted(charge)));
    }
  };
  // ptxas turns the branch into predicates, which is shorter than a select for each amount.
  if (isCharged && !summed.empty())
    emitIf(ir, isCharged, accumulate);
  else
    accumulate();
  if (direct.empty())
    return;
  Value *anyAmount = direct.front().amount;
  for (const Charge &charge : drop_begin(direct))
    anyAmount = ir.CreateOr(anyAmount, charge.amount);
  Value *hasAmount = ir.CreateIsNotNull(anyAmount);
  emitIf(ir, isCharged ? ir.CreateAnd(isCharged, hasAmount) : hasAmount, [&] {
    // Cast once here, the counters are constant offsets from one global address.
    Value *shard =
        ir.CreateAddrSpaceCast(call(Hook::Shard, {}), ir.getPtrTy(NVPTXAS::ADDRESS_SPACE_GLOBAL));
    Value *row = ir.CreateGEP(ir.getInt64Ty(), shard, home.row);
    for (const Charge &charge : direct) {
      Value *first = charge.index ? ir.CreateGEP(ir.getInt64Ty(), row, charge.index) : row;
      auto add = [&] {
        Value *counter = ir.CreateConstGEP1_32(ir.getInt64Ty(), first, charge.counter.index);
        call(Hook::Add, {ir.CreateAddrSpaceCast(counter, ir.getPtrTy()), weighted(charge)});
      };
      if (direct.size() == 1 || isa<Constant>(charge.amount))
        add();
      else
        emitIf(ir, ir.CreateIsNotNull(charge.amount), add);
    }
  });
  rejoinIfUnoptimised();
}

void Point::commit() {
  if (!warpCharges.empty())
    settle(std::exchange(warpCharges, {}), call(Hook::Leads, {lanes}));
  settle(std::exchange(laneCharges, {}), nullptr);
}

} // namespace gpuinst
