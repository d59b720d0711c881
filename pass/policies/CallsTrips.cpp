// Policy `calls`: a histogram of each source loop's trips per entry.
//
// An entry whose trips are all in its block makes a fixed number, and needs no code. Otherwise a
// register follows the loop's marks, and is counted where no further trip can come.
#include "pass/Device.h"
#include "pass/emit/Point.h"
#include "pass/emit/Variables.h"
#include "pass/policies/Timing.h"

#include <gpuinst/Buckets.h>
#include <llvm/Analysis/LoopInfo.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// One loop's marks in a block: the trips before any entry, then those after each.
struct BlockTrips {
  uint32_t carried = 0;
  SmallVector<uint32_t, 1> entered;
};
using LoopTrips = MapVector<BasicBlock *, BlockTrips>;

/// What a block does to the register, which holds one more than the trips, or 0 outside the loop.
struct Step {
  Instruction *before;
  uint32_t adds;
  bool isCounted;
  std::optional<uint32_t> sets;
};

/// The blocks from whose end a trip can be reached without a new entry.
DenseSet<const BasicBlock *> blocksBeforeTrips(const LoopTrips &loop) {
  DenseSet<const BasicBlock *> found;
  SmallVector<BasicBlock *> queue;
  for (const auto &[block, trips] : loop)
    if (trips.carried != 0)
      queue.push_back(block);
  while (!queue.empty())
    for (BasicBlock *before : predecessors(queue.pop_back_val()))
      if (found.insert(before).second && loop.lookup(before).entered.empty())
        queue.push_back(before);
  return found;
}

std::vector<Step> planLoop(Place frame, const LoopTrips &loop, Planning &planning) {
  const DenseSet<const BasicBlock *> goesOn = blocksBeforeTrips(loop);
  SetVector<BasicBlock *> inside;
  for (const auto &[block, trips] : loop)
    if (!trips.entered.empty() && goesOn.contains(block))
      inside.insert_range(successors(block));
  for (size_t next = 0; next < inside.size(); ++next)
    if (goesOn.contains(inside[next]))
      inside.insert_range(successors(inside[next]));

  SetVector<BasicBlock *> blocks = inside;
  blocks.insert_range(make_first_range(loop));
  std::vector<Step> steps;
  for (BasicBlock *block : blocks) {
    BlockTrips trips = loop.lookup(block);
    Instruction &position = planning.structure.hookPosition(*block);
    // One count serves a loop's exit and the way around the loop, where they meet.
    const bool isLeftToNext =
        position.isTerminator() && inside.contains(block->getSingleSuccessor());
    Step step{&position, inside.contains(block) ? trips.carried : 0,
              inside.contains(block) &&
                  (!trips.entered.empty() || !(goesOn.contains(block) || isLeftToNext))};
    if (!trips.entered.empty() && goesOn.contains(block))
      step.sets = trips.entered.pop_back_val() + 1;
    else if (step.isCounted)
      step.sets = 0;
    if (step.adds || step.sets)
      steps.push_back(step);
    for (const uint32_t fixed : trips.entered)
      planning.plan.ledger.report({planning.places.fixedTrips(frame, fixed), Metric::FrameEntries},
                                  planning.executions.of(*block).threads);
  }
  return steps;
}

/// The host takes the hook's cycles from the frame that they fell in.
void noteHookCost(BasicBlock &block, const RunningFrames &running, Planning &planning) {
  const Function &function = *block.getParent();
  const auto frame = running.find(&block);
  if (frame != running.end() || !isKernel(function))
    planning.plan.ledger.report(
        {frame != running.end() ? frame->second : planning.frames.root(function),
         Metric::FrameTripCounts},
        planning.executions.of(block).warps);
}

} // namespace

void planTripHistograms(Planning &planning, const RunningFrames &running) {
  // The loops of one macro share a frame.
  std::map<std::pair<Place, unsigned>, LoopTrips> loops;
  for (const MarkSite &site : planning.sites.marks) {
    const Mark &mark = site.mark;
    if (mark.kind != Mark::Kind::LoopEntry && mark.kind != Mark::Kind::LoopTrip)
      continue;
    BlockTrips &trips = loops[{frameOf(site, planning), mark.subject}][site.at->getParent()];
    if (mark.kind == Mark::Kind::LoopEntry)
      trips.entered.append(mark.times, 0);
    else
      (trips.entered.empty() ? trips.carried : trips.entered.back()) += mark.times;
  }

  std::vector<std::pair<Counter, std::vector<Step>>> followed;
  for (const auto &[key, loop] : loops)
    if (std::vector<Step> steps = planLoop(key.first, loop, planning); !steps.empty()) {
      followed.emplace_back(planning.plan.ledger.newCounter(histogramBuckets), std::move(steps));
      planning.plan.ledger.report({key.first, Metric::FrameHistogram}, followed.back().first);
    }

  Function &function = planning.structure.function;
  const LoopInfo &machineLoops = planning.analyses.getResult<LoopAnalysis>(function);
  bool isInLoop = false;
  for (const auto &[histogram, steps] : followed)
    for (const Step &step : make_filter_range(steps, std::mem_fn(&Step::isCounted))) {
      noteHookCost(*step.before->getParent(), running, planning);
      isInLoop |= machineLoops.getLoopFor(step.before->getParent()) != nullptr;
    }

  planning.plan.insertions.emplace_back(
      [=, &function, start = startOf(function)](const CounterHome &home) {
        const CounterFinder finder(home, *start, isInLoop);
        Variables registers(function);
        for (const auto &[histogram, steps] : followed)
          for (const Step &step : steps) {
            IRBuilder<> ir(step.before);
            Value *trips = registers.read(ir, histogram.index);
            if (step.adds)
              trips = ir.CreateAdd(trips, ir.getInt32(step.adds));
            if (step.isCounted)
              home.hooks.call(ir, Hook::CountTrips, {trips, finder.find(ir, histogram)});
            registers.write(ir, histogram.index, step.sets ? ir.getInt32(*step.sets) : trips);
          }
      });
}

} // namespace gpuinst
