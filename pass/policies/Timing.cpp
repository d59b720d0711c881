#include "pass/policies/Timing.h"

#include "pass/Device.h"
#include "pass/emit/Point.h"
#include "pass/emit/Variables.h"
#include "pass/sites/Operations.h"
#include "pass/sites/Ptx.h"

#include <llvm/Analysis/LoopInfo.h>

using namespace llvm;

namespace gpuinst {

bool endsFunction(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return isa<ReturnInst>(instruction);
  const auto statements = readPtx(*call);
  return statements.size() == 1 && statements.front().opcode() == "exit" &&
         statements.front().isCountable && !statements.front().predicate.value;
}

bool isBarrier(const Instruction &instruction) {
  return isa<CallBase>(instruction) && any_of(workOf(instruction), [](const Operation::Work &work) {
           return work.metric == Metric::BarrierOperations;
         });
}

bool isAfterBarrier(const Instruction &instruction) {
  // The code further on is taken to have made the warp wait.
  const Instruction *before = instruction.getPrevNode();
  for (unsigned reach = 32; before && reach > 0; --reach, before = before->getPrevNode())
    if (isBarrier(*before))
      return true;
  return false;
}

// Finding the counters would delay each trip. Elsewhere the two registers matter more.
CounterFinder::CounterFinder(const CounterHome &home, Instruction &start, bool isInLoop)
    : home(home) {
  if (IRBuilder<> ir(&start); isInLoop)
    held = home.hooks.call(ir, Hook::HoldCounters, {home.row});
}

Value *CounterFinder::find(IRBuilder<> &ir, Counter counter) const {
  Value *row = held ? held : home.hooks.call(ir, Hook::HoldCounters, {home.row});
  return ir.CreateConstGEP1_32(ir.getInt64Ty(), row, counter.index);
}

void planBorders(Planning &planning, std::vector<Border> borders, Hook enter, Hook leave) {
  if (borders.empty())
    return;
  Function &function = planning.structure.function;
  const LoopInfo &loops = planning.analyses.getResult<LoopAnalysis>(function);
  const bool isInLoop = any_of(
      borders, [&](const Border &border) { return loops.getLoopFor(border.before->getParent()); });
  planning.plan.insertions.emplace_back(
      [=, &function, start = startOf(function)](const CounterHome &home) {
        const CounterFinder finder(home, *start, isInLoop);
        Variables clocks(function, 64);
        const Instruction *waited = nullptr;
        for (const auto &[before, frame, counters, isAfterBarrier] : borders) {
          IRBuilder<> ir(before);
          Value *waits = ir.getInt1(isAfterBarrier && std::exchange(waited, before) != before);
          if (counters)
            home.hooks.call(ir, leave, {clocks.read(ir, frame), finder.find(ir, *counters), waits});
          else
            clocks.write(ir, frame, home.hooks.call(ir, enter, {waits}));
        }
      });
}

} // namespace gpuinst
