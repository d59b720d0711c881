// Brackets each of the user's calls that may allocate with a description of who gets the address.
// The runtime follows those from the innermost call outwards, through wrappers and constructors.
//
//                                    %depth = call @announce(Entering, @site)  ; "a", float, line 7
//   %error = call @cudaMalloc(%a) => %error = call @cudaMalloc(%a, %bytes)
//                                    call @announce(Allocated, %error, %a, %bytes)
//                                    call @announce(Left, %depth)
#include "pass/host/Allocations.h"

#include "pass/host/Objects.h"
#include "pass/source/Files.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gpuinst {
namespace {

using enum MemoryEvent;

/// A CUDA function whose first `arguments` are the event's numbers.
struct Watch {
  MemoryEvent event;
  unsigned arguments;
  MemoryKind kind = MemoryKind::Device;

  bool allocates() const { return event != Freeing && event != FreeingInStream; }
};

std::optional<Watch> watchFor(const Function &function) {
  StringRef name = function.getName();
  name.consume_back("_ptsz");
  name.consume_back("_v2");
  const std::optional<Watch> watch =
      StringSwitch<std::optional<Watch>>(name)
          .Cases({"cudaMalloc", "cuMemAlloc"}, Watch{Allocated, 2})
          .Cases({"cudaMallocAsync", "cudaMallocFromPoolAsync", "cuMemAllocAsync",
                  "cuMemAllocFromPoolAsync"},
                 Watch{Allocated, 2, MemoryKind::Pool})
          .Cases({"cudaMallocManaged", "cuMemAllocManaged"},
                 Watch{Allocated, 2, MemoryKind::Managed})
          .Cases({"cudaMallocHost", "cudaHostAlloc", "cuMemAllocHost", "cuMemHostAlloc"},
                 Watch{Allocated, 2, MemoryKind::Pinned})
          .Cases({"cudaMallocPitch", "cuMemAllocPitch"}, Watch{AllocatedRows, 4})
          .Case("cudaMalloc3D", Watch{AllocatedVolume, 2})
          .Cases({"cudaHostRegister", "cuMemHostRegister"},
                 Watch{Mapped, 2, MemoryKind::Registered})
          .Case("cuMemMap", Watch{Mapped, 2})
          .Cases({"cudaFree", "cudaFreeHost", "cudaHostUnregister", "cuMemFree", "cuMemFreeHost",
                  "cuMemHostUnregister", "cuMemUnmap"},
                 Watch{Freeing, 1})
          .Cases({"cudaFreeAsync", "cuMemFreeAsync"}, Watch{FreeingInStream, 2})
          .Default(std::nullopt);
  // The program may have a function of its own with such a name.
  if (!watch || !function.getReturnType()->isIntegerTy(32) ||
      function.arg_size() < watch->arguments ||
      !all_of(function.getFunctionType()->params().take_front(watch->arguments),
              [](Type *type) { return type->isIntOrPtrTy(); }))
    return std::nullopt;
  return watch;
}

Function *calleeOf(const CallBase &call) {
  return dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

/// As "thrust::sort": with only its outermost namespace, and no template arguments.
std::string libraryName(const Function &function) {
  const DISubprogram *source = function.getSubprogram();
  if (!source)
    return function.getName().str();
  std::string outermost;
  for (const DIScope *scope = source->getScope(); scope; scope = scope->getScope())
    if (isa<DINamespace>(scope))
      outermost = scope->getName().str() + "::";
  return outermost + source->getName().split('<').first.str();
}

class Announcer {
public:
  Announcer(Module &module, Function &announce)
      : module(module), announce(announce), ir(module.getContext()) {}

  void run(Function &constructor) {
    ir.SetInsertPoint(constructor.getEntryBlock().getFirstInsertionPt());
    emit(Loaded, {}, nullptr, {});

    std::vector<CallBase *> calls;
    DenseMap<Function *, SmallVector<Function *>> callers;
    for (Function &function : module) {
      if (const std::optional<Watch> watch = watchFor(function); watch && watch->allocates())
        allocating.insert(&function);
      for (Instruction &instruction : instructions(function))
        if (auto *call = dyn_cast<CallBase>(&instruction);
            call && calleeOf(*call) && !call->isMustTailCall() && !isa<CallBrInst>(call)) {
          calls.push_back(call);
          callers[calleeOf(*call)].push_back(&function);
        }
    }
    for (size_t index = 0; index < allocating.size(); ++index)
      allocating.insert_range(callers[allocating[index]]);

    for (CallBase *call : calls) {
      if (Constant *site = describe(*call))
        after(*call, Left, {before(*call, Entering, {site})});
      if (const std::optional<Watch> watch = watchFor(*calleeOf(*call)))
        watchCall(*call, *watch);
    }
  }

private:
  bool isUsers(const Function &function) {
    const DISubprogram *source = function.getSubprogram();
    return source && source->getFile() && !libraries.contain(*source->getFile());
  }

  /// Another file's function may allocate, unless it is known to be a library's.
  static bool isElsewhere(const Function &callee) {
    return callee.isDeclaration() && !callee.isIntrinsic() &&
           none_of(
               ArrayRef<StringRef>{"__", "_ZSt", "_ZNS", "_ZNKS", "_Zn", "_Zd", "cuda", "cuMem"},
               [&](StringRef prefix) { return callee.getName().starts_with(prefix); });
  }

  /// A library's calls are not followed, so the address is taken to go to a pointer that is passed
  /// by address, or else to an allocator's result, or else to the object whose method it is.
  static std::optional<Object> libraryReceiver(CallBase &call) {
    const Function &callee = *calleeOf(call);
    if (const std::optional<Watch> watch = watchFor(callee)) {
      auto *load = dyn_cast<LoadInst>(call.getArgOperand(0));
      return watch->event != Mapped ? objectAt(call, 0) : load ? sourceOf(*load) : std::nullopt;
    }
    for (unsigned index = 0; index < call.arg_size(); ++index)
      if (std::optional<Object> object = objectAt(call, index); object && object->isPointer())
        return object;
    const DISubprogram *source = callee.getSubprogram();
    if (source && source->getName().contains_insensitive("alloc") && !call.getType()->isVoidTy())
      return destinationOf(call);
    return source && isa_and_nonnull<DIType>(source->getScope()) && call.arg_size() != 0
               ? objectAt(call, 0)
               : std::nullopt;
  }

  /// The call's AllocationSite, or null if it cannot allocate.
  Constant *describe(CallBase &call) {
    Function &callee = *calleeOf(call);
    const bool isKnown = allocating.contains(&callee);
    const DILocation *location = call.getDebugLoc();
    if ((!isKnown && !isElsewhere(callee)) || !location || !isUsers(*call.getFunction()))
      return nullptr;
    SmallVector<Constant *> receivers;
    const auto add = [&](int32_t slot, const std::optional<Object> &object) {
      if (!object ||
          (slot != librarySlot && object->type && !object->isPointer() && !object->isClass()))
        return;
      const auto [type, bytes] = object->element();
      receivers.push_back(ConstantStruct::getAnon(
          {text(object->variable), text(object->members), text(type), ir.getInt64(bytes),
           ir.getInt32(uint32_t(slot)), ir.getInt32(uint32_t(object->passedOn))}));
    };
    const bool isLibrary = isKnown && !isUsers(callee);
    if (isLibrary) {
      add(librarySlot, libraryReceiver(call));
    } else {
      for (unsigned index = 0; index < call.arg_size(); ++index)
        add(int32_t(index), objectAt(call, index));
      if (call.getType()->isPointerTy())
        add(resultSlot, destinationOf(call));
    }
    if (!isKnown && receivers.empty())
      return nullptr;
    Constant *list =
        receivers.empty()
            ? ConstantPointerNull::get(ir.getPtrTy())
            : constant(ConstantArray::get(ArrayType::get(receivers[0]->getType(), receivers.size()),
                                          receivers));
    return constant(ConstantStruct::getAnon(
        {text(absolutePath(*location->getFile())), text(demangle(call.getFunction()->getName())),
         text(isLibrary ? libraryName(callee) : demangle(callee.getName())), list,
         ir.getInt32(receivers.size()), ir.getInt32(location->getLine())}));
  }

  void watchCall(CallBase &call, const Watch &watch) {
    SmallVector<Value *> numbers(call.arg_begin(), call.arg_begin() + watch.arguments);
    if (watch.event == FreeingInStream)
      numbers.push_back(ir.getInt64(calleeOf(call)->getName().ends_with("_ptsz")));
    // Once a free has returned, another thread may have been given the address.
    if (watch.allocates())
      after(call, watch.event, numbers, &call, watch.kind);
    else
      before(call, watch.event, numbers);
  }

  Value *before(CallBase &call, MemoryEvent event, ArrayRef<Value *> numbers) {
    ir.SetInsertPoint(&call);
    return emit(event, numbers, nullptr, {});
  }

  /// What is added later runs earlier.
  void after(CallBase &call, MemoryEvent event, ArrayRef<Value *> numbers, Value *error = nullptr,
             MemoryKind kind = {}) {
    if (auto *invoke = dyn_cast<InvokeInst>(&call)) {
      SplitCriticalEdge(invoke, 0);
      ir.SetInsertPoint(invoke->getNormalDest()->getFirstInsertionPt());
    } else {
      ir.SetInsertPoint(call.getNextNode());
    }
    ir.SetCurrentDebugLocation(call.getDebugLoc());
    emit(event, numbers, error, kind);
  }

  Value *emit(MemoryEvent event, ArrayRef<Value *> numbers, Value *error, MemoryKind kind) {
    SmallVector<Value *> arguments{ir.getInt32(uint32_t(event)), ir.getInt32(uint32_t(kind)),
                                   error ? error : ir.getInt32(0)};
    for (Value *number : numbers)
      arguments.push_back(number->getType()->isPointerTy()
                              ? ir.CreatePtrToInt(number, ir.getInt64Ty())
                              : ir.CreateZExtOrTrunc(number, ir.getInt64Ty()));
    arguments.resize(announce.arg_size(), ir.getInt64(0));
    return ir.CreateCall(&announce, arguments);
  }

  Constant *constant(Constant *value) {
    Constant *&global = constants[value];
    if (!global)
      global = new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                  GlobalValue::PrivateLinkage, value, "gpuinst.site");
    return global;
  }

  Constant *text(StringRef value) {
    return constant(ConstantDataArray::getString(module.getContext(), value));
  }

  Module &module;
  Function &announce;
  IRBuilder<> ir;
  Libraries libraries;
  SetVector<Function *> allocating; ///< Those that call an allocator, at any depth.
  DenseMap<Constant *, Constant *> constants;
};

} // namespace

void announceAllocations(Function &announce, Function &constructor) {
  Announcer(*announce.getParent(), announce).run(constructor);
}

} // namespace gpuinst
