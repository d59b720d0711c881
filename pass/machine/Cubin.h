// Reads the loads, the stores and the register counts out of a cubin.
#pragma once

#include "pass/sites/Sites.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace gpuinst {

struct MachineAccess {
  Space space;
  Direction direction;
  unsigned width;
};

/// The accesses of each source line. A function is assembled once for each kernel that calls it;
/// this gives its first copy.
llvm::Expected<llvm::DenseMap<unsigned, llvm::SmallVector<MachineAccess, 1>>>
readAccessesByLine(llvm::MemoryBufferRef cubin);

/// By function. For relocatable code, ptxas prints only those of kernels, without their callees'.
llvm::Expected<llvm::StringMap<unsigned>> readRegisterCounts(llvm::MemoryBufferRef cubin);

/// Whether readAccessesByLine knows how this architecture encodes them.
inline bool canReadMachineCode(unsigned architecture) { return architecture <= 121; }

} // namespace gpuinst
