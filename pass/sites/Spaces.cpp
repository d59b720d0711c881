#include "pass/sites/Spaces.h"

#include "pass/Compilation.h"
#include "pass/Device.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace gpuinst {
namespace {

Space spaceOfType(const Value &value) {
  switch (value.getType()->getPointerAddressSpace()) {
  case NVPTXAS::ADDRESS_SPACE_GLOBAL:
    return Space::Global;
  case NVPTXAS::ADDRESS_SPACE_SHARED:
    return Space::Shared;
  case NVPTXAS::ADDRESS_SPACE_CONST:
    return Space::Constant;
  case NVPTXAS::ADDRESS_SPACE_LOCAL:
    return Space::Local;
  case NVPTXAS::ADDRESS_SPACE_SHARED_CLUSTER:
    return Space::Cluster;
  case NVPTXAS::ADDRESS_SPACE_PARAM:
    return Space::Parameter;
  default:
    return Space::Generic;
  }
}

/// A by-value struct that the kernel only reads stays where the launch put it.
bool isReadOnlyParameter(const Value *object) {
  const auto *argument = dyn_cast<Argument>(object);
  return argument && argument->hasByValAttr() && isKernel(*argument->getParent()) &&
         (argument->hasAttribute(Attribute::ReadOnly) ||
          argument->getAttributes().hasAttribute("nvvm.grid_constant"));
}

Space spaceOfObject(const Value &object) {
  if (const Space space = spaceOfType(object); space != Space::Generic)
    return space;
  if (isa<AllocaInst>(object))
    return Space::Local;
  if (isReadOnlyParameter(&object))
    return Space::Parameter;
  if (const auto *argument = dyn_cast<Argument>(&object))
    return argument->hasByValAttr()           ? Space::Local
           : isKernel(*argument->getParent()) ? Space::Global
                                              : Space::Generic;
  // The host can pass only global pointers, inside a struct too.
  if (const auto *load = dyn_cast<LoadInst>(&object);
      load && isReadOnlyParameter(getUnderlyingObject(load->getPointerOperand())))
    return Space::Global;
  return Space::Generic;
}

Space commonSpace(const Value &pointer, function_ref<Space(const Value &)> ofObject) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/32);
  erase_if(objects, [](const Value *object) { return isa<ConstantData>(object); });
  const auto spaces = map_to_vector(objects, [&](const Value *v) { return ofObject(*v); });
  return !spaces.empty() && all_equal(spaces) ? spaces.front() : Space::Generic;
}

/// `calls` is how many more call sites may be looked at.
Space spaceThroughCalls(const Value &pointer, int &calls) {
  return commonSpace(pointer, [&](const Value &object) {
    const auto *parameter = dyn_cast<Argument>(&object);
    if (const Space space = spaceOfObject(object); space != Space::Generic || !parameter)
      return space;
    const Function &function = *parameter->getParent();
    if (compilation().isRelocatable && !function.hasLocalLinkage())
      return Space::Generic;
    SmallVector<Space> spaces;
    for (const Use &use : function.uses()) {
      const auto *call = dyn_cast<CallBase>(use.getUser());
      if (!call || !call->isCallee(&use) || call->getCalledFunction() != &function || --calls < 0)
        return Space::Generic;
      spaces.push_back(spaceThroughCalls(*call->getArgOperand(parameter->getArgNo()), calls));
    }
    return !spaces.empty() && all_equal(spaces) ? spaces.front() : Space::Generic;
  });
}

} // namespace

Space spaceFromCallers(const Value &pointer) {
  int calls = 64;
  const Space space =
      pointer.getType()->isPointerTy() ? spaceThroughCalls(pointer, calls) : Space::Generic;
  return is_contained({Space::Global, Space::Shared, Space::Local}, space) ? space : Space::Generic;
}

Space spaceOf(const Value &pointer) {
  if (!pointer.getType()->isPointerTy()) {
    const auto *cast = dyn_cast<PtrToIntOperator>(&pointer);
    return cast ? spaceOf(*cast->getPointerOperand()) : Space::Generic;
  }
  if (const Space space = spaceOfType(pointer); space != Space::Generic)
    return space;
  return commonSpace(pointer, spaceOfObject);
}

} // namespace gpuinst
