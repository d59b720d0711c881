#include "pass/host/Objects.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;
using namespace llvm::dwarf;

namespace gpuinst {
namespace {

/// Without qualifiers and aliases. With `keepsAliases`, those outside classes stay, like uint32_t.
const DIType *plain(const DIType *type, bool keepsAliases = false) {
  while (const auto *derived = dyn_cast_or_null<DIDerivedType>(type)) {
    const Tag tag = derived->getTag();
    if (tag == DW_TAG_typedef ? keepsAliases && !isa_and_nonnull<DIType>(derived->getScope())
                              : !is_contained({DW_TAG_const_type, DW_TAG_volatile_type,
                                               DW_TAG_restrict_type, DW_TAG_atomic_type},
                                              tag))
      break;
    type = derived->getBaseType();
  }
  return type;
}

uint64_t bytesOf(const DIType *type) { return plain(type) ? plain(type)->getSizeInBits() / 8 : 0; }

const DIDerivedType *asPointer(const DIType *type) {
  const auto *derived = dyn_cast_or_null<DIDerivedType>(plain(type));
  return derived && is_contained(
                        {DW_TAG_pointer_type, DW_TAG_reference_type, DW_TAG_rvalue_reference_type},
                        derived->getTag())
             ? derived
             : nullptr;
}

const DIType *resultType(const Function &function) {
  const DISubprogram *source = function.getSubprogram();
  return source && source->getType()->getTypeArray().size() != 0
             ? source->getType()->getTypeArray()[0]
             : nullptr;
}

/// In an optimised build clang has already turned most declarations into assignments.
const DILocalVariable *variableOf(AllocaInst &local) {
  if (const auto declarations = findDVRDeclares(&local); !declarations.empty())
    return declarations.front()->getVariable();
  const auto assignments = at::getDVRAssignmentMarkers(&local);
  return assignments.empty() ? nullptr : assignments.front()->getVariable();
}

/// A byte of an object. The IR's types do not say which member that is, but the source's do.
struct Place {
  Object object;
  uint64_t offset = 0;
  bool hasUnknownIndex = false;
  AllocaInst *local = nullptr; ///< The variable that it is reached from.

  /// Goes into members and elements, down to a pointer or to the first thing of at most `bytes`.
  void narrow(uint64_t bytes) {
    if (const uint64_t size = bytesOf(object.type); size != 0 && offset >= size)
      index(size);
    while (offset != 0 || bytesOf(object.type) > bytes)
      if (const auto *whole = dyn_cast_or_null<DICompositeType>(plain(object.type));
          !whole || !enter(*whole))
        break;
    if (std::exchange(hasUnknownIndex, false) && !StringRef(object.members).contains("[]"))
      object.members += "[]";
  }

  /// Goes into first members down to this class, if it is among them.
  void narrowTo(const DIScope *wanted) {
    Place inner = *this;
    while (const auto *whole = dyn_cast_or_null<DICompositeType>(plain(inner.object.type))) {
      if (whole == wanted && inner.object.members != object.members)
        *this = inner;
      if (whole == wanted || !inner.enter(*whole))
        return;
    }
  }

private:
  void index(uint64_t size) {
    object.members += hasUnknownIndex ? "[]" : "[" + std::to_string(offset / size) + "]";
    offset %= size;
  }

  bool enter(const DICompositeType &whole) {
    if (whole.getTag() == DW_TAG_array_type && bytesOf(whole.getBaseType()) != 0) {
      object.type = whole.getBaseType();
      index(bytesOf(object.type));
      return true;
    }
    const DIDerivedType *found = nullptr;
    // Of members that overlap, as an empty base does the next one, the largest counts.
    for (const DINode *element : whole.getElements())
      if (const auto *member = dyn_cast<DIDerivedType>(element);
          member && is_contained({DW_TAG_member, DW_TAG_inheritance}, member->getTag()) &&
          !member->isStaticMember() &&
          offset - member->getOffsetInBits() / 8 < bytesOf(member->getBaseType()) &&
          (!found || bytesOf(member->getBaseType()) > bytesOf(found->getBaseType())))
        found = member;
    if (!found)
      return false;
    if (!found->getName().empty())
      object.members += "." + found->getName().str();
    offset -= found->getOffsetInBits() / 8;
    object.type = found->getBaseType();
    return true;
  }
};

/// Chains of pointers are short in real code, and this ends a cycle.
constexpr unsigned mostSteps = 16;

std::optional<Place> locate(Value *address, unsigned steps);

std::optional<Place> storeOf(Value &value, unsigned steps) {
  for (User *user : value.users())
    if (auto *store = dyn_cast<StoreInst>(user); store && store->getValueOperand() == &value)
      if (std::optional<Place> place = locate(store->getPointerOperand(), steps)) {
        place->narrow(0);
        return place;
      }
  return std::nullopt;
}

std::optional<Place> pointee(std::optional<Place> place) {
  if (place)
    place->narrow(0);
  if (!place || !asPointer(place->object.type))
    return std::nullopt;
  place->object.type = asPointer(place->object.type)->getBaseType();
  return place;
}

std::optional<Place> locateLoaded(LoadInst &load, unsigned steps) {
  std::optional<Place> place = pointee(locate(load.getPointerOperand(), steps));
  if (place && place->local == load.getPointerOperand())
    for (User *user : place->local->users())
      if (auto *store = dyn_cast<StoreInst>(user))
        if (auto *parameter = dyn_cast<Argument>(store->getValueOperand()))
          place->object.passedOn = int32_t(parameter->getArgNo());
  return place;
}

/// The element of a container or smart pointer, or the object that `new` made.
std::optional<Place> locateResult(CallBase &call, unsigned steps) {
  const Function *callee = call.getCalledFunction();
  const StringRef name =
      callee && callee->getSubprogram() ? callee->getSubprogram()->getName() : "";
  if (!is_contained({"operator[]", "operator->", "operator*"}, name) || call.arg_empty())
    return pointee(storeOf(call, steps));
  std::optional<Place> place = locate(call.getArgOperand(0), steps);
  if (!place)
    return std::nullopt;
  place->narrow(call.getParamDereferenceableBytes(0));
  if (name == "operator[]")
    place->object.members += "[]";
  place->object.type = resultType(*callee);
  return pointee(place);
}

std::optional<Place> locate(Value *address, unsigned steps) {
  if (++steps > mostSteps)
    return std::nullopt;
  if (auto *local = dyn_cast<AllocaInst>(address))
    if (const DILocalVariable *variable = variableOf(*local))
      return Place{
          {variable->isArtificial() ? "" : variable->getName().str(), "", variable->getType()},
          0,
          false,
          local};
  if (auto *global = dyn_cast<GlobalVariable>(address)) {
    SmallVector<DIGlobalVariableExpression *, 1> found;
    global->getDebugInfo(found);
    if (!found.empty())
      return Place{
          {found[0]->getVariable()->getName().str(), "", found[0]->getVariable()->getType()}};
  }
  if (auto *result = dyn_cast<Argument>(address); result && result->hasStructRetAttr())
    return Place{{"", "", resultType(*result->getParent()), int32_t(result->getArgNo())}};
  if (auto *load = dyn_cast<LoadInst>(address))
    return locateLoaded(*load, steps);
  if (auto *call = dyn_cast<CallBase>(address))
    return locateResult(*call, steps);
  auto *step = dyn_cast<GEPOperator>(address);
  if (!step)
    return std::nullopt;
  std::optional<Place> place = locate(step->getPointerOperand(), steps);
  SmallMapVector<Value *, APInt, 4> indices;
  APInt offset(64, 0);
  const auto *instruction = dyn_cast<Instruction>(address);
  const auto *global = dyn_cast<GlobalValue>(getUnderlyingObject(address));
  if (!place || (!instruction && !global) ||
      !step->collectOffset(instruction ? instruction->getDataLayout() : global->getDataLayout(), 64,
                           indices, offset) ||
      offset.isNegative())
    return std::nullopt;
  place->offset += offset.getZExtValue();
  place->hasUnknownIndex |= !indices.empty();
  return place;
}

/// Directly, or through the unnamed variable that serves a function with several returns.
bool isReturned(Value &value) {
  return any_of(value.users(), [&](User *user) {
    auto *store = dyn_cast<StoreInst>(user);
    auto *slot = store ? dyn_cast<AllocaInst>(store->getPointerOperand()) : nullptr;
    return isa<ReturnInst>(user) ||
           (slot && slot != &value && !variableOf(*slot) && any_of(slot->users(), [](User *reader) {
              return isa<LoadInst>(reader) && any_of(reader->users(), IsaPred<ReturnInst>);
            }));
  });
}

/// A local variable often holds an address only on its way to a member, a parameter or the caller.
Object followed(Place place) {
  Object &object = place.object;
  if (!place.local || object.passedOn != noSlot)
    return object;
  for (User *user : place.local->users()) {
    if (!isa<LoadInst>(user))
      continue;
    if (isReturned(*user))
      object.passedOn = resultSlot;
    else if (const std::optional<Place> next = storeOf(*user, 0);
             next && object.members.empty() && object.isPointer() &&
             (next->object.passedOn != noSlot || object.element().second == 0))
      return next->object;
  }
  return object;
}

} // namespace

bool Object::isPointer() const { return asPointer(type); }

bool Object::isClass() const {
  return plain(type) &&
         is_contained({DW_TAG_class_type, DW_TAG_structure_type}, plain(type)->getTag());
}

std::pair<std::string, uint64_t> Object::element() const {
  const DIType *element = isPointer() ? asPointer(type)->getBaseType() : nullptr;
  if (isClass() && !cast<DICompositeType>(plain(type))->getTemplateParams().empty())
    if (const auto *first = dyn_cast<DITemplateTypeParameter>(
            cast<DICompositeType>(plain(type))->getTemplateParams()[0]))
      element = first->getType();
  while (plain(element) && plain(element)->getTag() == DW_TAG_array_type)
    element = cast<DICompositeType>(plain(element))->getBaseType();
  if (bytesOf(element) == 0)
    return {};
  const StringRef name = plain(element, /*keepsAliases=*/true)->getName();
  return {name.empty() && asPointer(element) ? "pointer" : name.str(), bytesOf(element)};
}

std::optional<Object> objectAt(CallBase &call, unsigned argument) {
  Value *address = call.getArgOperand(argument);
  std::optional<Place> place = locate(address, 0);
  if (!place)
    return std::nullopt;
  // A struct and its first member have one address. A reference or `this` has its size with it.
  Type *type = call.getParamStructRetType(argument);
  if (auto *step = dyn_cast<GetElementPtrInst>(address); step && !type)
    type = step->getResultElementType();
  uint64_t bytes = call.getParamDereferenceableBytes(argument);
  if (type)
    bytes = type->isPointerTy() ? 0 : call.getDataLayout().getTypeAllocSize(type).getFixedValue();
  else if (!isa<Constant>(address))
    bytes = UINT64_MAX;
  place->narrow(bytes);
  // Nor does the size tell a struct from its only member, but a method's class does.
  if (const auto *callee =
          dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
      callee && callee->getSubprogram() && argument == 0)
    place->narrowTo(callee->getSubprogram()->getScope());
  return followed(*place);
}

std::optional<Object> sourceOf(LoadInst &load) {
  std::optional<Place> place = locate(load.getPointerOperand(), 0);
  if (!place)
    return std::nullopt;
  place->narrow(0);
  return place->object;
}

std::optional<Object> destinationOf(Value &value) {
  if (const std::optional<Place> place = storeOf(value, 0))
    return followed(*place);
  return isReturned(value) ? std::optional(Object{.passedOn = resultSlot}) : std::nullopt;
}

} // namespace gpuinst
