// Holds instrumented kernels to their plain occupancy, so that every launch that worked still does.
#pragma once

#include "pass/Compilation.h"
#include "pass/machine/PlainBuild.h"
#include "pass/plan/Calls.h"

namespace gpuinst {

class RegisterCaps {
public:
  RegisterCaps(const PlainBuild &plain, const Calls &calls) : plain(plain), calls(calls) {}

  /// Nothing where the linker has the last word on the kernel's registers.
  std::optional<KernelResources> plainResources(const llvm::Function &function) const;
  /// Returns the cap.
  static unsigned cap(llvm::Function &kernel, const KernelResources &resources);
  /// The linker gives a kernel the most registers of any function that it may reach. Unlike a
  /// kernel's cap, this limit says nothing of callees, so no other file can make the link fail.
  void limitOwn(llvm::Function &function) const;

private:
  const PlainBuild &plain;
  const Calls &calls;
  const bool limitsEachFunction = compilation().isRelocatable && !hasUserRegisterLimit();
};

} // namespace gpuinst
