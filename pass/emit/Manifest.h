// Lays out a module's tables and counters, and leaves in it what the host needs to read them.
#pragma once

#include "pass/emit/EventTypes.h"
#include "pass/plan/Ledger.h"

namespace gpuinst {

class Manifest {
public:
  Manifest(const llvm::Module &module, unsigned policies, const CallPaths &paths);

  /// Gives the function's `rows` their counters, and it `tableWords` of its own. Returns the record
  /// with its layout filled in.
  FunctionRecord &add(const llvm::Function &function, Ledger &ledger, unsigned rows,
                      unsigned tableWords);
  void skip(llvm::StringRef name, llvm::StringRef reason);

  /// Defines the Storage and the block that it first points at, which fixes the header's sizes.
  llvm::GlobalVariable &defineStorage(llvm::Module &module);
  void defineManifest(llvm::Module &module);

  Places places;
  EventTypes events;
  ManifestHeader header;
  std::vector<FunctionRecord> functions;
  std::vector<MapRecord> maps;
  std::vector<FieldRecord> mapFields;

private:
  std::vector<TermRecord> terms;
  std::vector<FigureRecord> figures;
  std::vector<CalleeRecord> callees;
  std::vector<SkipRecord> skips;
};

/// The same in every module, and never zero.
uint32_t kernelId(const llvm::Function &kernel);

} // namespace gpuinst
