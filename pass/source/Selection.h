// What the user chose to measure, by list and by attribute.
//
// Functions are judged before inlining, while they still have their full names. The verdicts travel
// in the module's metadata to the instrumenting pass, which applies them through inline chains.
#pragma once

#include "pass/Settings.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace gpuinst {

/// Optimisation may copy a subprogram, but not change these.
using Definition = std::tuple<const llvm::MDString *, const llvm::DIFile *, unsigned>;
Definition definition(const llvm::DISubprogram &subprogram);

/// The mangled name, the full demangled one, and the name with and without its namespaces.
llvm::SmallVector<std::string, 4> spellings(const llvm::Function &function);

void recordSelection(llvm::Module &module, const Settings &settings);

class Selection {
public:
  struct Skip {
    std::string name, reason;
  };

  /// Takes the recorded verdicts out of the module.
  Selection(llvm::Module &module, const Settings &settings);

  bool measuresKernel(const llvm::Function &kernel) const;
  bool measures(const llvm::DILocation *location) const;
  const std::vector<Skip> &skips() const { return skipped; }

private:
  llvm::DenseMap<Definition, bool> isChosen;
  std::vector<Skip> skipped;
  bool needsChoosing;
};

} // namespace gpuinst
