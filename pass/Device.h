// The facts about NVPTX modules that the whole device pass shares.
#pragma once

#include <llvm/IR/Module.h>

namespace gpuinst {

inline bool isDeviceModule(const llvm::Module &module) {
  return module.getTargetTriple().isNVPTX() &&
         module.getTargetTriple().getOS() == llvm::Triple::CUDA &&
         !module.getModuleFlag("openmp-device");
}

inline bool isInstrumented(const llvm::Module &module) { return module.getModuleFlag("gpuinst"); }
inline void setInstrumented(llvm::Module &module) {
  module.setModuleFlag(llvm::Module::Max, "gpuinst", 1);
}

inline bool isKernel(const llvm::Function &function) {
  return function.getCallingConv() == llvm::CallingConv::PTX_Kernel;
}

/// The first instruction after a function's stack variables.
inline llvm::Instruction *startOf(llvm::Function &function) {
  return &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

/// An attribute that all of a module's functions share, such as "target-cpu".
inline llvm::StringRef targetAttribute(const llvm::Module &module, llvm::StringRef name) {
  for (const llvm::Function &function : module)
    if (!function.isDeclaration() && function.hasFnAttribute(name))
      return function.getFnAttribute(name).getValueAsString();
  return {};
}

/// 90 for sm_90 and sm_90a. A module that does not say gets the oldest that CUDA 13 supports.
inline unsigned architecture(const llvm::Module &module) {
  unsigned number = 75;
  targetAttribute(module, "target-cpu").substr(3).consumeInteger(10, number);
  return number;
}

/// Such as "sm_90a".
inline std::string gpuName(const llvm::Module &module) {
  const llvm::StringRef named = targetAttribute(module, "target-cpu");
  return named.empty() ? "sm_" + std::to_string(architecture(module)) : named.str();
}

} // namespace gpuinst
