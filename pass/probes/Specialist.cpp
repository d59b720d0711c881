#include "pass/probes/Specialist.h"

#include "pass/probes/Cells.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/SCCP.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// Otherwise a thread's or block's index is held in a register from an earlier read of it.
void readAgain(Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  StringRef name = call ? call->getCalledFunction()->getName() : "";
  if (!name.consume_front("llvm.nvvm.read.ptx.sreg.") || !name.contains("id."))
    return;
  auto *read = InlineAsm::get(FunctionType::get(call->getType(), false),
                              ("mov.u32 $0, %" + name + ";").str(), "=r", /*hasSideEffects=*/true);
  ReplaceInstWithInst(&instruction, CallInst::Create(read));
}

} // namespace

const Special &Specialist::specialize(Function &hook, const Occurrence::Constants &constants,
                                      bool mayDerive) {
  const auto [entry, isNew] = known.try_emplace({&hook, constants, mayDerive});
  Special &special = entry->second;
  if (!isNew)
    return special;
  ValueToValueMapTy copies;
  special.body = CloneFunction(&hook, copies);
  for (auto [constant, parameter] : zip_first(constants, special.body->args()))
    parameter.replaceAllUsesWith(ConstantInt::get(parameter.getType(), constant));
  simplify(*special.body, constants.front() == probe::abi::KernelExit);
  if (mayDerive)
    takeAdditions(special);

  for (const Instruction &instruction : instructions(*special.body)) {
    if (isMapCall(instruction))
      special.mapCalls.push_back(cast<CallBase>(&instruction));
    special.needsKernel |= isCallOf(instruction, findName) || isCallOf(instruction, pushName);
    for (const Value *operand : instruction.operand_values())
      if (const auto *variable = dyn_cast<GlobalVariable>(getUnderlyingObject(operand)))
        special.needsKernel |= variable->getSection() == GPUINST_THREAD_SECTION;
  }
  if (none_of(instructions(*special.body), std::mem_fn(&Instruction::mayHaveSideEffects)))
    std::exchange(special.body, nullptr)->eraseFromParent();
  return special;
}

void Specialist::simplify(Function &body, bool isAtEnd) {
  auto run = [&](auto pass) { analyses.invalidate(body, pass.run(body, analyses)); };
  for (int round = 0; round < 2; ++round) {
    run(SCCPPass());
    run(InstCombinePass());
    run(SimplifyCFGPass());
    if (round == 0)
      run(LoopUnrollPass(
          LoopUnrollOptions(3).setPartial(false).setRuntime(false).setPeeling(false)));
    run(SROAPass(SROAOptions::ModifyCFG));
    run(EarlyCSEPass());
  }
  for (Instruction &instruction : make_early_inc_range(instructions(body)))
    if (isa<AssumeInst>(instruction))
      instruction.eraseFromParent();
    else if (isAtEnd)
      readAgain(instruction);
  analyses.clear(body, body.getName());
}

void Specialist::takeAdditions(Special &special) const {
  for (Instruction &instruction : make_early_inc_range(special.body->getEntryBlock())) {
    if (!isCallOf(instruction, updateName))
      continue;
    auto &update = cast<CallBase>(instruction);
    const MapField &field = set.fields[subjectOf(update)];
    const auto *amount = dyn_cast<ConstantInt>(update.getArgOperand(2));
    if (!amount || field.rule != probe::abi::Rule::Sum || set.maps[field.map].capacity != 0)
      continue;
    if (!amount->isZero())
      special.additions.emplace_back(subjectOf(update), amount->getZExtValue());
    update.eraseFromParent();
  }
}

void Specialist::clear() {
  for (const auto &[key, special] : std::exchange(known, {}))
    if (special.body)
      special.body->eraseFromParent();
}

} // namespace gpuinst
