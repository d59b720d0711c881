#include "pass/machine/Unrolling.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// The most machine instructions for one of the accesses that pass the test. A loop with no access
/// leaves no trace of how it was assembled.
size_t copiesOf(const Loop &loop, const MachineAccesses &machine,
                function_ref<bool(const Instruction &)> test) {
  size_t most = 0;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : make_filter_range(*block, test))
      most = std::max(most, machine.byInstruction.lookup(&instruction).size());
  return most;
}

bool isOnePiece(const Instruction &access) {
  if (!isa<LoadInst, StoreInst>(access))
    return isMaskedLoad(access);
  Type *type = getLoadStoreType(&access);
  const uint64_t bytes = access.getDataLayout().getTypeStoreSize(type);
  return !type->isAggregateType() && isPowerOf2_64(bytes) &&
         bytes <= std::min<uint64_t>(16, getLoadStoreAlignment(&access).value());
}

/// As with a constant bound. ptxas then starts the counter a step back, which wraps for the threads
/// of a block that strides by its size.
bool testsBeforeStep(const Loop &loop) {
  const ICmpInst *test = loop.getLatchCmpInst();
  return test && isa<PHINode>(test->getOperand(0));
}

} // namespace

void keepLoopsRolled(const LoopInfo &loops, const MachineAccesses &machine) {
  for (Loop *loop : loops.getLoopsInPreorder())
    if (loop->isInnermost() && copiesOf(*loop, machine, [](auto &) { return true; }) == 1)
      loop->setLoopAlreadyUnrolled();
}

Cascades findCascades(const LoopInfo &loops, const MachineAccesses &machine) {
  Cascades cascades;
  constexpr size_t stages = 2 * cascadeFactor - 1;
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    const size_t copies = loop->isInnermost() ? copiesOf(*loop, machine, isOnePiece) : 0;
    // A split load has twice the copies. An unsigned counter has one more, for when it wraps.
    if (is_contained({stages, stages + 1, 2 * stages}, copies))
      cascades[loop] =
          copies == stages + 1 && testsBeforeStep(*loop) ? Cascade::Peeled : Cascade::Whole;
  }
  return cascades;
}

} // namespace gpuinst
