// Lets the runtime name the memory that a program allocates, under policy `trace`.
#pragma once

#include <llvm/IR/Module.h>

namespace gpuinst {

/// On the host: announces allocations and frees, and the user's calls that lead to them, to
/// `announce`. It reads the debug information. The unit's `constructor` says that it does so.
void announceAllocations(llvm::Function &announce, llvm::Function &constructor);

/// On the device: lists the variables in global memory.
void listVariables(llvm::Module &module);

} // namespace gpuinst
