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
    return false;
  Type *type = getLoadStoreType(&access);
  const uint64_t bytes = access.getDataLayout().getTypeStoreSize(type);
  return !type->isAggregateType() && isPowerOf2_64(bytes) &&
         bytes <= std::min<uint64_t>(16, getLoadStoreAlignment(&access).value());
}

} // namespace

void keepLoopsRolled(const LoopInfo &loops, const MachineAccesses &machine) {
  for (Loop *loop : loops.getLoopsInPreorder())
    if (loop->isInnermost() && copiesOf(*loop, machine, [](auto &) { return true; }) == 1)
      loop->setLoopAlreadyUnrolled();
}

Cascades findCascades(const LoopInfo &loops, const MachineAccesses &machine) {
  Cascades cascades;
  // ptxas 13 uses this factor for any body. An unsigned counter costs it one more copy.
  constexpr unsigned factor = 4, stages = 2 * factor - 1;
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (const unsigned copies = copiesOf(*loop, machine, isOnePiece);
        loop->getNumBlocks() == 1 && (copies == stages || copies == stages + 1))
      cascades[loop] = {factor, copies - stages};
  return cascades;
}

} // namespace gpuinst
