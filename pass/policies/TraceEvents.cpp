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
  struct Coded {
    Value *number;
    uint32_t spread;
    Value *coding = nullptr;
  };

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
    SmallVector<Coded> values;
    if (further)
      values.push_back({further, event.tripSpread});
    SmallVector<Value *> addresses;
    for (const TracedValue &value : event.values) {
      Value *address = addresses.emplace_back(addressAt(value.address, trip));
      values.push_back(
          {value.from ? ir.CreateSub(address, addresses[*value.from]) : address, value.spread});
    }
    Value *words = chooseCodings(point, values);
    Value *position =
        point.call(Hook::OpenAccesses, {point.lanes, ir.getInt32(event.type), words, gate});
    auto writeWords = [&] {
      point.when(point.call(Hook::IsHighest, {point.lanes}), [&](Point &highest) {
        for (const auto &[index, value] : enumerate(values))
          highest.call(Hook::PutWord, {position, ir.getInt32(index), value.number, value.coding,
                                       ir.getInt32(value.spread)});
      });
    };
    auto writeValues = [&] {
      Value *next = position;
      for (const auto &[number, spread, coding] : values)
        next = point.call(Hook::PutValue, {point.lanes, next, number, coding, ir.getInt32(spread)});
    };
    either(
        point, ir.CreateICmpEQ(position, ir.getInt32(noEvent)), [&] { drop(point, further); },
        [&] {
          either(point, ir.CreateICmpEQ(words, ir.getInt32(values.size())), writeWords,
                 writeValues);
        });
  }

  /// Returns the values' words.
  Value *chooseCodings(Point &point, MutableArrayRef<Coded> values) {
    // Those that are likely to be uniform share a coding, and so a register.
    Value *shared = ir.getInt32(uniformForm), *words = ir.getInt32(0);
    for (auto &[number, spread, coding] : values) {
      coding = point.call(Hook::ChooseCoding, {point.lanes, number, ir.getInt32(spread)});
      if (spread == spreadUnlikely)
        shared = ir.CreateOr(coding, shared);
    }
    for (auto &[number, spread, coding] : values) {
      coding = spread == spreadUnlikely ? shared : coding;
      words = ir.CreateAdd(words, point.call(Hook::CodedWords, {point.lanes, coding}));
    }
    return words;
  }

  static void either(Point &point, Value *condition, function_ref<void()> whenTrue,
                     function_ref<void()> whenFalse) {
    point.choose(
        condition, [&] { return whenTrue(), SmallVector<Value *>(); },
        [&] { return whenFalse(), SmallVector<Value *>(); });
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
