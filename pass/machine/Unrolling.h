// How ptxas unrolls the plain kernel's loops.
#pragma once

#include "pass/machine/MachineAccesses.h"

#include <llvm/Analysis/LoopInfo.h>

namespace gpuinst {

/// ptxas unrolls more readily in a kernel that already needs many registers, as any with hooks does
/// somewhere. Under the register cap the unrolled loop then issues its loads one at a time.
void keepLoopsRolled(const llvm::LoopInfo &loops, const MachineAccesses &machine);

/// A cascade is a loop as copies for so many trips at a time, then for half as many, and so on down
/// to one. Each lane runs those that make up its trips, so lanes with different trips part early.
inline constexpr unsigned cascadeFactor = 4;
/// Some have a copy for the first trip before those.
enum class Cascade { None, Whole, Peeled };
using Cascades = llvm::DenseMap<const llvm::Loop *, Cascade>;
Cascades findCascades(const llvm::LoopInfo &loops, const MachineAccesses &machine);

} // namespace gpuinst
