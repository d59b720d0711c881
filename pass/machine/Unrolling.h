// How ptxas unrolls the plain kernel's loops.
#pragma once

#include "pass/machine/MachineAccesses.h"

#include <llvm/Analysis/LoopInfo.h>

namespace gpuinst {

/// ptxas unrolls more readily in a kernel that already needs many registers, as any with hooks does
/// somewhere. Under the register cap the unrolled loop then issues its loads one at a time.
void keepLoopsRolled(const llvm::LoopInfo &loops, const MachineAccesses &machine);

/// A loop as copies for `factor` trips at a time, then for half as many, and so on down to one.
/// Each lane runs those that make up its trips, so lanes that differ by a trip can part early.
struct Cascade {
  unsigned factor = 1;
  unsigned peeled = 0; ///< The trips that come before.
};
using Cascades = llvm::DenseMap<const llvm::Loop *, Cascade>;
Cascades findCascades(const llvm::LoopInfo &loops, const MachineAccesses &machine);

} // namespace gpuinst
