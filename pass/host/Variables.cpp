// Lists a unit's __device__ variables on the device, since the host knows only those that it uses.
#include "pass/Compilation.h"
#include "pass/host/Allocations.h"
#include "runtime-host/AllocationSites.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// The IR's integers have no sign.
std::string nameOf(Type *type) {
  if (auto *record = dyn_cast<StructType>(type); record && record->hasName())
    return record->getName().split('.').second.split('.').first.str();
  if (type->isIntegerTy())
    return "int" + std::to_string(type->getIntegerBitWidth());
  return type->isFloatTy()     ? "float"
         : type->isDoubleTy()  ? "double"
         : type->isPointerTy() ? "pointer"
                               : "";
}

Constant *padded(LLVMContext &context, std::string text, size_t size) {
  text.resize(size - 1);
  return ConstantDataArray::getString(context, text);
}

Constant *describe(GlobalVariable &variable) {
  LLVMContext &context = variable.getContext();
  IRBuilder<> ir(context);
  Type *element = variable.getValueType();
  uint64_t columns = 0;
  // An array that ends in zeros is an unnamed struct of its first elements and the rest.
  for (unsigned depth = 0;; ++depth, element = element->getContainedType(0)) {
    if (element->isArrayTy())
      columns = depth == 0 ? 0 : element->getArrayNumElements();
    else if (auto *parts = dyn_cast<StructType>(element);
             !parts || parts->hasName() || !parts->isPacked() || parts->getNumElements() == 0)
      break;
  }
  const DataLayout &layout = variable.getDataLayout();
  return ConstantStruct::getAnon(
      {ConstantExpr::getAddrSpaceCast(&variable, ir.getPtrTy()),
       ir.getInt64(layout.getTypeAllocSize(variable.getValueType())),
       ir.getInt64(layout.getTypeAllocSize(element)), ir.getInt64(columns),
       padded(context, demangle(variable.getName().split('.').first), sizeof(DeviceVariable::name)),
       padded(context, nameOf(element), sizeof(DeviceVariable::elementType))});
}

} // namespace

void listVariables(Module &module) {
  SmallVector<Constant *> entries;
  for (GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_GLOBAL && !variable.isDeclaration() &&
        !variable.hasPrivateLinkage() && !variable.getName().starts_with("__gpuinst") &&
        !variable.getName().starts_with("llvm.") && any_of(variable.users(), [](const User *user) {
          return isa<Instruction>(user) || any_of(user->users(), [](const User *next) {
                   return isa<Instruction, ConstantExpr>(next);
                 });
        }))
      entries.push_back(describe(variable));
  if (entries.empty())
    return;
  Constant *list =
      ConstantArray::get(ArrayType::get(entries[0]->getType(), entries.size()), entries);
  appendToCompilerUsed(module, new GlobalVariable(module, list->getType(), /*isConstant=*/false,
                                                  GlobalValue::ExternalLinkage, list,
                                                  variablesSymbol + moduleId(module), nullptr,
                                                  GlobalValue::NotThreadLocal,
                                                  NVPTXAS::ADDRESS_SPACE_GLOBAL));
}

} // namespace gpuinst
