// Policy `prefetch`. It samples cache lines and not warps, so that a line can be followed from its
// prefetch to its first load whichever lane, warp or block makes them. That load is rehearsed, and
// its latency says whether the line had arrived.
#include "pass/Device.h"
#include "pass/emit/Variables.h"
#include "pass/policies/Policies.h"
#include "pass/prefetch/Prediction.h"
#include "pass/prefetch/Rehearsal.h"
#include "pass/prefetch/Streams.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// Every load has to be checked, and ptxas's time grows with the square of the checks.
constexpr size_t mostCheckedLoads = 256;

/// Where a thread is in a loop of the source: a count that runs on through all the loop's entries.
/// It starts at a hash of the warp and the loop, so that only counts of the same two are close.
struct Moment {
  unsigned variable = 0; ///< 0 outside loops.
  unsigned offset = 0;
};

struct Watch {
  Access prefetch;
  Counter counters;
  Moment moment;
  unsigned iterationsPerTrip = 1;
  std::optional<Lookahead> lookahead;
};

struct Check {
  Rehearsal rehearsal;
  unsigned load;
  Moment inner, outer;
};

struct Grading {
  Instruction *entry;
  const Ledger *ledger;
  uint32_t limit;
  unsigned loops = 0;
  MapVector<Instruction *, Moment> backEdges; ///< With what each adds to its variable.
  std::vector<Watch> watches;
  MapVector<Instruction *, std::vector<Check>> checks;

  void operator()(const CounterHome &home) const {
    Variables variables(*entry->getFunction());
    IRBuilder<> ir(entry);
    Value *warp = home.hooks.call(ir, Hook::FirstTicket, {ir.getTrue()});
    for (unsigned variable = 1; variable <= loops; ++variable)
      variables.write(ir, variable,
                      home.hooks.call(ir, Hook::LoopTicket,
                                      {ir.CreateAdd(warp, ir.getInt32(variable * 0x2545f491))}));
    for (const auto &[backEdge, step] : backEdges) {
      ir.SetInsertPoint(backEdge);
      variables.add(ir, step.variable, step.offset);
    }
    for (const auto &[position, group] : checks)
      emitChecks(*position, group, variables, home);
    for (const Watch &watch : watches)
      emitWatch(watch, variables, home);
  }

  /// `outside` stands for no loop.
  static Value *read(IRBuilder<> &ir, Moment moment, Variables &variables, uint32_t outside) {
    return moment.variable == 0
               ? ir.getInt32(outside)
               : ir.CreateAdd(variables.read(ir, moment.variable), ir.getInt32(moment.offset));
  }

  Value *isWatched(IRBuilder<> &ir, const Access &access, const Substitutes &values,
                   Hooks &hooks) const {
    Value *hit = hooks.call(ir, Hook::IsWatched, {values.address(ir, access), ir.getInt32(limit)});
    return access.guard ? ir.CreateLogicalAnd(values(access.guard), hit) : hit;
  }

  void emitWatch(const Watch &watch, Variables &variables, const CounterHome &home) const {
    IRBuilder<> ir(watch.prefetch.at);
    const Substitutes same;
    emitAmong(ir, home.hooks, isWatched(ir, watch.prefetch, same, home.hooks), [&] {
      Value *step = ir.getInt64(0);
      if (watch.lookahead) {
        const auto [stride, isSteady] =
            watch.lookahead->stride(ir, watch.prefetch, watch.iterationsPerTrip, same);
        step = ir.CreateSelect(isSteady, stride, step);
      }
      home.hooks.call(ir, Hook::Watch,
                      {same.address(ir, watch.prefetch), home.index(ir, watch.counters),
                       read(ir, watch.moment, variables, 1U << 31), step});
    });
  }

  /// One branch for all of them, so that the index loads among their steps overlap.
  void emitChecks(Instruction &position, ArrayRef<Check> group, Variables &variables,
                  const CounterHome &home) const {
    IRBuilder<> ir(&position);
    Substitutes values;
    SmallVector<Value *> hits;
    for (const Check &check : group) {
      check.rehearsal.recompute(ir, values);
      hits.push_back(isWatched(ir, check.rehearsal.load, values, home.hooks));
    }
    emitAmong(ir, home.hooks, ir.CreateOr(hits), [&] {
      for (const auto [check, hit] : zip(group, hits))
        emitIf(ir, hit, [&] {
          const auto [address, start, cycles, baseline] =
              check.rehearsal.time(ir, home.hooks, values);
          home.hooks.call(ir, Hook::Grade,
                          {address, start, cycles, baseline, read(ir, check.inner, variables, 0),
                           read(ir, check.outer, variables, 0), home.row,
                           ir.getInt32(ledger->counters()), ir.getInt32(check.load)});
        });
    });
  }
};

/// Whether a prefetch may run in the same launch as the function, outside it.
bool mayMeetPrefetch(const Function &function) {
  auto prefetches = [](const Function &other) {
    return any_of(instructions(other), [](const Instruction &i) { return isPrefetch(i); });
  };
  const bool isAlone = isKernel(function) && none_of(instructions(function), [](const auto &i) {
                         const auto *call = dyn_cast<CallBase>(&i);
                         return call && !call->isInlineAsm() && !isa<IntrinsicInst>(call);
                       });
  return !isAlone && any_of(*function.getParent(), prefetches);
}

class Planner {
public:
  explicit Planner(Planning &planning) : planning(planning) {}

  void run() {
    for (const Stream &prefetch : streams.prefetches)
      planWatches(prefetch);
    const size_t loads =
        sum_of(map_range(streams.loads, [](const Stream &load) { return load.copies.size(); }));
    if (loads > mostCheckedLoads || (grading.watches.empty() && !mayMeetPrefetch(function)))
      return;
    for (const auto [number, load] : enumerate(streams.loads))
      for (const Stream::Copy &copy : load.copies) {
        Check check{Rehearsal(copy, planning.analyses.getResult<AAManager>(function)),
                    unsigned(number), momentOf(copy, copy.loop),
                    momentOf(copy, copy.loop ? outerOf(*copy.loop) : nullptr)};
        grading.checks[check.rehearsal.position].push_back(std::move(check));
      }
    for (std::vector<Check> &group : make_second_range(grading.checks))
      sort(group, [](const Check &a, const Check &b) {
        return a.rehearsal.load.at->comesBefore(b.rehearsal.load.at);
      });
    planning.plan.insertions.emplace_back(std::move(grading));
  }

private:
  void planWatches(const Stream &prefetch) {
    const Counter counters = ledger.newCounter(wordsOf<PrefetchCounters> + streams.loads.size());
    reportAll<PrefetchCounters>(ledger, prefetch.place, Metric::WatchedLines, counters);
    for (const auto [number, load] : enumerate(streams.loads))
      ledger.report({planning.places.relate(prefetch.place, load.place), Metric::ServedLines},
                    {false, counters.index + wordsOf<PrefetchCounters> + unsigned(number)});

    for (const Stream::Copy &copy : prefetch.copies) {
      const Quantity requests = planning.executions.of(copy).warps;
      ledger.report({prefetch.place, Metric::PrefetchRequests}, requests);
      if (isDroppedPrefetch(*copy.at)) {
        ledger.report({prefetch.place, Metric::DroppedRequests}, requests);
        OptimizationRemarkEmitter(&function, nullptr).emit([&] {
          return OptimizationRemarkMissed("gpuinst", "DroppedPrefetch", copy.at)
                 << "__builtin_prefetch emits nothing on this target; use gpuinst::prefetch_l2";
        });
      }
      if (copy.address)
        grading.watches.push_back(watchOf(copy, counters));
    }
  }

  /// Its distance is told in the innermost loop that has a load for it to be ahead of.
  Watch watchOf(const Stream::Copy &prefetch, Counter counters) {
    auto hasLoad = [&](const Loop *loop) {
      return any_of(streams.loads, [&](const Stream &load) {
        return any_of(load.copies, [&](const Stream::Copy &c) { return loop->contains(c.at); });
      });
    };
    const Loop *loop = prefetch.loop;
    while (loop && !hasLoad(loop))
      loop = outerOf(*loop);
    Watch watch{prefetch, counters, momentOf(prefetch, loop)};
    if (!loop)
      return watch;
    watch.iterationsPerTrip = streams.iterationsOf(*loop);
    if (const Prediction prediction =
            predict(prefetch, *loop, planning.structure,
                    planning.analyses.getResult<DominatorTreeAnalysis>(function));
        prediction.isStrided())
      watch.lookahead.emplace(*prediction.address).prepare(planning.structure.evolution);
    return watch;
  }

  const Loop *outerOf(const Loop &loop) const { return streams.loopOf(*loop.getLoopPreheader()); }

  Moment momentOf(const Stream::Copy &copy, const Loop *loop) {
    if (!loop)
      return {};
    // An unrolled loop and the loop for its last iterations share one count.
    unsigned &variable = variables[planning.places.spot(loop->getStartLoc(), function)];
    variable = variable ? variable : ++grading.loops;
    grading.backEdges[loop->getLoopLatch()->getTerminator()] = {variable,
                                                                streams.iterationsOf(*loop)};
    return {variable, loop == copy.loop ? copy.iteration : 0};
  }

  Planning &planning;
  Function &function = planning.structure.function;
  Ledger &ledger = planning.plan.ledger;
  const Streams streams{planning.sites, planning.analyses.getResult<LoopAnalysis>(function),
                        planning.places};
  Grading grading{startOf(function), &ledger, UINT32_MAX / planning.settings.samplePeriod};
  DenseMap<Place, unsigned> variables;
};

} // namespace

void planPrefetch(Planning &planning) { Planner(planning).run(); }

} // namespace gpuinst
