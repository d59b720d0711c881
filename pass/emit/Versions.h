// Gives a small kernel a second copy of its body, for the usual thread block.
//
// The gauges of the first block stand behind tests that every other block fails. In a tight loop
// those jumps cost a third of the time. The copy has none of them.
#pragma once

#include "pass/emit/Hooks.h"

namespace gpuinst {

/// Does nothing where that would gain little. The hooks must not have been inlined yet.
void copyForUsualBlocks(llvm::Function &kernel, unsigned plainInstructions, size_t fileKernels,
                        Hooks &hooks);

} // namespace gpuinst
