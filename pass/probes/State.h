// Moves the state of probes from their global variables into each thread's registers.
#pragma once

#include <llvm/IR/PassManager.h>

namespace gpuinst {

/// Gives the function's present uses of the variable a fresh copy, which starts anew in each call.
void giveOwnCopy(llvm::GlobalVariable &variable, llvm::Function &function);

/// Gives each thread its own copies, and erases the variables. A function that was not inlined and
/// needs them is replaced by one with a further parameter, so other modules must not call it.
void carryThroughCalls(
    llvm::Module &module, llvm::ArrayRef<llvm::GlobalVariable *> variables,
    llvm::function_ref<llvm::Constant *(llvm::GlobalVariable &, const llvm::Function &)> startIn,
    llvm::FunctionAnalysisManager &analyses);

/// Makes registers of the copies, unless the function is not to be optimised.
void promoteCopies(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace gpuinst
