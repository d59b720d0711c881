// Holds a probe to what cannot change or hang the program. Each error has the probe's file and
// line.
#pragma once

#include <llvm/IR/PassManager.h>

namespace gpuinst {

/// Before optimisation, which removes a variable that nothing reads.
llvm::Error verifyNoSharedMemory(const llvm::Module &probe);

/// For a hook into which all that can be has been inlined, and whose cells are numbered.
llvm::Error verifyHook(llvm::Function &hook, llvm::FunctionAnalysisManager &analyses);

/// "FILE:LINE: the probe ", and what it does.
llvm::Error rejection(const llvm::Instruction &at, const llvm::Twine &deed);

} // namespace gpuinst
