// Reads a probe's maps, with the names and types of their fields, from its debug information.
#pragma once

#include "pass/probes/ProbeSet.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace gpuinst {

class MapTypes {
public:
  MapTypes(ProbeSet &set, llvm::StringRef probe) : set(set), probe(probe) {}

  /// Adds the module's maps to the set.
  llvm::Error describe(llvm::Module &module);
  /// Rewrites an optimised hook's calls for rows and cells into `find`, `update` and `push`.
  llvm::Error numberCells(llvm::Function &hook);

private:
  /// These return what is wrong, or nothing.
  std::string describe(const llvm::DIGlobalVariable &variable);
  std::string addCells(const llvm::DIType *type, const std::string &name, uint32_t offset);
  std::string addNumbers(const llvm::DIType *type, const std::string &name, uint32_t offset,
                         probe::abi::Rule rule);

  ProbeSet &set;
  llvm::StringRef probe;
  llvm::DenseMap<const llvm::Value *, unsigned> indices; ///< Of the maps, by their variables.
};

} // namespace gpuinst
