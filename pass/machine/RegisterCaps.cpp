#include "pass/machine/RegisterCaps.h"

#include "pass/Device.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// The most registers with which an SM holds as many warps as with these.
unsigned registerCeiling(unsigned registers, unsigned architecture) {
  // Each quarter of an SM has 512 registers per lane, and hands them out in eights.
  const unsigned mostWarps = architecture == 75                               ? 8
                             : is_contained({80, 90, 100, 103}, architecture) ? 16
                                                                              : 12;
  const unsigned warps = std::min<unsigned>(mostWarps, 512 / alignTo(registers, 8));
  return std::min<unsigned>(255, alignDown(512 / warps, 8));
}

} // namespace

std::optional<KernelResources> RegisterCaps::plainResources(const Function &function) const {
  const auto found = plain.kernels.find(function.getName());
  if (!isKernel(function) || found == plain.kernels.end() || found->second.registers == 0)
    return std::nullopt;
  KernelResources resources = found->second;
  if (!compilation().isRelocatable)
    return resources;
  const auto closure = calls.closureOf(function);
  if (!closure)
    return std::nullopt;
  unsigned calleeStack = 0;
  for (const Function *callee : drop_begin(*closure)) {
    resources.registers =
        std::max(resources.registers, plain.ownRegisters.lookup(callee->getName()));
    calleeStack = std::max(calleeStack, plain.kernels.lookup(callee->getName()).stackBytes);
  }
  resources.stackBytes += calleeStack;
  return resources;
}

unsigned RegisterCaps::cap(Function &kernel, const KernelResources &resources) {
  const unsigned ceiling = registerCeiling(resources.registers, architecture(*kernel.getParent()));
  kernel.addFnAttr("nvvm.maxnreg", utostr(ceiling));
  return ceiling;
}

void RegisterCaps::limitOwn(Function &function) const {
  const unsigned registers = plain.ownRegisters.lookup(function.getName());
  if (!limitsEachFunction || registers == 0 || function.hasFnAttribute("nvvm.maxnreg"))
    return;
  IRBuilder<> ir(startOf(function));
  const std::string pragma =
      ".pragma \"local_maxnreg " +
      utostr(registerCeiling(registers, architecture(*function.getParent()))) + "\";";
  ir.CreateCall(InlineAsm::get(FunctionType::get(ir.getVoidTy(), false), pragma, "",
                               /*hasSideEffects=*/true));
}

} // namespace gpuinst
