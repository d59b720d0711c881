// The device runtime inside a module: links it in, calls its hooks, and at the end inlines them.
#pragma once

#include <gpuinst/HookNames.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PassManager.h>

#include <map>

namespace gpuinst {

/// Readies a module that was compiled apart for linking into the program's.
void retarget(llvm::Module &guest, const llvm::Module &into);

class Hooks {
public:
  explicit Hooks(llvm::Module &module);

  llvm::Value *call(llvm::IRBuilder<> &ir, Hook hook, llvm::ArrayRef<llvm::Value *> arguments);
  bool isCall(const llvm::Instruction &instruction, Hook hook) const;
  /// Makes a copy of a call one of those that `finish` inlines. Ignores other instructions.
  void adopt(llvm::Instruction &instruction);

  /// Tells the hooks their layout, inlines them into optimised functions, and removes the unused.
  void finish(llvm::GlobalVariable &storage, unsigned tableWords, unsigned counterWords,
              llvm::FunctionAnalysisManager &analyses);

private:
  /// The hook with the call's constant arguments folded in.
  llvm::Function &specialize(llvm::CallInst &call, llvm::FunctionAnalysisManager &analyses);

  llvm::Module &module;
  std::vector<llvm::Function *> functions;
  std::vector<llvm::WeakVH> calls;
  std::map<std::vector<const llvm::Value *>, llvm::Function *> specialized;
};

} // namespace gpuinst
