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
  struct Fork {
    Value *isTaken = nullptr, *trip = nullptr;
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
    const Fork fork = loop.isCascade ? forkOf(loop, point) : Fork();
    DoWhile segments(point);
    PHINode *first = segments.variable(ConstantInt::get(type, 0));
    PHINode *staying = segments.variable(point.lanes);
    // The same lanes, but in a form that ptxas knows to be equal in all of them. Otherwise it tests
    // that before every vote.
    point.call(Hook::Rejoin, {staying});
    Point remaining = point.with(point.call(Hook::ActiveLanes, {}));
    Value *one = ConstantInt::get(type, 1), *last = least(remaining, loop.lastTrip);
    Value *runs = nullptr;
    if (fork.isTaken) {
      Value *isBefore = ir.CreateAnd(fork.isTaken, ir.CreateICmpULT(first, fork.trip));
      last = ir.CreateSelect(isBefore, ir.CreateSub(fork.trip, one), last);
      // From there, the lanes with the longer loop wait until the others are done.
      runs =
          ir.CreateOr({ir.CreateNot(fork.isTaken), isBefore, ir.CreateICmpEQ(loop.lastTrip, last)});
    }
    Value *goesOn = ir.CreateICmpNE(loop.lastTrip, last);
    Value *nextLanes = remaining.call(Hook::Vote, {remaining.lanes, goesOn});
    Value *isParting =
        ir.CreateAnd(ir.CreateIsNotNull(nextLanes), ir.CreateICmpNE(nextLanes, remaining.lanes));
    under(runs, remaining, [&](Point &running) {
      running.isParting = isParting;
      emitPhases(loop, running, first, ir.CreateSub(last, first));
    });
    Value *next = ir.CreateAdd(last, one);
    segments.repeatWhile(
        goesOn, {{first, runs ? ir.CreateSelect(runs, next, first) : next}, {staying, nextLanes}});
    point.call(Hook::Rejoin, {point.lanes});
  }

  Value *least(Point &point, Value *value) {
    Type *wide = ir.getInt64Ty();
    return ir.CreateTrunc(point.call(Hook::Least, {point.lanes, ir.CreateZExt(value, wide),
                                                   ir.getInt1(value->getType() == wide)}),
                          value->getType());
  }

  /// Where some lanes make one trip more than the others, as when a warp strides over a row: the
  /// trip from which a cascade runs them apart.
  Fork forkOf(const ReadySection::Loop &loop, Point &point) {
    auto number = [&](uint64_t value) { return ConstantInt::get(loop.lastTrip->getType(), value); };
    Value *shorter = least(point, loop.lastTrip);
    Value *longer = ir.CreateNot(least(point, ir.CreateNot(loop.lastTrip)));
    // The carry from one count to the other tells which copies only the shorter lanes run.
    Value *trips = ir.CreateAdd(shorter, number(1));
    Value *apart = ir.CreateAnd(
        {trips, ir.CreateNot(ir.CreateAdd(trips, number(1))), number(cascadeFactor - 1)});
    return {ir.CreateAnd(ir.CreateICmpEQ(longer, trips), ir.CreateIsNotNull(apart)),
            ir.CreateSub(trips, apart)};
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
