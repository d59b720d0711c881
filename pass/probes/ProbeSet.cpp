#include "pass/probes/ProbeSet.h"

#include "pass/Device.h"
#include "pass/emit/Hooks.h"
#include "pass/machine/PlainBuild.h"
#include "pass/probes/Compiler.h"
#include "pass/probes/MapTypes.h"
#include "pass/probes/Verifier.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Path.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace gpuinst {
namespace {

using probe::Options;
using probe::abi::Attachment;

constexpr StringLiteral hookPrefix = "gpuinst.probe.hook";

/// LLVM's usual pipeline, apart from the program's own.
struct Optimiser {
  Optimiser(Module &module, TargetMachine &machine) : builder(&machine, withoutUnrolling()) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(graphs);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, graphs, modules);
    builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(module, modules);
  }

  /// Loops are unrolled later, when a site's constants are known.
  static PipelineTuningOptions withoutUnrolling() {
    PipelineTuningOptions options;
    options.LoopUnrolling = options.LoopInterleaving = options.LoopVectorization = false;
    return options;
  }

  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager graphs;
  ModuleAnalysisManager modules;
};

/// Takes the attachments out of the module, and leaves their hooks as its only visible functions.
std::vector<ProbeHook> takeHooks(Module &module, size_t firstNumber) {
  removeFromUsedLists(module, [](Constant *) { return true; });
  for (Function &function : module)
    if (!function.isDeclaration()) {
      function.setLinkage(GlobalValue::InternalLinkage);
      function.setComdat(nullptr);
      function.removeFnAttr(Attribute::NoInline);
      function.removeFnAttr(Attribute::OptimizeNone);
      function.addFnAttr(Attribute::AlwaysInline);
    }

  std::vector<ProbeHook> hooks;
  for (GlobalVariable &attachment : make_early_inc_range(module.globals())) {
    if (attachment.getSection() != GPUINST_HOOK_SECTION)
      continue;
    auto read = [&](size_t offset, Type *type) {
      return ConstantFoldLoadFromConst(attachment.getInitializer(), type, APInt(64, offset),
                                       module.getDataLayout());
    };
    auto number = [&](size_t offset, unsigned bits = 32) -> uint32_t {
      return cast<ConstantInt>(read(offset, Type::getIntNTy(module.getContext(), bits)))
          ->getZExtValue();
    };
    Type *pointer = PointerType::getUnqual(module.getContext());
    auto pattern = [&](size_t offset) {
      StringRef text = "*";
      getConstantStringInfo(read(offset, pointer), text);
      return text.str();
    };
    constexpr size_t options = offsetof(Attachment, options);
    hooks.push_back({.name = (hookPrefix + Twine(firstNumber + hooks.size())).str(),
                     .events = number(offsetof(Attachment, events)),
                     .isAfter = number(offsetof(Attachment, isAfter)) != 0,
                     .isPerWarp = number(options + offsetof(Options, perWarp), 8) != 0,
                     .kernel = pattern(options + offsetof(Options, kernel)),
                     .function = pattern(options + offsetof(Options, function)),
                     .file = pattern(options + offsetof(Options, file)),
                     .firstLine = number(options + offsetof(Options, firstLine)),
                     .lastLine = number(options + offsetof(Options, lastLine)),
                     .space = probe::Space(number(options + offsetof(Options, space)))});
    auto *thunk = cast<Function>(read(offsetof(Attachment, thunk), pointer));
    thunk->setName(hooks.back().name);
    thunk->setLinkage(GlobalValue::ExternalLinkage);
    attachment.eraseFromParent();
  }
  return hooks;
}

/// A variable in the generic space can later give way to a local one.
void makeStateGeneric(Module &module) {
  for (GlobalVariable &old : make_early_inc_range(module.globals())) {
    if (!isState(old) || old.getAddressSpace() == 0 || old.isDeclaration())
      continue;
    auto *generic = new GlobalVariable(module, old.getValueType(), false,
                                       GlobalValue::ExternalLinkage, old.getInitializer());
    generic->copyAttributesFrom(&old);
    generic->takeName(&old);
    old.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(generic, old.getType()));
    old.eraseFromParent();
  }
}

/// State alone is never seen. Neither is a clock that is read into it.
bool showsAnything(const Function &hook) {
  return any_of(instructions(hook), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call &&
           (isa<IntrinsicInst>(call) ? call->getCalledOperand()->getName().contains("prefetch")
                                     : call->mayHaveSideEffects());
  });
}

Error load(const std::string &path, const Module &program, size_t &hookCount, ProbeSet &set) {
  StringRef bitcode;
  std::unique_ptr<Module> module;
  std::unique_ptr<TargetMachine> machine;
  if (Error error = compileProbe(path, gpuName(program)).moveInto(bitcode))
    return error;
  if (Error error = parseBitcodeFile({bitcode, path}, program.getContext()).moveInto(module))
    return error;
  if (Error error = machineFor(program, 2).moveInto(machine))
    return error;

  std::vector<ProbeHook> hooks = takeHooks(*module, hookCount);
  hookCount += hooks.size();
  if (Error error = verifyNoSharedMemory(*module))
    return error;
  MapTypes maps(set, sys::path::stem(path));
  if (Error error = maps.describe(*module))
    return error;
  makeStateGeneric(*module);
  {
    Optimiser optimiser(*module, *machine);
    for (const ProbeHook &hook : hooks) {
      Function &function = *module->getFunction(hook.name);
      if (Error error = maps.numberCells(function))
        return error;
      if (Error error = verifyHook(function, optimiser.functions))
        return error;
    }
  }
  if (none_of(hooks,
              [&](const ProbeHook &h) { return showsAnything(*module->getFunction(h.name)); }))
    return Error::success();

  StripDebugInfo(*module);
  retarget(*module, program);
  for (GlobalVariable &variable : module->globals())
    if (!variable.isDeclaration()) {
      variable.setLinkage(GlobalValue::InternalLinkage);
      variable.setComdat(nullptr);
    }
  append_range(set.hooks, hooks);
  set.modules.push_back(std::move(module));
  return Error::success();
}

} // namespace

std::optional<ProbeSet> loadProbes(const Module &program, const Settings &settings) {
  ProbeSet set;
  if (all_of(program, [](const Function &function) { return function.isDeclaration(); }))
    return set;
  size_t hookCount = 0;
  for (const std::string &path : settings.probes)
    if (Error error = load(path, program, hookCount, set)) {
      program.getContext().emitError("gpuinst: " + toString(std::move(error)));
      return std::nullopt;
    }
  return set;
}

} // namespace gpuinst
