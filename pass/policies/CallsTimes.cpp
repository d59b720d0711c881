// Policy `calls`: starts and stops each timed frame's clock.
//
// Edges that share a block's end or start form a bundle, on which the same clocks run. So every
// hook stands in a block, and the control flow stays as it was.
#include "pass/policies/CallsStays.h"
#include "pass/policies/Timing.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/Analysis/LoopInfo.h>

using namespace llvm;

namespace gpuinst {
namespace {

size_t sharedDepth(const Stack &a, const Stack &b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

class Timer {
public:
  explicit Timer(Planning &planning)
      : planning(planning), ledger(planning.plan.ledger), function(planning.structure.function),
        loops(planning.analyses.getResult<LoopAnalysis>(function)), stays(findStays(planning)),
        blocks(planning.structure.blocks), bundles(2 * blocks.size()) {
    for (const auto [index, block] : enumerate(blocks))
      numbers[block] = index;
    for (const Stay &stay : stays.instructions)
      byBlock[stay.at->getParent()].push_back(&stay);
    for (const BasicBlock *block : blocks)
      for (const BasicBlock *next : successors(block))
        bundles.join(endOf(block), startOf(next));
  }

  std::vector<Border> plan() {
    settleLoopBundles();
    for (BasicBlock *block : blocks)
      noteEnd(*block);
    for (BasicBlock *block : blocks)
      planBlock(*block);
    for (const auto &[instruction, frame] : stays.leaves)
      planLeaf(*instruction, frame);
    return std::move(steps);
  }

  RunningFrames atEnds;

private:
  unsigned startOf(const BasicBlock *block) const { return 2 * numbers.at(block); }
  unsigned endOf(const BasicBlock *block) const { return startOf(block) + 1; }

  /// Keeps running on the bundle only the clocks that all who asked want.
  void ask(unsigned border, const Stay &stay) {
    ask(border, Stack(drop_end(stay.timed, stays.leaves.contains(stay.at) && !stay.timed.empty())));
  }
  void ask(unsigned border, const Stack &stack) {
    const auto [known, isNew] = running.try_emplace(bundles.findLeader(border), stack);
    known->second.truncate(sharedDepth(known->second, stack));
  }

  /// A back-edge's bundle follows its loop, so that clocks start before it and stop after it.
  void settleLoopBundles() {
    const auto outermostFirst = loops.getLoopsInPreorder();
    for (const Loop *loop : reverse(outermostFirst)) {
      const unsigned header = startOf(loop->getHeader());
      if (!settled.insert(bundles.findLeader(header)).second)
        continue;
      for (const BasicBlock *block : loop->blocks())
        for (const Stay *stay : byBlock.lookup(block))
          ask(header, *stay);
    }
  }

  /// Elsewhere clocks run on to where lanes rejoin.
  void noteEnd(const BasicBlock &block) {
    const auto own = byBlock.lookup(&block);
    if (settled.contains(bundles.findLeader(endOf(&block))))
      return;
    if (own.empty())
      ask(endOf(&block), running.lookup(bundles.findLeader(startOf(&block))));
    else
      ask(endOf(&block), *own.back());
  }

  void planBlock(BasicBlock &block) {
    Stack current = running.lookup(bundles.findLeader(startOf(&block)));
    Instruction *position = &*block.getFirstNonPHIOrDbgOrAlloca();
    auto moveTo = [&](const Stack &next, Instruction &before) {
      // A clock stops right after its frame's code, and starts right before it.
      for (const size_t shared = sharedDepth(current, next); current.size() > shared;)
        stop(current.pop_back_val(), *position);
      for (const Place frame : drop_begin(next, current.size()))
        steps.push_back({&before, frame});
      current = next;
    };
    for (const Stay *stay : byBlock.lookup(&block)) {
      if (endsFunction(*stay->at)) {
        moveTo({}, *stay->at);
        continue;
      }
      moveTo(stay->timed, *stay->at);
      position = stay->at->isTerminator() ? stay->at : stay->at->getNextNode();
    }
    Instruction &end = *block.getTerminator();
    if (!isa<UnreachableInst>(end))
      moveTo(succ_empty(&block) ? Stack() : running.lookup(bundles.findLeader(endOf(&block))), end);
    if (!current.empty())
      atEnds[&block] = current.back();
  }

  void stop(Place frame, Instruction &before) {
    const auto [counter, isNew] = cycles.try_emplace(frame);
    if (isNew) {
      counter->second = ledger.newCounter();
      ledger.report({frame, Metric::FrameCycles}, counter->second);
    }
    ledger.report({frame, Metric::FrameTimings}, planning.executions.of(*before.getParent()).warps);
    steps.push_back(
        {&before, frame, counter->second, planning.places.places[frame].frame == barrierFrame});
  }

  void planLeaf(Instruction &instruction, Place leaf) {
    const Runs runs = planning.executions.of(*instruction.getParent());
    ledger.report({leaf, Metric::FrameEntries}, runs.threads);
    ledger.report({leaf, Metric::FrameWarpEntries}, runs.warps);
    const auto counter = cycles.find(leaf);
    if (isBarrier(instruction) || counter == cycles.end() || !unnested.insert(leaf).second)
      return;
    // The callee adds the same cycles again to each frame from its own down to this call.
    Frames &frames = planning.frames;
    const Function &callee = *cast<CallBase>(instruction).getCalledFunction();
    const Stack path = frames.path(frames.root(callee), leaf);
    for (const Place frame : drop_begin(path, !frames.hasOwnRoot(callee)))
      ledger.report({frame, Metric::FrameNestedCycles}, counter->second);
  }

  Planning &planning;
  Ledger &ledger;
  Function &function;
  const LoopInfo &loops;
  const Stays stays;
  const std::vector<BasicBlock *> &blocks;
  DenseMap<const BasicBlock *, unsigned> numbers;
  DenseMap<const BasicBlock *, SmallVector<const Stay *>> byBlock;
  IntEqClasses bundles;
  DenseMap<unsigned, Stack> running;
  DenseSet<unsigned> settled;
  DenseSet<Place> unnested;
  std::map<Place, Counter> cycles;
  std::vector<Border> steps;
};

} // namespace

RunningFrames planFrameTimes(Planning &planning) {
  Timer timer(planning);
  planBorders(planning, timer.plan(), Hook::EnterFrame, Hook::LeaveFrame);
  return std::move(timer.atEnds);
}

} // namespace gpuinst
