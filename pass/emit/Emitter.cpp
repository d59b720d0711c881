#include "pass/emit/Emitter.h"

#include "pass/Device.h"
#include "pass/emit/Sections.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

using namespace llvm;

namespace gpuinst {
namespace {

constexpr size_t mostInlineGauges = 128;

/// Hooks split blocks, so every position is noted as an instruction before the first is emitted.
class Emitter {
public:
  Emitter(Structure &structure, Hooks &hooks)
      : structure(structure), hooks(hooks), variables(structure.function, 64) {}

  void noteAccumulators(const Loop &loop, ArrayRef<Counter> counters) {
    IRBuilder<> before(loop.getLoopPreheader()->getTerminator());
    Sums &sums = accumulators[&loop];
    for (const Counter counter : counters)
      variables.write(before, sums[counter] = sumCount++, before.getInt64(0));
    SmallVector<BasicBlock *> exits;
    loop.getUniqueExitBlocks(exits);
    for (BasicBlock *exit : exits)
      later(*exit->getFirstInsertionPt(), [this, sums](Point &point) {
        for (const auto &[counter, sum] : sums)
          point.chargeLane(counter, variables.read(point.ir, sum));
      });
  }

  void noteSection(ReadySection section, Instruction &position, bool isFirstOnly) {
    // Before a return, ptxas leaves it to the caller to rejoin the lanes that the hooks parted.
    const bool mustRejoin = isa<ReturnInst>(position) && !isKernel(structure.function);
    auto emit = [section = std::move(section), mustRejoin](Point &point) {
      point.lanes = point.call(Hook::ActiveLanes, {});
      emitSection(section, point);
      if (mustRejoin)
        point.call(Hook::Rejoin, {point.lanes});
    };
    later(position, std::move(emit), isFirstOnly);
  }

  /// The loop needs a count of its back-edges, and the block where its lanes meet a phi that says
  /// which way out a lane took.
  void noteChain(const ChainCounters &chain, bool isFirstOnly) {
    const Loop &loop = *chain.loop;
    const LoopShape &shape = structure.shapeOf(loop);

    IRBuilder<> ir(loop.getLoopPreheader()->getTerminator());
    Value *entering = hooks.call(ir, Hook::ActiveLanes, {});
    const TripCounter counter = tripCounterOf(loop, ir.getIntNTy(shape.isLong ? 64 : 32));
    DenseMap<BasicBlock *, PHINode *> ways;
    auto wayIn = [&](BasicBlock *block) {
      PHINode *&way = ways[block];
      return way = way ? way : PHINode::Create(ir.getInt32Ty(), 2, "exit", block->begin());
    };
    for (const auto [index, block] : enumerate(shape.exits))
      for (BasicBlock *next : successors(block))
        if (!loop.contains(next))
          wayIn(next)->addIncoming(ir.getInt32(index), block);
    PHINode *way = wayIn(shape.meeting);
    if (way->getNumIncomingValues() == 0)
      for (BasicBlock *exit : predecessors(shape.meeting))
        way->addIncoming(ways.at(exit), exit);

    auto emit = [=, exits = shape.exits.size()](Point &point) {
      point.lanes = entering;
      emitDeparture(point, chain, counter.trips(point.ir), exits > 1 ? way : nullptr, exits);
    };
    later(*shape.meeting->getFirstInsertionPt(), emit, isFirstOnly);
  }

  void emit(function_ref<Value *(IRBuilder<> &)> emitEntry, Outliner *outliner) {
    IRBuilder<> ir(startOf(structure.function));
    Value *row = emitEntry(ir);
    Value *isFirst = any_of(jobs, std::mem_fn(&Job::isFirstOnly))
                         ? hooks.call(ir, Hook::IsFirstBlock, {})
                         : nullptr;
    for (const Job &job : jobs) {
      ir.SetInsertPoint(job.position);
      const CounterHome home{hooks, row, accumulators.lookup(job.outermost), &variables, outliner};
      Point point(ir, home, nullptr);
      if (job.isFirstOnly)
        point.when(isFirst, [&](Point &first) {
          first.repeats.push_back(first.call(Hook::FurtherBlocks, {}));
          first.isRare = true;
          job.emit(first);
        });
      else
        job.emit(point);
      point.commit();
    }
  }

private:
  using Sums = std::map<Counter, unsigned>;
  struct Job {
    Instruction *position;
    const Loop *outermost;
    std::function<void(Point &)> emit;
    bool isFirstOnly;
  };

  /// A variable that moves by one step at each back-edge.
  struct TripCounter {
    Value *variable, *start;
    APInt step;
    Type *type;

    Value *trips(IRBuilder<> &ir) const {
      // Hidden, or the code generator gives each product of it a register in the loop.
      Value *end = opaque(ir, variable);
      Value *distance = step.isNegative() ? ir.CreateSub(start, end) : ir.CreateSub(end, start);
      return ir.CreateZExtOrTrunc(ir.CreateExactUDiv(distance, ir.getInt(step.abs())), type);
    }
  };

  /// One of the loop's own if it has one, and else a new one.
  TripCounter tripCounterOf(const Loop &loop, IntegerType *type) const {
    ScalarEvolution &evolution = structure.evolution;
    BasicBlock *before = loop.getLoopPreheader(), *latch = loop.getLoopLatch();
    for (PHINode &phi : loop.getHeader()->phis()) {
      if (!phi.getType()->isIntegerTy(32) && !phi.getType()->isIntegerTy(64))
        continue;
      const auto *moving = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi));
      if (!moving || moving->getLoop() != &loop || !moving->hasNoSelfWrap())
        continue;
      if (const auto *step = dyn_cast<SCEVConstant>(moving->getStepRecurrence(evolution)))
        return {&phi, phi.getIncomingValueForBlock(before), step->getAPInt(), type};
    }
    PHINode *trips = PHINode::Create(type, 2, "trips", loop.getHeader()->begin());
    ConstantInt *zero = ConstantInt::get(type, 0), *one = ConstantInt::get(type, 1);
    trips->addIncoming(zero, before);
    trips->addIncoming(IRBuilder<>(latch->getTerminator()).CreateAdd(trips, one), latch);
    return {trips, zero, one->getValue(), type};
  }

  void later(Instruction &position, std::function<void(Point &)> emit, bool isFirstOnly = false) {
    const Loop *loop = structure.loopOf(*position.getParent());
    jobs.push_back(
        {&position, loop ? loop->getOutermostLoop() : nullptr, std::move(emit), isFirstOnly});
  }

  static void emitDeparture(Point &point, const ChainCounters &chain, Value *trips, Value *way,
                            unsigned exits) {
    IRBuilder<> &ir = point.ir;
    Type *wide = ir.getInt64Ty();
    point.call(Hook::Rejoin, {point.lanes});
    Value *moment =
        !way ? trips
             : ir.CreateAdd(ir.CreateMul(trips, ConstantInt::get(trips->getType(), exits)),
                            ir.CreateZExt(way, trips->getType()));
    Value *packed =
        ir.CreateZExt(point.call(Hook::Departure, {point.lanes, ir.CreateZExt(moment, wide),
                                                   ir.getInt1(trips->getType() == wide)}),
                      wide);
    Value *together = ir.CreateLShr(packed, 1), *isLast = ir.CreateAnd(packed, 1);
    trips = ir.CreateZExt(trips, wide);
    point.chargeLane(chain.threadTrips, ir.CreateMul(trips, together));
    point.chargeLane(chain.warpTrips, ir.CreateMul(trips, isLast));
    point.chargeLane(chain.wasEarlier,
                     ir.CreateSub(ir.CreateZExt(ir.CreateIsNotNull(packed), wide), isLast), way);
    if (way) {
      point.chargeLane(chain.threadsLeft, together, way);
      point.chargeLane(chain.wasLast, isLast, way);
    }
  }

  Structure &structure;
  Hooks &hooks;
  std::vector<Job> jobs;
  DenseMap<const Loop *, Sums> accumulators;
  Variables variables;
  unsigned sumCount = 0;
};

} // namespace

void emitPlan(const Plan &plan, const Placement &placement, Structure &structure, Hooks &hooks,
              function_ref<Value *(IRBuilder<> &)> emitEntry) {
  std::vector<std::tuple<ReadySection, Instruction *, bool>> sections;
  {
    Inputs inputs(structure);
    for (const bool isFirstOnly : {false, true})
      for (const auto &[block, section] : isFirstOnly ? placement.firstOnly : placement.blocks) {
        Instruction &position = structure.hookPosition(*block);
        sections.emplace_back(inputs.prepare(section, position), &position, isFirstOnly);
      }
  }
  Emitter emitter(structure, hooks);
  for (const ChainCounters &chain : plan.chains)
    emitter.noteChain(chain, placement.repeatedChains.contains(chain.loop));
  for (const auto &[loop, counters] : placement.accumulated)
    emitter.noteAccumulators(*loop, counters);
  for (auto &[section, position, isFirstOnly] : sections)
    emitter.noteSection(std::move(section), *position, isFirstOnly);
  Outliner outliner;
  emitter.emit(emitEntry, plan.gauges.size() > mostInlineGauges ? &outliner : nullptr);
}

} // namespace gpuinst
