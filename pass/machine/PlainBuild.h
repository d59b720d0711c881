// Builds the module once without hooks, to learn what the plain program's kernels are like.
#pragma once

#include "pass/machine/MachineAccesses.h"
#include "pass/machine/Ptxas.h"

namespace llvm {
class TargetMachine;
}

namespace gpuinst {

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> machineFor(const llvm::Module &module,
                                                                unsigned level);

struct PlainBuild {
  llvm::StringMap<KernelResources> kernels;
  llvm::StringMap<unsigned> ownRegisters; ///< Of each function, in relocatable code only.
  MachineAccesses accesses;
};

/// `level` is the optimisation level, 0 to 3.
llvm::Expected<PlainBuild> buildPlain(const llvm::Module &module, unsigned level);

} // namespace gpuinst
