#include "pass/prefetch/Rehearsal.h"

#include "pass/sites/Ptx.h"

using namespace llvm;

namespace gpuinst {
namespace {

/// Whether no load may be rehearsed before the instruction, whatever it reads.
bool isBarrier(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallBase>(&instruction))
    return (call->mayHaveSideEffects() || call->isConvergent()) && !isa<MemIntrinsic>(call) &&
           !isAssumeLikeIntrinsic(call);
  return isa<PHINode, AllocaInst>(instruction) || instruction.isAtomic() ||
         instruction.isVolatile();
}

/// Whether the instruction is one load and nothing else, so that a copy has its cache hints.
bool isLoadAlone(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return isa<LoadInst>(instruction) && !instruction.getType()->isAggregateType();
  const auto statements = readPtx(*call);
  return !call->getType()->isVoidTy() && statements.size() == 1 &&
         is_contained({"ld", "ldu"}, statements.front().opcode());
}

Value *firstWord(IRBuilder<> &ir, Value *value) {
  if (value->getType()->isStructTy())
    value = ir.CreateExtractValue(value, 0);
  if (value->getType()->isVectorTy())
    value = ir.CreateExtractElement(value, uint64_t{0});
  const DataLayout &layout = ir.GetInsertBlock()->getDataLayout();
  value =
      ir.CreateBitOrPointerCast(value, ir.getIntNTy(layout.getTypeSizeInBits(value->getType())));
  return ir.CreateZExtOrTrunc(ir.CreateFreeze(value), ir.getInt32Ty());
}

} // namespace

Rehearsal::Rehearsal(const Access &load, AAResults &aliases) : load(load), position(load.at) {
  SmallPtrSet<const Value *, 16> needed{load.address, load.guard};
  const bool isCopied = isLoadAlone(*load.at);
  if (isCopied)
    needed.insert_range(load.at->operand_values());
  SmallVector<MemoryLocation> read;
  if (load.address->getType()->isPointerTy())
    read.push_back(MemoryLocation::getOrNone(load.at).value_or(
        MemoryLocation::getBeforeOrAfter(load.address)));
  auto overwrites = [&](const Instruction &instruction) {
    return instruction.mayWriteToMemory() &&
           (!load.address->getType()->isPointerTy() || any_of(read, [&](const MemoryLocation &at) {
             return isModSet(aliases.getModRefInfo(&instruction, at));
           }));
  };

  for (Instruction *earlier; (earlier = position->getPrevNode()); position = earlier) {
    if (isBarrier(*earlier) || overwrites(*earlier))
      break;
    if (!needed.contains(earlier))
      continue;
    if (const auto *index = dyn_cast<LoadInst>(earlier))
      read.push_back(MemoryLocation::get(index));
    else if (!isRepeatable(*earlier))
      break;
    needed.insert_range(earlier->operand_values());
    steps.push_back(earlier);
  }
  std::ranges::reverse(steps);
}

void Rehearsal::recompute(IRBuilder<> &ir, Substitutes &values) const {
  for (const Instruction *step : steps)
    if (!values.known.contains(step))
      values.known[step] = values.repeat(ir, *step);
}

Rehearsal::Timing Rehearsal::time(IRBuilder<> &ir, Hooks &hooks, const Substitutes &values) const {
  Value *address = values.address(ir, load), *start = hooks.call(ir, Hook::StartTiming, {address});
  Value *loaded =
      isLoadAlone(*load.at)
          ? values.repeat(ir, *load.at)
          : static_cast<Value *>(ir.CreateLoad(ir.getInt8Ty(), values.pointer(ir, load)));
  Value *cycles = hooks.call(ir, Hook::StopTiming, {start, firstWord(ir, loaded)});
  return {address, start, cycles, hooks.call(ir, Hook::Baseline, {address, cycles})};
}

} // namespace gpuinst
