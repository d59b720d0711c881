// Links runtime-host/loader into a CUDA host module, runs its constructor after CUDA's own, and
// announces each call that launches a kernel or ends a context:
//
//                                         call void @__gpuinst_before_call(i32 0, ptr @stub, ...)
//   call @cudaLaunchKernel(ptr @stub)  => call @cudaLaunchKernel(ptr @stub)
#include "pass/host/HostPass.h"

#include "pass/Compilation.h"
#include "pass/Settings.h"
#include "pass/host/Allocations.h"
#include "runtime-host/Interface.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace gpuinst {
namespace {

// ccache:disable, since it does not see that an embedded file has changed.
#pragma clang diagnostic ignored "-Wc23-extensions"
alignas(4) constexpr unsigned char loaderBitcode[] = {
#embed GPUINST_LOADER_BITCODE
};

constexpr StringLiteral instrumentedMark = "gpuinst.host";

/// What the runtime is told of calls to one CUDA function.
struct Watch {
  Call call;
  std::optional<unsigned> argument;
  Queue queue = Queue::None;
  /// Counted back from the last argument, since the ABI splits a dim3 before it in two.
  unsigned queueArgument = 0;
};

std::optional<Watch> watchFor(StringRef name) {
  name.consume_back("_ptsz"); // The variant for per-thread default streams.
  return StringSwitch<std::optional<Watch>>(name)
      .Cases({"cudaLaunchKernel", "cudaLaunchCooperativeKernel"},
             Watch{Call::Launch, 0, Queue::Stream})
      .Case("cudaLaunchKernelExC", Watch{Call::Launch, 1, Queue::RuntimeConfig, 2})
      .Case("cuLaunchKernel", Watch{Call::DriverLaunch, 0, Queue::Stream, 2})
      .Case("cuLaunchCooperativeKernel", Watch{Call::DriverLaunch, 0, Queue::Stream, 1})
      .Case("cuLaunchKernelEx", Watch{Call::DriverLaunch, 1, Queue::DriverConfig, 3})
      .Case("cudaGetKernel", Watch{Call::Lookup, 1})
      .Case("cudaGraphAddKernelNode", Watch{Call::KernelNode, 4})
      .Case("cudaGraphKernelNodeSetParams", Watch{Call::KernelNode, 1})
      .Case("cudaGraphExecKernelNodeSetParams", Watch{Call::KernelNode, 2})
      .Case("cudaGraphAddNode", Watch{Call::Node, 5})
      .Case("cudaGraphNodeSetParams", Watch{Call::Node, 1})
      .Case("cudaGraphExecNodeSetParams", Watch{Call::Node, 2})
      .Cases({"cudaGraphLaunch", "cuGraphLaunch"},
             Watch{Call::GraphLaunch, std::nullopt, Queue::Stream})
      .Case("cudaDeviceReset", Watch{Call::DeviceReset})
      .Case("cuCtxDestroy_v2", Watch{Call::ContextDestroy, 0})
      .Case("cuDevicePrimaryCtxReset_v2", Watch{Call::ContextDestroy})
      .Default(std::nullopt);
}

struct Site {
  CallBase *instruction;
  Watch watch;
  Value *argument, *queue;
};

/// Null if the call has no such pointer, as when it is of another function with the same name.
Value *pointerArgument(CallBase &call, std::optional<unsigned> index) {
  if (!index)
    return ConstantPointerNull::get(PointerType::getUnqual(call.getContext()));
  return *index < call.arg_size() && call.getArgOperand(*index)->getType()->isPointerTy()
             ? call.getArgOperand(*index)
             : nullptr;
}

std::vector<Site> findSites(Module &module) {
  std::vector<Site> sites;
  for (Function &function : module) {
    const std::optional<Watch> watch = watchFor(function.getName());
    if (!watch)
      continue;
    for (Use &use : function.uses()) {
      auto *call = dyn_cast<CallBase>(use.getUser());
      if (!call || !call->isCallee(&use))
        continue;
      const Site site{
          call, *watch, pointerArgument(*call, watch->argument),
          pointerArgument(*call, watch->queue == Queue::None
                                     ? std::nullopt
                                     : std::optional(call->arg_size() - 1 - watch->queueArgument))};
      if (site.argument && site.queue)
        sites.push_back(site);
    }
  }
  return sites;
}

/// A kernel's stub is the function that launches its own address.
SmallVector<Constant *> findKernels(ArrayRef<Site> sites) {
  SmallSetVector<Constant *, 8> stubs;
  for (const Site &site : sites)
    if (site.argument == site.instruction->getFunction())
      stubs.insert(site.instruction->getFunction());
  return {stubs.begin(), stubs.end()};
}

/// The loader was built for this machine, but takes on the user's target and code model.
std::unique_ptr<Module> readLoader(const Module &user) {
  std::unique_ptr<Module> loader = cantFail(parseBitcodeFile(
      MemoryBufferRef(toStringRef(ArrayRef(loaderBitcode)), "gpuinst-loader"), user.getContext()));
  loader->setTargetTriple(user.getTargetTriple());
  loader->setDataLayout(user.getDataLayout());
  for (NamedMDNode &node : make_early_inc_range(loader->named_metadata()))
    node.eraseFromParent();
  for (Function &function : *loader)
    for (StringRef attribute : {"target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(attribute);
  return loader;
}

/// Gives a constant that the loader declares its value for this unit.
void define(Module &module, StringRef name, Constant *value) {
  GlobalVariable *declared = module.getNamedGlobal(name);
  auto *defined = new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                     GlobalValue::PrivateLinkage, value);
  defined->setAlignment(declared->getAlign());
  defined->takeName(declared);
  declared->replaceAllUsesWith(defined);
  declared->eraseFromParent();
}

void describeUnit(Module &module, SmallVector<Constant *> kernels) {
  LLVMContext &context = module.getContext();
  auto *pointer = PointerType::getUnqual(context);
  kernels.push_back(ConstantPointerNull::get(pointer));
  define(module, "__gpuinst_kernels",
         ConstantArray::get(ArrayType::get(pointer, kernels.size()), kernels));
  define(module, "__gpuinst_id", ConstantDataArray::getString(context, moduleId(module)));
  define(module, "__gpuinst_runtime_path",
         ConstantDataArray::getString(context, besidePlugin("libgpuinst-rt.so")));
}

Function *internalized(Module &module, StringRef name) {
  Function *function = module.getFunction(name);
  function->setLinkage(GlobalValue::InternalLinkage);
  return function;
}

} // namespace

PreservedAnalyses HostPass::run(Module &module, ModuleAnalysisManager &) {
  if (module.getTargetTriple().isNVPTX() || module.getNamedMetadata(instrumentedMark) ||
      onlyPrefetches())
    return PreservedAnalyses::all();
  const std::vector<Site> sites = findSites(module);
  const SmallVector<Constant *> kernels = findKernels(sites);
  // Without the front end, as under `opt`, only a kernel shows that this is CUDA.
  if (!compilation().isCuda && kernels.empty())
    return PreservedAnalyses::all();

  module.getOrInsertNamedMetadata(instrumentedMark);
  if (Linker::linkModules(module, readLoader(module)))
    return PreservedAnalyses::none(); // The linker has reported the error.
  describeUnit(module, kernels);
  // Constructors of one priority run in the order of the list, where CUDA's already is.
  Function *constructor = internalized(module, "__gpuinst_constructor");
  appendToGlobalCtors(module, constructor, 65535);

  Function *announce = internalized(module, "__gpuinst_memory_event");
  if (isChosen(Policy::Trace))
    announceAllocations(*announce, *constructor);
  else
    announce->eraseFromParent();
  if (compilation().keptDebugInfo == Compilation::DebugInfo::None)
    StripDebugInfo(module);
  else if (compilation().keptDebugInfo == Compilation::DebugInfo::Lines)
    stripNonLineTableDebugInfo(module);

  // A CPU stack then ends at the line of the launch, also where the stub is inlined.
  if (isChosen(Policy::Calls))
    for (Constant *stub : kernels)
      stripDebugInfo(*cast<Function>(stub));

  Function *beforeCall = internalized(module, "__gpuinst_before_call");
  for (const Site &site : sites) {
    IRBuilder<> builder(site.instruction);
    builder.CreateCall(
        beforeCall,
        {builder.getInt32(static_cast<uint32_t>(site.watch.call)), site.argument,
         builder.getInt32(static_cast<uint32_t>(site.watch.queue)), site.queue,
         builder.getInt32(site.instruction->getCalledOperand()->getName().ends_with("_ptsz"))});
  }
  return PreservedAnalyses::none();
}

} // namespace gpuinst
