// Finds the functions that need not count their entries, because their callers' counts give them.
#pragma once

#include "pass/plan/Calls.h"

namespace gpuinst {

/// Moves each such function behind all its callers, and returns its new index.
llvm::DenseMap<const llvm::Function *, unsigned>
orderByEntries(std::vector<llvm::Function *> &functions, const Calls &calls);

} // namespace gpuinst
