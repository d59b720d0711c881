// Finds the memory that a pointer points into.
#pragma once

#include "pass/sites/Sites.h"

namespace gpuinst {

/// Space::Generic when only the run can tell.
Space spaceOf(const llvm::Value &pointer);
/// Where a generic pointer is sure to point, by what every caller of its function passes.
Space spaceFromCallers(const llvm::Value &pointer);

} // namespace gpuinst
