// The code that sends an event of policy `trace`. A run whose 32-bit indices might wrap around is
// sent like this, which nearly always takes one pass:
//
//   trip = 0;
//   do {
//     isSafe = no index of any lane wraps from here to the last trip;
//     send(addresses at trip, further trips: isSafe ? lastTrip - trip : 0);
//   } while (!isSafe && ++trip <= lastTrip);
#include "pass/Device.h"
#include "pass/emit/DoWhile.h"
#include "pass/policies/Trace.h"

using namespace llvm;

namespace gpuinst {
namespace {

class EventEmitter {
public:
  EventEmitter(const TracedEvent &event, Value *gate, IRBuilder<> &ir)
      : event(event), gate(gate), ir(ir) {}

  void emit(Point &point) {
    if (all_of(event.values, [](const TracedValue &v) { return v.address.indices.empty(); }))
      return send(point, nullptr, event.lastTrip);
    DoWhile passes(point);
    PHINode *trip = passes.variable(ir.getInt64(0));
    Value *isInLoop = ir.CreateICmpULE(trip, event.lastTrip);
    Value *further = ir.CreateSub(event.lastTrip, trip);
    auto anyLane = [&](Value *choice) {
      return ir.CreateIsNotNull(point.call(Hook::Vote, {point.lanes, choice}));
    };
    Value *mayWrap = anyLane(ir.CreateAnd(isInLoop, wraps(trip, further)));
    further = ir.CreateSelect(mayWrap, ir.getInt64(0), further);
    if (event.tripSpread == spreadNone) {
      send(point, trip, further);
    } else {
      point.among(isInLoop, [&](Point &inLoop) { send(inLoop, trip, further); });
      point.call(Hook::Rejoin, {point.lanes});
    }
    // A lane on its last trip cannot wrap, so some lane has another.
    passes.repeatWhile(mayWrap, {{trip, ir.CreateAdd(trip, ir.getInt64(1))}});
  }

private:
  Value *widen(const TracedAddress::Index &index, Value *narrow) {
    return ir.CreateIntCast(narrow, ir.getInt64Ty(), index.isSigned);
  }

  Value *indexAt(const TracedAddress::Index &index, Value *trip) {
    Value *moved = ir.CreateMul(ir.CreateTrunc(trip, index.step->getType()), index.step);
    return widen(index, ir.CreateAdd(index.start, moved));
  }

  Value *wraps(Value *trip, Value *further) {
    // Past this, the products below could overflow.
    Value *result = ir.CreateICmpUGT(further, ir.getInt64(INT32_MAX));
    for (const TracedValue &value : event.values)
      for (const TracedAddress::Index &index : value.address.indices) {
        Value *last =
            ir.CreateAdd(indexAt(index, trip),
                         ir.CreateMul(further, ir.CreateSExt(index.step, ir.getInt64Ty())));
        Value *kept = widen(index, ir.CreateTrunc(last, index.step->getType()));
        result = ir.CreateOr(result, ir.CreateICmpNE(last, kept));
      }
    return result;
  }

  Value *addressAt(const TracedAddress &address, Value *trip) {
    Value *sum = address.start;
    if (trip && address.step)
      sum = ir.CreateAdd(sum, ir.CreateMul(trip, address.step));
    for (const TracedAddress::Index &index : address.indices)
      sum = ir.CreateAdd(sum, ir.CreateMul(index.scale, indexAt(index, trip)));
    return sum;
  }

  /// `further` is null outside a run, and `trip` also where it is sure to be the first.
  void send(Point &point, Value *trip, Value *further) {
    struct Coded {
      Value *number, *coding, *offset;
    };
    SmallVector<Coded> coded;
    Value *lanes = point.lanes, *words = ir.getInt32(0);
    auto code = [&](Value *number, uint32_t spread) {
      Value *coding = point.call(Hook::ChooseCoding, {lanes, number, ir.getInt32(spread)});
      coded.push_back({number, coding, words});
      words = ir.CreateAdd(words, point.call(Hook::CodedWords, {lanes, coding}));
    };
    if (further)
      code(further, event.tripSpread);
    SmallVector<Value *> addresses;
    for (const TracedValue &value : event.values) {
      Value *address = addresses.emplace_back(addressAt(value.address, trip));
      code(value.from ? ir.CreateSub(address, addresses[*value.from]) : address, value.spread);
    }

    Value *position = point.call(Hook::OpenAccesses, {lanes, ir.getInt32(event.type), words, gate});
    auto write = [&] {
      for (const auto &[number, coding, offset] : coded)
        point.call(Hook::PutValue, {lanes, ir.CreateAdd(position, offset), number, coding});
      return SmallVector<Value *>();
    };
    point.choose(ir.CreateICmpNE(position, ir.getInt32(noEvent)), write, [&] {
      drop(point, further);
      return SmallVector<Value *>();
    });
  }

  void drop(Point &point, Value *further) {
    Value *times = ir.getInt64(1);
    if (further && event.tripSpread != spreadNone)
      further =
          ir.CreateNot(point.call(Hook::Least, {point.lanes, ir.CreateNot(further), ir.getTrue()}));
    if (further)
      times = ir.CreateAdd(further, times);
    point.chargeLane(event.dropped, ir.CreateSelect(point.call(Hook::Leads, {point.lanes}), times,
                                                    ir.getInt64(0)));
    point.commit();
  }

  const TracedEvent &event;
  Value *gate;
  IRBuilder<> &ir;
};

} // namespace

void emitEvent(const TracedEvent &event, Value *gate, const CounterHome &home) {
  IRBuilder<> ir(event.position);
  Point point(ir, home, nullptr);
  point.lanes = point.call(Hook::ActiveLanes, {});
  Value *isTraced = ir.CreateICmpNE(gate, ir.getInt32(gateShut));
  point.among(event.guard ? ir.CreateAnd(isTraced, event.guard) : isTraced,
              [&](Point &traced) { EventEmitter(event, gate, ir).emit(traced); });
  // ptxas does not rejoin lanes after a loop that may wait.
  point.call(Hook::Rejoin, {point.lanes});
}

} // namespace gpuinst
