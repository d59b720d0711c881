#include "pass/source/Selection.h"

#include "pass/Device.h"
#include "pass/source/Files.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace gpuinst {
namespace {

constexpr StringLiteral verdictsName = "gpuinst.selection", skipAnnotation = "gpuinst_skip";
constexpr StringLiteral skippedKernel = "gpuinst-skipped";

/// Removes the opt-out annotations, which would keep their functions from being inlined away.
SmallPtrSet<const Value *, 8> takeOptedOut(Module &module) {
  SmallPtrSet<const Value *, 8> optedOut;
  GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
  if (!annotations)
    return optedOut;
  SmallVector<Constant *> others;
  for (Value *value : annotations->getInitializer()->operands()) {
    auto *entry = cast<Constant>(value);
    StringRef text;
    if (getConstantStringInfo(entry->getOperand(1), text) && text == skipAnnotation)
      optedOut.insert(entry->getOperand(0)->stripPointerCasts());
    else
      others.push_back(entry);
  }
  if (!others.empty()) {
    auto *type = ArrayType::get(others.front()->getType(), others.size());
    annotations->replaceInitializer(ConstantArray::get(type, others));
  } else {
    annotations->eraseFromParent();
  }
  for (const Value *function : optedOut)
    cast<Constant>(function)->removeDeadConstantUsers();
  return optedOut;
}

struct Verdict {
  bool isChosen = false;
  StringRef skipReason;
};

Verdict judge(const Function &function, const Settings &settings) {
  const auto names = spellings(function);
  SmallVector<std::string, 3> paths;
  if (const DISubprogram *subprogram = function.getSubprogram())
    paths = {absolutePath(*subprogram->getFile()), subprogram->getFilename().str(),
             sys::path::filename(subprogram->getFilename()).str()};
  auto lists = [&](StringRef kind, ArrayRef<std::string> queries, StringRef category) {
    return any_of(queries, [&](StringRef query) {
      return settings.selection->inSection("gpuinst", kind, query, category);
    });
  };

  if (lists("fun", names, "skip") || lists("src", paths, "skip") ||
      (isKernel(function) && lists("kernel", names, "skip")))
    return {.skipReason = "the selection list skips it"};
  if (isKernel(function) && is_contained(settings.narrowedKinds, "kernel") &&
      !lists("kernel", names, ""))
    return {.skipReason = "the selection list does not name it"};
  return {.isChosen = lists("fun", names, "") || lists("src", paths, "")};
}

} // namespace

SmallVector<std::string, 4> spellings(const Function &function) {
  SmallVector<std::string, 4> names{function.getName().str()};
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(names.front().c_str()))
    return names;
  for (char *name :
       {demangler.finishDemangle(nullptr, nullptr), demangler.getFunctionName(nullptr, nullptr),
        demangler.getFunctionBaseName(nullptr, nullptr)}) {
    if (name)
      names.emplace_back(name);
    free(name);
  }
  return names;
}

void recordSelection(Module &module, const Settings &settings) {
  LLVMContext &context = module.getContext();
  const auto optedOut = takeOptedOut(module);
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    Verdict verdict;
    if (optedOut.contains(&function))
      verdict.skipReason = "it is marked GPUINST_SKIP";
    else if (settings.selection)
      verdict = judge(function, settings);
    if (!verdict.isChosen && verdict.skipReason.empty())
      continue;
    if (isKernel(function) && !verdict.isChosen)
      function.addFnAttr(skippedKernel);
    module.getOrInsertNamedMetadata(verdictsName)
        ->addOperand(MDTuple::get(context, {function.getSubprogram(),
                                            MDString::get(context, function.getName()),
                                            MDString::get(context, verdict.skipReason)}));
  }
}

Definition definition(const DISubprogram &subprogram) {
  return {subprogram.getRawName(), subprogram.getFile(), subprogram.getLine()};
}

Selection::Selection(Module &module, const Settings &settings)
    : needsChoosing(any_of(settings.narrowedKinds, [](StringRef k) { return k != "kernel"; })) {
  if (needsChoosing)
    skipped.push_back({"all other functions", "the selection list does not name them"});
  NamedMDNode *verdicts = module.getNamedMetadata(verdictsName);
  if (!verdicts)
    return;
  for (const MDNode *verdict : verdicts->operands()) {
    const StringRef name = cast<MDString>(verdict->getOperand(1))->getString();
    const StringRef reason = cast<MDString>(verdict->getOperand(2))->getString();
    if (!reason.empty())
      skipped.push_back({name.str(), reason.str()});
    // A kernel is never inlined, and its instances may share one definition.
    const Function *function = module.getFunction(name);
    if (function && function->hasFnAttribute(skippedKernel))
      continue;
    if (const auto *subprogram = cast_or_null<DISubprogram>(verdict->getOperand(0)))
      isChosen[definition(*subprogram)] = reason.empty();
  }
  verdicts->eraseFromParent();
}

bool Selection::measuresKernel(const Function &kernel) const {
  return !kernel.hasFnAttribute(skippedKernel);
}

bool Selection::measures(const DILocation *location) const {
  bool isMeasured = !needsChoosing;
  for (; location && !isChosen.empty(); location = location->getInlinedAt()) {
    const auto verdict = isChosen.find(definition(*location->getScope()->getSubprogram()));
    if (verdict == isChosen.end())
      continue;
    if (!verdict->second)
      return false;
    isMeasured = true;
  }
  return isMeasured;
}

} // namespace gpuinst
