#include "pass/emit/Manifest.h"

#include "pass/Compilation.h"
#include "pass/Device.h"

#include <llvm/IR/Constants.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace gpuinst {
namespace {

constexpr unsigned lineWords = 16;

GlobalVariable &defineSymbol(Module &module, StringRef prefix, Constant *contents, unsigned space) {
  auto *symbol =
      new GlobalVariable(module, contents->getType(), false, GlobalValue::ExternalLinkage, contents,
                         prefix + moduleId(module), nullptr, GlobalValue::NotThreadLocal, space,
                         /*isExternallyInitialized=*/true);
  symbol->setAlignment(Align(sizeof(Storage)));
  appendToCompilerUsed(module, {symbol});
  return *symbol;
}

/// Constant memory is the fastest place for the Storage, but a program may have filled it. With
/// relocatable code only the linker knows.
bool hasConstantRoom(const Module &module, uint64_t further) {
  uint64_t used = further;
  for (const GlobalVariable &global : module.globals())
    if (global.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_CONST)
      used += alignTo(module.getDataLayout().getTypeAllocSize(global.getValueType()),
                      module.getDataLayout().getPreferredAlign(&global));
  return !compilation().isRelocatable && used <= 60 * 1024;
}

} // namespace

uint32_t kernelId(const Function &kernel) {
  return std::max<uint32_t>(1, xxh3_64bits(kernel.getName()));
}

Manifest::Manifest(const Module &module, unsigned policies, const CallPaths &paths)
    : places(module, paths), header{manifestMagic, abiVersion, policies, architecture(module)} {}

FunctionRecord &Manifest::add(const Function &function, Ledger &ledger, unsigned rows,
                              unsigned tableWords) {
  FunctionRecord &record = functions.emplace_back(FunctionRecord{
      .name = places.string(function.getName()),
      .isKernel = isKernel(function),
      .table = std::exchange(header.tableWords, header.tableWords + tableWords),
      .rows = rows,
      .firstCounter =
          std::exchange(header.counterWords, header.counterWords + rows * ledger.counters())});
  ledger.write(record, terms, figures, callees);
  return record;
}

void Manifest::skip(StringRef name, StringRef reason) {
  skips.push_back({places.string(name), places.string(reason)});
}

GlobalVariable &Manifest::defineStorage(Module &module) {
  header.tableWords = alignTo(header.tableWords, lineWords);
  header.counterWords = alignTo(std::max(header.counterWords, 1U), lineWords);
  Type *word = Type::getInt64Ty(module.getContext());
  GlobalVariable &block = defineSymbol(
      module, builtInBlockSymbol,
      Constant::getNullValue(ArrayType::get(word, header.tableWords + header.counterWords)),
      NVPTXAS::ADDRESS_SPACE_GLOBAL);
  Constant *address =
      ConstantExpr::getAddrSpaceCast(&block, PointerType::get(word->getContext(), 0));
  Constant *zero = ConstantInt::get(word, 0);
  SmallVector<Constant *> words{address};
  const size_t mapPointers = maps.empty() ? 0 : functions.size() + 1;
  words.resize(sizeof(Storage) / 8 + mapPointers, zero);
  return defineSymbol(module, storageSymbol, ConstantStruct::getAnon(words),
                      hasConstantRoom(module, 8 * mapPointers) ? NVPTXAS::ADDRESS_SPACE_CONST
                                                               : NVPTXAS::ADDRESS_SPACE_GLOBAL);
}

void Manifest::defineManifest(Module &module) {
  std::string bytes(sizeof header, '\0');
  auto append = [&](const auto &table) {
    bytes.append(reinterpret_cast<const char *>(table.data()), table.size() * sizeof table[0]);
    return table.size();
  };
  header.terms = append(terms);
  header.figures = append(figures);
  header.callees = append(callees);
  header.functions = append(functions);
  header.places = append(places.places);
  header.files = append(places.files);
  header.skips = append(skips);
  header.events = append(events.types);
  header.sites = append(events.sites);
  header.maps = append(maps);
  header.mapFields = append(mapFields);
  header.stringBytes = append(places.strings);
  std::memcpy(bytes.data(), &header, sizeof header);

  // PTX spells out each element, and ptxas reads words much faster than bytes.
  bytes.resize(alignTo(bytes.size(), 8));
  defineSymbol(
      module, manifestSymbol,
      ConstantDataArray::getRaw(bytes, bytes.size() / 8, Type::getInt64Ty(module.getContext())),
      NVPTXAS::ADDRESS_SPACE_GLOBAL);
}

} // namespace gpuinst
