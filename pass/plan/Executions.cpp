#include "pass/plan/Executions.h"

#include "pass/plan/Likelihood.h"

using namespace llvm;

namespace gpuinst {
namespace {

Counter nth(Counter first, unsigned index) { return {false, first.index + index}; }

} // namespace

Executions::Executions(Structure &structure, Plan &plan, Places &places, bool areEntriesGiven)
    : structure(structure), plan(plan), ledger(plan.ledger), places(places) {
  if (areEntriesGiven)
    known[{&structure.function.getEntryBlock(), nullptr}] = {ledger.newCounter(),
                                                             ledger.newCounter()};
}

Runs Executions::of(BasicBlock &block, Value *guard) {
  // A guard's value may exist only in its own block.
  BasicBlock &first = guard ? block : structure.regionOf(block);
  if (const auto found = known.find({&first, guard}); found != known.end())
    return found->second;
  const Runs runs = guard ? ofGuard(block, *guard) : ofRegion(first);
  return known[{&first, guard}] = runs;
}

Runs Executions::ofRegion(BasicBlock &first) {
  if (structure.isPlain())
    return counted(first);
  if (const Loop *loop = structure.loopOf(first); loop && loop->getHeader() == &first)
    return ofHeader(*loop);
  BasicBlock *before = first.getSinglePredecessor();
  auto *branch = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
  if (!branch || !branch->isConditional() || structure.mayGather(first))
    return counted(first);
  if (const std::optional<unsigned> link = chainLink(*before)) {
    const Loop &loop = *structure.loopOf(*before);
    if (loop.contains(&first))
      return ofChainAfter(loop, *link + 1);
    // The code on a way out runs in each trip in which lanes take it.
    const ChainCounters chain = chainOf(loop);
    return {ledger.derive({{nth(chain.wasLast, *link)}, {nth(chain.wasEarlier, *link)}}),
            nth(chain.threadsLeft, *link)};
  }
  // Lanes that leave a loop on different trips may or may not wait for each other.
  const Loop *left = structure.loopOf(*before);
  return left && !left->contains(&first) ? counted(first) : ofEdge(*branch, first);
}

Runs Executions::ofHeader(const Loop &loop) {
  const LoopShape &shape = structure.shapeOf(loop);
  if (shape.kind == LoopShape::Kind::Chain)
    return ofChainAfter(loop, 0);
  if (shape.kind == LoopShape::Kind::Free)
    return counted(*loop.getHeader());

  if (const auto *last = dyn_cast<SCEVConstant>(shape.lastTrip)) {
    const Runs entries = of(*loop.getLoopPreheader());
    const int64_t trips = last->getAPInt().getZExtValue() + 1;
    return {ledger.derive({{entries.warps, trips}}), ledger.derive({{entries.threads, trips}})};
  }
  watchWrap(loop);
  return counted(*loop.getHeader());
}

void Executions::watchWrap(const Loop &loop) {
  const LoopShape &shape = structure.shapeOf(loop);
  if (shape.mayWrap && !shape.mayWrap->isZero() && watched.insert(&loop).second) {
    const Place place = places.line(locate(*loop.getLoopLatch()->getTerminator()),
                                    structure.function, "the trips of a loop whose counter wraps");
    plan.add<FlagGauge>(*loop.getLoopPreheader(), shape.mayWrap,
                        ledger.counterFor({{{place, Metric::UnmeasuredRequests}, 1}}));
  }
}

Runs Executions::ofGuard(BasicBlock &block, Value &guard) {
  if (structure.isPlain() || guessGuard(guard) != true)
    return counted(block, &guard);
  return ofLikelySide(plan.add<BranchGauge>(block, guard, 1, /*isBusy=*/false));
}

Runs Executions::ofLikelySide(BranchGauge &gauge) {
  const Counter all = need(gauge.all), lanes = need(gauge.lanes);
  const Runs before = of(gauge.block);
  return {ledger.derive({{before.warps}, {all, -1}}),
          ledger.derive({{before.threads}, {all, -gauge.usualLanes}, {lanes, -1}})};
}

Runs Executions::ofEdge(BranchInst &branch, const BasicBlock &target) {
  BranchGauge &gauge = gaugeOf(branch);
  if (branch.getSuccessor(gauge.unlikelySide) != &target)
    return ofLikelySide(gauge);
  const Counter all = need(gauge.all);
  return {structure.mayDiverge(gauge.block) ? ledger.derive({{all}, {need(gauge.some)}}) : all,
          ledger.derive({{all, gauge.usualLanes}, {need(gauge.lanes)}})};
}

/// Each back-edge passed all exits, and each last trip passed those before its own.
Runs Executions::ofChainAfter(const Loop &loop, unsigned exitsPassed) {
  const ChainCounters chain = chainOf(loop);
  SmallVector<Multiple> warps{{chain.warpTrips}}, threads{{chain.threadTrips}};
  if (exitsPassed == 0) {
    const Runs entries = of(*loop.getLoopPreheader());
    warps.push_back({entries.warps});
    threads.push_back({entries.threads});
  } else {
    for (unsigned exit = exitsPassed; exit < structure.shapeOf(loop).exits.size(); ++exit) {
      warps.push_back({nth(chain.wasLast, exit)});
      threads.push_back({nth(chain.threadsLeft, exit)});
    }
  }
  return {ledger.derive(warps), ledger.derive(threads)};
}

Runs Executions::counted(BasicBlock &block, Value *guard) {
  auto &gauge = plan.add<RunGauge>(block, guard, ledger);
  if (!guard)
    runGauges[&block] = &gauge;
  return {gauge.warps, ledger.derive({{gauge.warps, 32}, {gauge.idleLanes, -1}})};
}

std::optional<Quantity> Executions::partingsAt(BasicBlock &block) {
  if (block.getUniqueSuccessor() || succ_empty(&block) || !structure.mayDiverge(block))
    return std::nullopt;
  if (auto *cases = dyn_cast<SwitchInst>(block.getTerminator()))
    return plan.add<SwitchGauge>(*cases, ledger.newCounter()).divergent;
  const Loop *loop = structure.loopOf(block);
  if (const std::optional<unsigned> link = chainLink(block))
    return nth(chainOf(*loop).wasEarlier, *link);
  if (loop && loop->getLoopLatch() == &block &&
      structure.shapeOf(*loop).kind == LoopShape::Kind::Counted) {
    of(*loop->getHeader());
    RunGauge *gauge = runGauges.lookup(loop->getHeader());
    return gauge ? std::optional(need(gauge->partings)) : std::nullopt;
  }
  return need(gaugeOf(cast<BranchInst>(*block.getTerminator())).some);
}

BranchGauge &Executions::gaugeOf(BranchInst &branch) {
  BranchGauge *&gauge = branchGauges[&branch];
  if (!gauge) {
    const Loop *loop = structure.loopOf(*branch.getParent());
    const Likelihood guess = guessLikelihood(branch, loop);
    gauge = &plan.add<BranchGauge>(*branch.getParent(), *branch.getCondition(), guess.unlikelySide,
                                   !guess.isSure);
    if (loop && !guess.isSure && structure.mayDiverge(*branch.getParent()))
      gauge->usualLanes = 0;
  }
  return *gauge;
}

ChainCounters Executions::chainOf(const Loop &loop) {
  const auto [chain, isNew] = chains.try_emplace(&loop);
  if (isNew) {
    const unsigned exits = structure.shapeOf(loop).exits.size();
    chain->second = {&loop,
                     ledger.newCounter(),
                     ledger.newCounter(),
                     ledger.newCounter(exits),
                     ledger.newCounter(exits),
                     ledger.newCounter(exits)};
    plan.chains.push_back(chain->second);
  }
  return chain->second;
}

std::optional<unsigned> Executions::chainLink(const BasicBlock &block) const {
  const Loop *loop = structure.loopOf(block);
  if (!loop || structure.shapeOf(*loop).kind != LoopShape::Kind::Chain)
    return std::nullopt;
  const auto &exits = structure.shapeOf(*loop).exits;
  const auto *found = find(exits, &block);
  return found == exits.end() ? std::nullopt : std::optional<unsigned>(found - exits.begin());
}

Counter Executions::need(std::optional<Counter> &counter) {
  if (!counter)
    counter = ledger.newCounter();
  return *counter;
}

} // namespace gpuinst
