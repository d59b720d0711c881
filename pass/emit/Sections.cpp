// A replay of a loop with a strided access looks like this:
//
//   first = 0;
//   do {                                    // once for each length of loop among the lanes
//     last = least(lastTrip);
//     for (phase < min(period, trips))      // once for each place that the access has in a sector
//       gauge(start + (first + phase) * step, weight: the trips in that phase);
//     first = last + 1;
//   } while (lastTrip > last);
//
// Most often all lanes have the same trips and the step is whole sectors, so the gauge runs once.
#include "pass/emit/Sections.h"

#include "pass/emit/DoWhile.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace gpuinst {
namespace {

constexpr unsigned logLongestPeriod = 7;

class SectionEmitter {
public:
  explicit SectionEmitter(IRBuilder<> &ir) : ir(ir) {}

  void emit(const ReadySection &section, Point &point) {
    MapVector<Value *, SmallVector<const ReadySection::Item *>> byGuard;
    for (const ReadySection::Item &item : section.items)
      byGuard[item.gauge->guard].push_back(&item);
    for (const auto &[guard, items] : byGuard)
      under(guard, point, [&](Point &at) {
        for (const ReadySection::Item *item : items)
          at.run(*item->gauge,
                 map_to_vector(item->inputs, [&](const auto &i) { return value(i); }));
      });
    point.commit();
    for (const ReadySection::Loop &loop : section.loops)
      emitSegments(loop, point);
  }

private:
  /// The trips that some of the lanes make together.
  struct Segment {
    Value *last;
    Value *runs = nullptr; ///< Whether this lane is among them. Null if all are.
    Value *stage = nullptr;
  };

  static void under(Value *guard, Point &point, function_ref<void(Point &)> body) {
    if (guard)
      point.among(guard, body);
    else
      body(point);
  }

  /// Only the place within a period matters, so 32 bits are enough for the trips and steps.
  Value *value(const ReadySection::Input &input) {
    Value *offset = nullptr;
    for (const auto &[loop, step] : input.steps) {
      Value *term = ir.CreateMul(trips.at(loop), step);
      offset = offset ? ir.CreateAdd(offset, term) : term;
    }
    return !offset ? input.start
                   : ir.CreateAdd(input.start, ir.CreateZExt(ir.CreateAnd(offset, input.period - 1),
                                                             ir.getInt64Ty()));
  }

  /// The loop's steps or-ed together, each scaled to the longest period. Null if it has none.
  Value *stepBits(const ReadySection::Loop &within, const Loop *loop, Value *bits = nullptr) {
    for (const ReadySection &section : within.sections) {
      for (const ReadySection::Item &item : section.items)
        for (const ReadySection::Input &input : item.inputs)
          for (const auto &[owner, step] : input.steps)
            if (owner == loop)
              bits = ir.CreateOr(ir.CreateShl(step, logLongestPeriod - Log2_32(input.period)),
                                 bits ? bits : ir.getInt32(1 << logLongestPeriod));
      for (const ReadySection::Loop &inner : section.loops)
        bits = stepBits(inner, loop, bits);
    }
    return bits;
  }

  void emitSegments(const ReadySection::Loop &loop, Point &point) {
    Type *type = loop.lastTrip->getType();
    if (loop.isUniform) {
      Point all = point.with(point.lanes);
      return emitPhases(loop, all, ConstantInt::get(type, 0), loop.lastTrip);
    }
    const bool isCascade = loop.cascade != Cascade::None;
    Value *isEven = isCascade
                        ? ir.CreateICmpEQ(least(point, loop.lastTrip), most(point, loop.lastTrip))
                        : nullptr;
    DoWhile segments(point);
    Value *zero = ConstantInt::get(type, 0);
    PHINode *first = segments.variable(zero), *staying = segments.variable(point.lanes);
    PHINode *lastStage = segments.variable(zero);
    // The same lanes, but in a form that ptxas knows to be equal in all of them. Otherwise it tests
    // that before every vote.
    point.call(Hook::Rejoin, {staying});
    Point remaining = point.with(point.call(Hook::ActiveLanes, {}));
    const Segment segment = isCascade ? nextInCascade(loop, remaining, first, isEven)
                                      : Segment{least(remaining, loop.lastTrip)};
    Value *goesOn = ir.CreateICmpNE(loop.lastTrip, segment.last);
    Value *next = ir.CreateAdd(segment.last, ConstantInt::get(type, 1));
    if (segment.runs) {
      goesOn = ir.CreateOr(goesOn, ir.CreateNot(segment.runs));
      next = ir.CreateSelect(segment.runs, next, first);
      remaining.sharesRequests =
          ir.CreateAnd(ir.CreateICmpEQ(segment.stage, lastStage),
                       ir.CreateICmpULT(segment.stage, ConstantInt::get(type, cascadeFactor)));
    }
    Value *nextLanes = remaining.call(Hook::Vote, {remaining.lanes, goesOn});
    Value *isParting =
        ir.CreateAnd(ir.CreateIsNotNull(nextLanes), ir.CreateICmpNE(nextLanes, remaining.lanes));
    under(segment.runs, remaining, [&](Point &running) {
      running.isParting = isParting;
      emitPhases(loop, running, first, ir.CreateSub(segment.last, first));
    });
    segments.repeatWhile(
        goesOn,
        {{first, next}, {staying, nextLanes}, {lastStage, segment.stage ? segment.stage : zero}});
    point.call(Hook::Rejoin, {point.lanes});
  }

  Value *least(Point &point, Value *value) {
    Type *wide = ir.getInt64Ty();
    return ir.CreateTrunc(point.call(Hook::Least, {point.lanes, ir.CreateZExt(value, wide),
                                                   ir.getInt1(value->getType() == wide)}),
                          value->getType());
  }

  Value *most(Point &point, Value *value) {
    return ir.CreateNot(least(point, ir.CreateNot(value)));
  }

  /// A cascade runs its widest stage first. In the others, lanes can be on different trips. The
  /// gauges allow only one, so each trip's lanes are a segment, and the segments share requests.
  /// Where the lanes `areEven` in their trips, the order does not matter.
  Segment nextInCascade(const ReadySection::Loop &loop, Point &point, Value *first,
                        Value *areEven) {
    Value *lastTrip = loop.lastTrip;
    static_assert(cascadeFactor == 4);
    auto number = [&](int64_t value) { return ConstantInt::getSigned(first->getType(), value); };
    auto leastIf = [&](Value *condition, Value *value) {
      return least(point, ir.CreateSelect(condition, value, number(-1)));
    };
    Value *isPeeled =
        ir.CreateAnd(ir.CreateIsNull(first), ir.getInt1(loop.cascade == Cascade::Peeled));
    const auto segment = point.choose(
        areEven, [&] { return SmallVector<Value *>{lastTrip, ir.getTrue(), number(4)}; },
        [&] {
          Value *left = ir.CreateAdd(ir.CreateSub(lastTrip, first), number(1));
          Value *isWide = ir.CreateOr(ir.CreateICmpUGE(left, number(4)), isPeeled);
          Value *own = ir.CreateSelect(isWide, number(4),
                                       ir.CreateBinaryIntrinsic(Intrinsic::umin, left, number(2)));
          Value *stage = most(point, own), *isInStage = ir.CreateICmpEQ(own, stage);
          Value *end =
              ir.CreateAdd(first, ir.CreateSelect(isWide, ir.CreateAnd(left, number(-4)), own));
          Value *soonest = leastIf(isInStage, ir.CreateSelect(isPeeled, number(1), end));
          Value *runs = ir.CreateAnd(isInStage, ir.CreateOr(isWide, ir.CreateICmpEQ(end, soonest)));
          return SmallVector<Value *>{ir.CreateSub(soonest, number(1)), runs, stage};
        });
    return {segment[0], segment[1], segment[2]};
  }

  /// Replays the trips from `first` to `first + further`, which the point's lanes all make.
  void emitPhases(const ReadySection::Loop &loop, Point &point, Value *first, Value *further) {
    Type *type = further->getType();
    auto emitBody = [&](Value *trip, Value *laterRepeats) {
      trips[loop.loop] = trip;
      point.repeats.push_back(laterRepeats);
      for (const ReadySection &section : loop.sections) {
        under(section.guard, point, [&](Point &at) { emit(section, at); });
        // ptxas does not rejoin lanes after a loop of atomics.
        if (section.guard && !section.loops.empty())
          point.call(Hook::Rejoin, {point.lanes});
      }
    };
    first = ir.CreateTrunc(first, ir.getInt32Ty());
    Value *bits = stepBits(loop, loop.loop);
    if (!bits)
      return emitBody(first, further);

    Value *zeros = ir.CreateBinaryIntrinsic(Intrinsic::cttz, bits, ir.getTrue());
    Value *logPeriod = ir.CreateZExt(ir.CreateSub(ir.getInt32(logLongestPeriod), zeros), type);
    DoWhile phases(point);
    PHINode *phase = phases.variable(ir.getInt32(0));
    if (point.isParting)
      point.isParting = ir.CreateAnd(point.isParting, ir.CreateIsNull(phase));
    Value *left = ir.CreateSub(further, ir.CreateZExt(phase, type));
    emitBody(ir.CreateAdd(first, phase), ir.CreateLShr(left, logPeriod));
    Value *next = ir.CreateAdd(phase, ir.getInt32(1));
    phases.repeatWhile(ir.CreateAnd(ir.CreateIsNotNull(left),
                                    ir.CreateIsNull(ir.CreateLShr(
                                        next, ir.CreateTrunc(logPeriod, ir.getInt32Ty())))),
                       {{phase, next}});
  }

  IRBuilder<> &ir;
  /// The trip that each replay in progress is at.
  DenseMap<const Loop *, Value *> trips;
};

} // namespace

void emitSection(const ReadySection &section, Point &point) {
  SectionEmitter(point.ir).emit(section, point);
}

} // namespace gpuinst
