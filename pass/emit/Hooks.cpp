#include "pass/emit/Hooks.h"

#include "pass/Compilation.h"
#include "pass/Device.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace gpuinst {
namespace {

// ccache:disable, since it does not see that an embedded file has changed.
#pragma clang diagnostic ignored "-Wc23-extensions"
constexpr unsigned char hooksForSm75[] = {
#embed "hooks-sm_75.bc"
};
constexpr unsigned char hooksForLater[] = {
#embed "hooks-sm_80.bc"
};

constexpr StringLiteral layoutName = "__gpuinst_layout", runningName = "__gpuinst_running",
                        watchedName = "__gpuinst_watched";

std::unique_ptr<Module> loadRuntime(const Module &into) {
  const ArrayRef bitcode =
      architecture(into) < 80 ? ArrayRef(hooksForSm75) : ArrayRef(hooksForLater);
  std::unique_ptr<Module> runtime =
      cantFail(parseBitcodeFile({toStringRef(bitcode), "gpuinst hooks"}, into.getContext()));
  retarget(*runtime, into);
  return runtime;
}

} // namespace

void retarget(Module &guest, const Module &into) {
  guest.setTargetTriple(into.getTargetTriple());
  guest.setDataLayout(into.getDataLayout());
  while (!guest.named_metadata_empty())
    guest.named_metadata_begin()->eraseFromParent();
  removeFromUsedLists(guest, [](Constant *) { return true; });
  for (Function &function : guest)
    for (const StringRef attribute : {"target-cpu", "target-features"}) {
      function.removeFnAttr(attribute);
      if (const StringRef value = targetAttribute(into, attribute);
          !value.empty() && !function.isDeclaration())
        function.addFnAttr(attribute, value);
    }
}

Hooks::Hooks(Module &module) : module(module) {
  Linker::linkModules(module, loadRuntime(module));
  for (const char *name : hookNames) {
    functions.push_back(module.getFunction(name));
    functions.back()->setLinkage(GlobalValue::InternalLinkage);
  }
}

Value *Hooks::call(IRBuilder<> &ir, Hook hook, ArrayRef<Value *> arguments) {
  Function *function = functions[static_cast<unsigned>(hook)];
  CallInst *call = ir.CreateCall(function, arguments);
  call->setAttributes(function->getAttributes().removeFnAttributes(module.getContext()));
  calls.emplace_back(call);
  return call;
}

bool Hooks::isCall(const Instruction &instruction, Hook hook) const {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction() == functions[static_cast<unsigned>(hook)];
}

void Hooks::adopt(Instruction &instruction) {
  if (auto *call = dyn_cast<CallInst>(&instruction);
      call && is_contained(functions, call->getCalledFunction()))
    calls.emplace_back(call);
}

Function &Hooks::specialize(CallInst &call, FunctionAnalysisManager &analyses) {
  Function &general = *call.getCalledFunction();
  std::vector<const Value *> key{&general};
  for (const Value *argument : call.args())
    key.push_back(dyn_cast<ConstantInt>(argument));
  Function *&special = specialized[key];
  if (special)
    return *special;

  ValueToValueMapTy copies;
  special = CloneFunction(&general, copies);
  for (auto [parameter, argument] : zip(special->args(), call.args()))
    if (isa<ConstantInt>(argument))
      parameter.replaceAllUsesWith(argument);
  auto run = [&](auto pass) { analyses.invalidate(*special, pass.run(*special, analyses)); };
  for (int round = 0; round < 2; ++round) {
    run(InstCombinePass());
    run(SimplifyCFGPass());
    run(EarlyCSEPass());
  }
  analyses.clear(*special, special->getName());
  functions.push_back(special);
  return *special;
}

void Hooks::finish(GlobalVariable &storage, unsigned tableWords, unsigned counterWords,
                   FunctionAnalysisManager &analyses) {
  GlobalVariable &layout = *module.getNamedGlobal(layoutName);
  auto *type = cast<StructType>(layout.getValueType());
  layout.setInitializer(
      ConstantStruct::get(type, {ConstantExpr::getPointerCast(&storage, type->getElementType(0)),
                                 ConstantInt::get(type->getElementType(1), tableWords),
                                 ConstantInt::get(type->getElementType(2), counterWords)}));
  layout.setConstant(true);
  layout.setLinkage(GlobalValue::PrivateLinkage);

  // Inlining moves the rest of the call's block, so starting from the end moves each piece once.
  for (const WeakVH &handle : reverse(calls)) {
    auto *call = cast_or_null<CallInst>(handle);
    if (!call)
      continue;
    if (call->use_empty() && call->getCalledFunction()->onlyAccessesInaccessibleMemory()) {
      call->eraseFromParent();
      continue;
    }
    Function &callee = specialize(*call, analyses);
    call->setCalledFunction(&callee);
    // Unoptimised code has a generic pointer at every access, and would grow too large.
    InlineFunctionInfo info;
    if (!call->getFunction()->hasOptNone() || callee.size() == 1)
      InlineFunction(*call, info);
  }

  // A hook may call one that was declared before it.
  for (Function *function : reverse(functions))
    if (function->use_empty())
      function->eraseFromParent();
  GlobalVariable &watched = *module.getNamedGlobal(watchedName);
  watched.setLinkage(GlobalValue::InternalLinkage);
  GlobalVariable &running = *module.getNamedGlobal(runningName);
  if (!compilation().isRelocatable)
    running.setLinkage(GlobalValue::InternalLinkage);
  for (GlobalVariable *global : {&layout, &running, &watched}) {
    global->removeDeadConstantUsers();
    if (global->use_empty())
      global->eraseFromParent();
  }
}

} // namespace gpuinst
