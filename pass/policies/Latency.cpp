// Policy `latency`. Each run of a function and each trip of a loop has a ticket, the same in all of
// a warp's lanes. When a ticket is drawn, the warp rehearses that trip's loads one at a time, and
// records how long the trip before took, which no rehearsal disturbed.
#include "pass/Device.h"
#include "pass/emit/Variables.h"
#include "pass/policies/Policies.h"
#include "pass/prefetch/Prediction.h"
#include "pass/prefetch/Rehearsal.h"
#include "pass/prefetch/Streams.h"
#include "pass/sites/Operations.h"

#include <gpuinst/Buckets.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// Of one load in one loop. ptxas's time grows with the square of a function's rehearsals.
constexpr unsigned mostRehearsedCopies = 32;

/// The function, or a loop in it.
struct Level {
  unsigned outer = 0;
  Instruction *entry = nullptr, *top = nullptr, *backEdge = nullptr;
  unsigned iterations = 1;
  std::optional<Counter> tripCounters;
};

struct Sample {
  Rehearsal rehearsal;
  Counter counters;
  std::optional<Lookahead> lookahead;
};

/// What happens at one position when its level's ticket is drawn.
struct Stop {
  unsigned level = 0;
  std::vector<Sample> samples;
};

struct Sampling {
  Function *function;
  uint32_t limit;
  std::vector<Level> levels; ///< Each comes after the one around it.
  MapVector<Instruction *, Stop> stops;

  static unsigned ticket(unsigned level) { return 2 * level; }
  static unsigned tripStart(unsigned level) { return 2 * level + 1; }

  void operator()(const CounterHome &home) const {
    Variables variables(*function);
    IRBuilder<> ir(levels.front().entry);
    Value *drawn = home.hooks.call(ir, Hook::LaunchLimit, {ir.getInt32(limit)});
    for (const auto [index, level] : enumerate(levels))
      emitTickets(index, level, variables, home.hooks);
    for (const auto &[position, stop] : stops)
      emitStop(*position, stop, drawn, variables, home);
  }

  void emitTickets(unsigned index, const Level &level, Variables &variables, Hooks &hooks) const {
    IRBuilder<> ir(level.entry);
    if (index == 0)
      return variables.write(ir, ticket(0),
                             hooks.call(ir, Hook::FirstTicket, {ir.getInt1(isKernel(*function))}));
    variables.write(ir, ticket(index),
                    hooks.call(ir, Hook::LoopTicket, {variables.read(ir, ticket(level.outer))}));
    variables.write(ir, tripStart(index), ir.getInt32(0));
    ir.SetInsertPoint(level.backEdge);
    variables.add(ir, ticket(index), 1);
  }

  void emitStop(Instruction &position, const Stop &stop, Value *drawn, Variables &variables,
                const CounterHome &home) const {
    const Level &level = levels[stop.level];
    IRBuilder<> ir(&position);
    Value *start = nullptr, *end = nullptr;
    if (&position == level.top && level.tripCounters) {
      start = variables.read(ir, tripStart(stop.level));
      variables.write(ir, tripStart(stop.level), end = home.hooks.call(ir, Hook::TripClock, {}));
    }
    Value *isDrawn =
        home.hooks.call(ir, Hook::IsDrawn, {variables.read(ir, ticket(stop.level)), drawn});
    emitIf(ir, isDrawn, [&] {
      Substitutes values;
      for (const Sample &sample : stop.samples) {
        sample.rehearsal.recompute(ir, values);
        auto emit = [&] { emitSample(ir, sample, level, values, home); };
        Value *guard = sample.rehearsal.load.guard;
        guard ? emitAmong(ir, home.hooks, values(guard), emit) : emit();
      }
      if (start)
        home.hooks.call(
            ir, Hook::RecordTrip,
            {home.index(ir, *level.tripCounters), start, end, ir.getInt32(level.iterations)});
    });
  }

  static void emitSample(IRBuilder<> &ir, const Sample &sample, const Level &level,
                         const Substitutes &values, const CounterHome &home) {
    const Access &load = sample.rehearsal.load;
    const auto [address, start, cycles, baseline] = sample.rehearsal.time(ir, home.hooks, values);
    const auto [step, hasStep] = sample.lookahead
                                     ? sample.lookahead->stride(ir, load, level.iterations, values)
                                     : std::pair<Value *, Value *>(ir.getInt64(0), ir.getFalse());
    home.hooks.call(ir, Hook::RecordLoad,
                    {home.index(ir, sample.counters), address, cycles, baseline, step, hasStep});
  }
};

class Planner {
public:
  explicit Planner(Planning &planning) : planning(planning) {}

  void run() {
    if (streams.loads.empty())
      return;
    sampling.levels.push_back({.entry = startOf(function)});
    for (const Stream &load : streams.loads)
      plan(load);
    // A rehearsal may need the value of an earlier load, which has to be timed first.
    for (Stop &stop : make_second_range(sampling.stops))
      sort(stop.samples, [](const Sample &a, const Sample &b) {
        return a.rehearsal.load.at->comesBefore(b.rehearsal.load.at);
      });
    planning.plan.insertions.emplace_back(std::move(sampling));
  }

private:
  void plan(const Stream &load) {
    Place place = load.place;
    if (!load.mainLoops.empty())
      place = planning.places.relate(
          place, planning.places.spot(load.mainLoops.front()->getStartLoc(), function));
    const Counter counters = ledger.newCounter(wordsOf<LoadCounters> + histogramBuckets);
    reportAll<LoadCounters>(ledger, place, Metric::LoadSamples, counters);
    ledger.report({place, Metric::LatencyHistogram},
                  {false, counters.index + wordsOf<LoadCounters>});

    SmallDenseMap<const Loop *, unsigned> rehearsed;
    for (const Stream::Copy &copy : load.copies) {
      const Quantity requests = planning.executions.of(copy).warps;
      ledger.report({place, Metric::LoadRequests}, requests);
      if (++rehearsed[copy.loop] > mostRehearsedCopies)
        continue;
      Sample sample{Rehearsal(copy, planning.analyses.getResult<AAManager>(function)), counters};
      if (load.isMain(copy)) {
        const Prediction prediction =
            predict(copy, *copy.loop, planning.structure,
                    planning.analyses.getResult<DominatorTreeAnalysis>(function));
        if (prediction.address)
          ledger.report(
              {place, prediction.isStrided() ? Metric::StridedRequests : Metric::IndirectRequests},
              requests);
        if (prediction.isStrided())
          sample.lookahead.emplace(*prediction.address).prepare(planning.structure.evolution);
      }
      stopAt(*sample.rehearsal.position, copy.loop).samples.push_back(std::move(sample));
    }
    for (const Loop *loop : load.mainLoops)
      planLoop(*loop, place);
  }

  void planLoop(const Loop &loop, Place load) {
    Level &level = sampling.levels[levelOf(&loop)];
    if (!level.tripCounters)
      level.tripCounters = ledger.newCounter(wordsOf<TripCounters>);
    stopAt(*level.top, &loop);
    reportAll<TripCounters>(ledger, load, Metric::TimedIterations, *level.tripCounters);

    Executions &executions = planning.executions;
    const Quantity trips = executions.of(*loop.getHeader()).warps;
    ledger.report({load, Metric::WarpEntries}, executions.of(*loop.getLoopPreheader()).warps);
    ledger.report({load, Metric::WarpBackEdges}, trips);
    ledger.report({load, Metric::WarpIterations}, trips, level.iterations);
    for (BasicBlock *block : loop.blocks())
      ledger.report({load, Metric::LoopInstructions}, executions.of(*block).warps,
                    count_if(*block, isWork));
    for (const Access &access : planning.sites.accesses)
      if (access.space == Space::Global && access.direction != Direction::Load &&
          loop.contains(access.at))
        ledger.report({load, Metric::LoopStoreBytes}, executions.of(access).threads, access.width);
  }

  Stop &stopAt(Instruction &position, const Loop *loop) {
    Stop &stop = sampling.stops[&position];
    stop.level = levelOf(loop);
    return stop;
  }

  unsigned levelOf(const Loop *loop) {
    if (!loop)
      return 0;
    if (const unsigned known = levels.lookup(loop))
      return known;
    sampling.levels.push_back({.outer = levelOf(streams.loopOf(*loop->getLoopPreheader())),
                               .entry = loop->getLoopPreheader()->getTerminator(),
                               .top = &*loop->getHeader()->getFirstInsertionPt(),
                               .backEdge = loop->getLoopLatch()->getTerminator(),
                               .iterations = streams.iterationsOf(*loop)});
    return levels[loop] = sampling.levels.size() - 1;
  }

  Planning &planning;
  Function &function = planning.structure.function;
  Ledger &ledger = planning.plan.ledger;
  const Streams streams{planning.sites, planning.analyses.getResult<LoopAnalysis>(function),
                        planning.places};
  Sampling sampling{&function, UINT32_MAX / planning.settings.samplePeriod};
  DenseMap<const Loop *, unsigned> levels;
};

} // namespace

void planLatency(Planning &planning) { Planner(planning).run(); }

} // namespace gpuinst
