// Policy `calls`: the counts of each frame, and the measuring of the hooks' own cost.
#include "pass/Device.h"
#include "pass/emit/Point.h"
#include "pass/policies/Timing.h"

using namespace llvm;

namespace gpuinst {
namespace {

void planCounts(Planning &planning) {
  Ledger &ledger = planning.plan.ledger;
  for (const MarkSite &site : planning.sites.marks) {
    const Place frame = frameOf(site, planning);
    const Runs runs = planning.executions.of(site);
    const Mark::Kind kind = site.mark.kind;
    if (kind == Mark::Kind::LostCall || kind == Mark::Kind::LostLoop) {
      ledger.report({frame, Metric::FrameUncounted}, runs.warps);
      continue;
    }
    const bool isTrip = kind == Mark::Kind::LoopTrip;
    ledger.report({frame, isTrip ? Metric::FrameTrips : Metric::FrameEntries}, runs.threads,
                  site.mark.times);
    ledger.report({frame, isTrip ? Metric::FrameWarpTrips : Metric::FrameWarpEntries}, runs.warps,
                  site.mark.times);
  }
}

void planCalibration(Planning &planning) {
  Function &kernel = planning.structure.function;
  Ledger &ledger = planning.plan.ledger;
  const Counter first = ledger.newCounter(5);
  unsigned index = first.index;
  for (const Metric metric : {Metric::StackLaunches, Metric::HookInnerCycles,
                              Metric::HookOuterCycles, Metric::HookTripCycles})
    ledger.report({planning.frames.root(kernel), metric}, {false, ++index});
  Instruction *start = startOf(kernel);
  planning.plan.insertions.emplace_back([start, first](const CounterHome &home) {
    IRBuilder<> ir(start);
    home.hooks.call(ir, Hook::Calibrate, {home.index(ir, first)});
  });
}

} // namespace

Place frameOf(const MarkSite &site, Planning &planning) {
  const Function &function = planning.structure.function;
  return planning.frames.around(*subjectLocation(*function.getParent(), site.mark), site.inlinedAt,
                                function);
}

void planCalls(Planning &planning) {
  if (!planning.structure.function.getSubprogram())
    return;
  if (isKernel(planning.structure.function))
    planCalibration(planning);
  planCounts(planning);
  planTripHistograms(planning, planFrameTimes(planning));
}

} // namespace gpuinst
