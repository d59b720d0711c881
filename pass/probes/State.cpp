// Each function keeps the state in a frame of its own, which becomes registers. Only a call goes
// through memory:
//
//   f(x);  =>  parcel = frame; f(x, &parcel); frame = parcel;
#include "pass/probes/State.h"

#include "pass/Device.h"
#include "pass/policies/Timing.h"

#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Scalar/SROA.h>

using namespace llvm;

namespace gpuinst {
namespace {

using Functions = SetVector<Function *>;

AllocaInst *newLocal(Function &function, Type *type, Align alignment) {
  AllocaInst *local = IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(type);
  local->setAlignment(std::max(local->getAlign(), alignment));
  return local;
}

void replaceIn(Function &function, GlobalVariable &variable, Value *copy) {
  convertUsersOfConstantsToInstructions(&variable, &function);
  variable.replaceUsesWithIf(copy, [&](const Use &use) {
    const auto *user = dyn_cast<Instruction>(use.getUser());
    return user && user->getFunction() == &function;
  });
}

bool reaches(const CallBase &call, const Functions &carriers, bool throughPointers) {
  auto *callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
  return callee ? !isKernel(*callee) && carriers.contains(callee)
                : throughPointers && call.isIndirectCall();
}

/// Adds the callers of the carriers. A call through a pointer may reach any function whose address
/// is taken, so either all of those carry the state or none does. Returns whether they do.
bool addCallers(Module &module, Functions &carriers) {
  auto isPointedAt = [](const Function *function) {
    return !function->isDeclaration() && !isKernel(*function) &&
           function->hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true);
  };
  bool throughPointers = false;
  for (size_t known = 0; std::exchange(known, carriers.size()) != carriers.size();) {
    throughPointers = any_of(carriers, isPointedAt);
    for (Function &function : module)
      if (!carriers.contains(&function) &&
          ((throughPointers && isPointedAt(&function)) ||
           any_of(instructions(function), [&](const Instruction &instruction) {
             const auto *call = dyn_cast<CallBase>(&instruction);
             return call && reaches(*call, carriers, throughPointers);
           })))
        carriers.insert(&function);
  }
  return throughPointers;
}

FunctionType *withParcel(FunctionType *type) {
  SmallVector<Type *> parameters(type->params());
  parameters.push_back(PointerType::getUnqual(type->getContext()));
  return FunctionType::get(type->getReturnType(), parameters, type->isVarArg());
}

Function &addParameter(Function &old, FunctionAnalysisManager &analyses) {
  analyses.clear(old, old.getName());
  Function *wider = Function::Create(withParcel(old.getFunctionType()), old.getLinkage());
  old.getParent()->getFunctionList().insert(old.getIterator(), wider);
  wider->copyAttributesFrom(&old);
  wider->setComdat(old.getComdat());
  wider->copyMetadata(&old, 0);
  wider->takeName(&old);
  wider->splice(wider->begin(), &old);
  for (auto [before, after] : zip_first(old.args(), wider->args()))
    before.replaceAllUsesWith(&after);
  old.replaceAllUsesWith(wider);
  old.eraseFromParent();
  return *wider;
}

CallInst *addArgument(CallBase &old, Value *parcel) {
  SmallVector<Value *> arguments(old.args());
  const unsigned position = old.getFunctionType()->getNumParams();
  arguments.insert(arguments.begin() + position, parcel);
  CallInst *call = IRBuilder<>(&old).CreateCall(withParcel(old.getFunctionType()),
                                                old.getCalledOperand(), arguments);
  const AttributeList attributes = old.getAttributes();
  SmallVector<AttributeSet> ofArguments;
  for (unsigned index = 0; index < old.arg_size(); ++index)
    ofArguments.push_back(attributes.getParamAttrs(index));
  ofArguments.insert(ofArguments.begin() + position, AttributeSet());
  call->setAttributes(AttributeList::get(old.getContext(), attributes.getFnAttrs(),
                                         attributes.getRetAttrs(), ofArguments));
  call->removeFnAttr(Attribute::Memory);
  call->setCallingConv(old.getCallingConv());
  old.replaceAllUsesWith(call);
  old.eraseFromParent();
  return call;
}

void addUsers(Value &value, Functions &users) {
  for (User *user : value.users())
    if (auto *instruction = dyn_cast<Instruction>(user))
      users.insert(instruction->getFunction());
    else
      addUsers(*user, users);
}

} // namespace

void giveOwnCopy(GlobalVariable &variable, Function &function) {
  AllocaInst *copy = newLocal(function, variable.getValueType(), variable.getAlign().valueOrOne());
  replaceIn(function, variable, copy);
  if (copy->use_empty())
    copy->eraseFromParent();
  else
    IRBuilder<>(startOf(function)).CreateStore(variable.getInitializer(), copy);
}

void carryThroughCalls(Module &module, ArrayRef<GlobalVariable *> variables,
                       function_ref<Constant *(GlobalVariable &, const Function &)> startIn,
                       FunctionAnalysisManager &analyses) {
  Functions carriers;
  SmallVector<GlobalVariable *> used;
  Align alignment;
  for (GlobalVariable *variable : variables) {
    variable->removeDeadConstantUsers();
    if (variable->use_empty())
      continue;
    addUsers(*variable, carriers);
    used.push_back(variable);
    alignment = std::max(alignment, module.getDataLayout().getPreferredAlign(variable));
  }
  uint64_t bytes = 0;
  SmallVector<uint64_t> offsets;
  for (const GlobalVariable *variable : used) {
    offsets.push_back(alignTo(bytes, module.getDataLayout().getPreferredAlign(variable)));
    bytes = offsets.back() + module.getDataLayout().getTypeAllocSize(variable->getValueType());
  }
  Type *type = ArrayType::get(Type::getInt8Ty(module.getContext()), bytes);
  auto copy = [&](Instruction *before, Value *to, Value *from) {
    IRBuilder<> ir(before);
    for (const auto [variable, offset] : zip(used, offsets)) {
      auto at = [&](Value *base) { return ir.CreateConstGEP1_64(ir.getInt8Ty(), base, offset); };
      ir.CreateStore(ir.CreateLoad(variable->getValueType(), at(from)), at(to));
    }
  };

  const bool throughPointers = addCallers(module, carriers);
  std::vector<SmallVector<CallBase *>> calls;
  for (Function *carrier : carriers) {
    calls.emplace_back();
    for (Instruction &instruction : instructions(*carrier))
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && reaches(*call, carriers, throughPointers))
        calls.back().push_back(call);
  }
  for (auto [carrier, ownCalls] : zip(carriers, calls)) {
    Function &function = isKernel(*carrier) ? *carrier : addParameter(*carrier, analyses);
    function.removeFnAttr(Attribute::Memory);
    AllocaInst *frame = newLocal(function, type, alignment);
    IRBuilder<> ir(startOf(function));
    for (const auto [variable, offset] : zip(used, offsets)) {
      Value *member = ir.CreateConstGEP1_64(ir.getInt8Ty(), frame, offset);
      replaceIn(function, *variable, member);
      if (isKernel(function))
        ir.CreateStore(startIn(*variable, function), member);
    }
    if (!isKernel(function)) {
      Argument *parcel = function.getArg(function.arg_size() - 1);
      copy(startOf(function), frame, parcel);
      for (BasicBlock &block : function)
        if (isa<ReturnInst>(block.getTerminator()))
          copy(block.getTerminator(), parcel, frame);
    }
    AllocaInst *parcel = ownCalls.empty() ? nullptr : newLocal(function, type, alignment);
    for (CallBase *old : ownCalls) {
      CallInst *call = addArgument(*old, parcel);
      copy(call, parcel, frame);
      copy(call->getNextNode(), frame, parcel);
    }
    promoteCopies(function, analyses);
  }
  for (GlobalVariable *variable : variables) {
    variable->removeDeadConstantUsers();
    variable->eraseFromParent();
  }
}

void promoteCopies(Function &function, FunctionAnalysisManager &analyses) {
  analyses.invalidate(function, PreservedAnalyses::none());
  if (!function.hasOptNone())
    analyses.invalidate(function, SROAPass(SROAOptions::PreserveCFG).run(function, analyses));
}

} // namespace gpuinst
