// Policy `timeline`. A kernel reads the time at its start, and reports it wherever a thread ends.
#include "pass/Device.h"
#include "pass/emit/Manifest.h"
#include "pass/emit/Point.h"
#include "pass/policies/Policies.h"
#include "pass/policies/Timing.h"

#include <gpuinst/Buckets.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// Puts the hook behind a test that it can share, so that other blocks take one jump past both.
Instruction &setApartLaunchHook(Function &kernel, const Hooks &hooks) {
  Instruction &launch = *find_if(instructions(kernel), [&](const Instruction &instruction) {
    return hooks.isCall(instruction, Hook::Launch);
  });
  IRBuilder<> ir(&launch);
  Value *column = ir.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ctaid_x, {});
  launch.moveBefore(SplitBlockAndInsertIfThen(ir.CreateIsNull(column), launch.getIterator(),
                                              /*Unreachable=*/false)
                        ->getIterator());
  return launch;
}

} // namespace

void planTimeline(Planning &planning) {
  Function &kernel = planning.structure.function;
  if (!isKernel(kernel))
    return;
  Ledger &ledger = planning.plan.ledger;
  const Counter histogram = ledger.newCounter(histogramBuckets);
  ledger.report({planning.places.line(nullptr, kernel), Metric::WarpDurations}, histogram);

  std::vector<Instruction *> ends;
  for (Instruction &instruction : instructions(kernel))
    if (endsFunction(instruction))
      ends.push_back(&instruction);
  Instruction *first = startOf(kernel);
  planning.plan.insertions.emplace_back([&kernel, first, ends, histogram,
                                         timesAll =
                                             planning.settings.isPlain](const CounterHome &home) {
    IRBuilder<> ir(startOf(kernel));
    Value *start = home.hooks.call(ir, Hook::BeginWarp, {});
    // Before the launch's own hook, since the first wave waits for the message.
    ir.SetInsertPoint(&setApartLaunchHook(kernel, home.hooks));
    home.hooks.call(ir, Hook::OpenTimeline, {ir.getInt32(kernelId(kernel)), ir.getInt1(timesAll)});
    ir.SetInsertPoint(first);
    start = home.hooks.call(ir, Hook::ChooseWarp, {start, ir.getInt1(timesAll)});
    for (Instruction *end : ends) {
      ir.SetInsertPoint(end);
      home.hooks.call(ir, Hook::EndWarp, {start, home.index(ir, histogram), ir.getInt1(timesAll)});
    }
  });
}

} // namespace gpuinst
