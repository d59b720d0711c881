#include "pass/probes/MapTypes.h"

#include "pass/probes/Verifier.h"

#include <gpuinst/Records.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace gpuinst {
namespace {

using probe::abi::MapKind;
using probe::abi::Number;
using probe::abi::Rule;

constexpr StringLiteral rowCall = "__gpuinst_probe_row", updateCall = "__gpuinst_probe_update",
                        pushCall = "__gpuinst_probe_push";

const DIType *withoutAliases(const DIType *type) {
  while (type && is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type}, type->getTag()))
    type = cast<DIDerivedType>(type)->getBaseType();
  return type;
}

/// "Max" for gpuinst::probe::Max<int>, and nothing for a type that is not of that namespace.
StringRef ownName(const DIType *type) {
  const auto *scope = dyn_cast_or_null<DINamespace>(type ? type->getScope() : nullptr);
  return scope && scope->getName() == "probe" ? type->getName().split('<').first : "";
}

const DITemplateParameter *parameter(const DIType *type, StringRef name) {
  for (const DITemplateParameter *each : cast<DICompositeType>(type)->getTemplateParams())
    if (each->getName() == name)
      return each;
  return nullptr;
}

std::optional<Rule> ruleOf(const DIType *type) {
  return StringSwitch<std::optional<Rule>>(ownName(type))
      .Case("Counter", Rule::Sum)
      .Case("Histogram", Rule::Histogram)
      .Case("Max", Rule::Max)
      .Case("Min", Rule::Min)
      .Case("Last", Rule::Value)
      .Default(std::nullopt);
}

MapKind kindOf(const DIType *type) {
  return StringSwitch<MapKind>(ownName(type))
      .Case("PerSite", MapKind::Site)
      .Case("PerThread", MapKind::Thread)
      .Case("PerWarp", MapKind::Warp)
      .Case("PerBlock", MapKind::Block)
      .Case("Array", MapKind::Array)
      .Case("HashMap", MapKind::Hash)
      .Case("Stream", MapKind::Stream)
      .Default(MapKind::Total);
}

std::optional<Number> numberOf(const DIType *type) {
  type = withoutAliases(type);
  if (ownName(type) == "Time" || ownName(type) == "Address")
    return ownName(type) == "Time" ? Number::Time : Number::Address;
  if (type && type->getTag() == dwarf::DW_TAG_enumeration_type)
    return numberOf(cast<DICompositeType>(type)->getBaseType());
  const auto *basic = dyn_cast_or_null<DIBasicType>(type);
  if (!basic || basic->getSizeInBits() > 64)
    return std::nullopt;
  if (basic->getEncoding() == dwarf::DW_ATE_float)
    return basic->getSizeInBits() < 32 ? std::nullopt : std::optional(Number::Float);
  return basic->getSignedness() == DIBasicType::Signedness::Signed ? Number::Signed
                                                                   : Number::Unsigned;
}

/// The members and bases of a struct. Nothing for any other type.
SmallVector<const DIDerivedType *> partsOf(const DIType *type) {
  SmallVector<const DIDerivedType *> parts;
  if (type &&
      is_contained({dwarf::DW_TAG_structure_type, dwarf::DW_TAG_class_type}, type->getTag()))
    for (const DINode *node : cast<DICompositeType>(type)->getElements())
      if (const auto *part = dyn_cast<DIDerivedType>(node);
          part && !part->isStaticMember() &&
          is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, part->getTag()))
        parts.push_back(part);
  return parts;
}

bool holdsMap(const DIType *type) {
  type = withoutAliases(type);
  if (type && type->getTag() == dwarf::DW_TAG_array_type)
    return holdsMap(cast<DICompositeType>(type)->getBaseType());
  return ruleOf(type) || kindOf(type) != MapKind::Total ||
         any_of(partsOf(type), [](const DIDerivedType *p) { return holdsMap(p->getBaseType()); });
}

std::string within(const std::string &outer, const DIDerivedType &part) {
  return outer + (outer.empty() || part.getName().empty() ? "" : "_") + part.getName().str();
}

} // namespace

Error MapTypes::describe(Module &module) {
  for (GlobalVariable &global : module.globals()) {
    SmallVector<DIGlobalVariableExpression *, 1> descriptions;
    global.getDebugInfo(descriptions);
    const DIGlobalVariable *variable =
        descriptions.empty() ? nullptr : descriptions[0]->getVariable();
    if (!variable || !holdsMap(variable->getType()))
      continue;
    indices[&global] = set.maps.size();
    appendToCompilerUsed(module, {&global});
    if (const std::string problem = isState(global) ? "cannot be local" : describe(*variable);
        !problem.empty())
      return createStringError(variable->getFilename() + ":" + Twine(variable->getLine()) +
                               ": the map " + variable->getName() + " " + problem);
  }
  return Error::success();
}

std::string MapTypes::describe(const DIGlobalVariable &variable) {
  const DIType *type = withoutAliases(variable.getType());
  MapType &map = set.maps.emplace_back(MapType{.probe = probe.str(),
                                               .name = variable.getName().str(),
                                               .kind = kindOf(type),
                                               .firstField = unsigned(set.fields.size())});
  const DIType *row =
      map.kind == MapKind::Total ? type : withoutAliases(parameter(type, "Row")->getType());
  const uint32_t keyBytes = map.kind == MapKind::Hash ? 8 : 0;
  map.rowWords = divideCeil(keyBytes + row->getSizeInBits() / 8, 8);
  if (map.kind != MapKind::Total && map.kind != MapKind::Site) {
    const auto *capacity = cast<DITemplateValueParameter>(parameter(type, "capacity"));
    map.capacity = mdconst::extract<ConstantInt>(capacity->getValue())->getZExtValue();
    uint64_t words = 0;
    for (const MapType &each : set.maps)
      words += uint64_t(each.capacity) * each.rowWords;
    if (map.capacity == 0 || words > mostMapWords)
      return "needs a capacity above 0, and all maps together must fit 1 GiB";
  }
  if (map.kind == MapKind::Stream)
    return addNumbers(row, "", 0, Rule::Value);
  if (map.kind == MapKind::Hash)
    if (std::string problem = addNumbers(parameter(type, "Key")->getType(), "", 0, Rule::Key);
        !problem.empty())
      return problem;
  return addCells(row, ruleOf(row) ? map.name : "", keyBytes);
}

std::string MapTypes::addCells(const DIType *type, const std::string &name, uint32_t offset) {
  type = withoutAliases(type);
  if (const std::optional<Rule> rule = ruleOf(type)) {
    const DITemplateParameter *held = parameter(type, "T");
    const std::optional<Number> number = held ? numberOf(held->getType()) : Number::Unsigned;
    if (!number)
      return "has the cell " + name + ", which does not hold a number";
    if (rule == Rule::Value && set.maps.back().capacity == 0)
      return "has no capacity, so " + name + " cannot be a Last: use Min or Max";
    set.fields.push_back({unsigned(set.maps.size() - 1), name, *rule, *number, offset,
                          uint32_t(type->getSizeInBits() / 8)});
    return "";
  }
  const auto parts = partsOf(type);
  if (parts.empty() || !ownName(type).empty())
    return "has " + (name.empty() ? "a row" : "the field " + name) +
           " that is not a Counter, Histogram, Min, Max or Last, or a struct of those";
  for (const DIDerivedType *part : parts)
    if (std::string problem = addCells(part->getBaseType(), within(name, *part),
                                       offset + part->getOffsetInBits() / 8);
        !problem.empty())
      return problem;
  return "";
}

std::string MapTypes::addNumbers(const DIType *type, const std::string &name, uint32_t offset,
                                 Rule rule) {
  type = withoutAliases(type);
  if (const std::optional<Number> number = numberOf(type)) {
    set.fields.push_back({unsigned(set.maps.size() - 1),
                          !name.empty()       ? name
                          : rule == Rule::Key ? "key"
                                              : "value",
                          rule, *number, offset, uint32_t(type->getSizeInBits() / 8)});
    return "";
  }
  const auto parts = partsOf(type);
  if (parts.empty() || any_of(parts, std::mem_fn(&DIType::isBitField)))
    return "has " + (name.empty() ? "a type" : "the field " + name) +
           " that is not a number, or a struct of numbers with no bit-fields";
  for (const DIDerivedType *part : parts)
    if (std::string problem = addNumbers(part->getBaseType(), within(name, *part),
                                         offset + part->getOffsetInBits() / 8, rule);
        !problem.empty())
      return problem;
  return "";
}

Error MapTypes::numberCells(Function &hook) {
  Module &module = *hook.getParent();
  IRBuilder<> ir(module.getContext());
  auto call = [&](StringRef name, Type *result, ArrayRef<Value *> arguments) {
    const auto types = to_vector(map_range(arguments, std::mem_fn(&Value::getType)));
    auto *callee = cast<Function>(
        module.getOrInsertFunction(name, FunctionType::get(result, types, false)).getCallee());
    callee->setOnlyAccessesInaccessibleMemory();
    for (const auto kind :
         {Attribute::NoMerge, Attribute::Convergent, Attribute::NoUnwind, Attribute::WillReturn})
      callee->addFnAttr(kind);
    return ir.CreateCall(callee, arguments);
  };
  const char *undecided = "picks a map or a field at run time: name each in a branch of its own";

  SmallVector<CallInst *> rows, updates;
  for (Instruction &instruction : instructions(hook))
    if (isCallOf(instruction, rowCall) || isCallOf(instruction, pushCall))
      rows.push_back(cast<CallInst>(&instruction));
    else if (isCallOf(instruction, updateCall))
      updates.push_back(cast<CallInst>(&instruction));
  for (CallInst *row : rows) {
    const auto map = indices.find(row->getArgOperand(0)->stripPointerCasts());
    if (map == indices.end())
      return rejection(*row, undecided);
    ir.SetInsertPoint(row);
    SmallVector<Value *> arguments(row->args());
    arguments.front() = ir.getInt32(map->second);
    row->replaceAllUsesWith(
        call(isCallOf(*row, rowCall) ? findName : pushName, row->getType(), arguments));
    row->eraseFromParent();
  }
  for (CallInst *update : updates) {
    Value *cell = update->getArgOperand(0);
    int64_t offset = 0;
    Value *row = GetPointerBaseWithConstantOffset(cell, offset, module.getDataLayout());
    const bool isFound = isCallOf(*row, findName);
    if (!isFound && !indices.contains(row))
      return rejection(*update, undecided);
    const unsigned map =
        isFound ? cast<ConstantInt>(cast<CallInst>(row)->getArgOperand(0))->getZExtValue()
                : indices.at(row);
    offset += set.maps[map].kind == MapKind::Hash ? 8 : 0;
    const auto field = find_if(set.fields, [&](const MapField &each) {
      return each.map == map && each.offset == offset && each.rule != Rule::Key;
    });
    if (field == set.fields.end() || isFound != (set.maps[map].capacity != 0))
      return rejection(*update, "updates something that is no cell of a map");
    ir.SetInsertPoint(update);
    call(updateName, ir.getVoidTy(),
         {ir.getInt32(field - set.fields.begin()),
          isFound ? row : ConstantPointerNull::get(ir.getPtrTy()), update->getArgOperand(1)});
    update->eraseFromParent();
    if (cell != row)
      RecursivelyDeleteTriviallyDeadInstructions(cell);
  }
  return Error::success();
}

} // namespace gpuinst
