// What ptxas made of the IR's loads and stores.
//
// ptxas merges neighbouring shared and global accesses into wider ones, by rules that depend on how
// the code generator happened to compute each address, and both keep in registers some of what the
// IR has in local memory. So the accesses are corrected from the plain kernel's machine code.
#pragma once

#include "pass/machine/Cubin.h"

namespace gpuinst {

bool isMaskedLoad(const llvm::Instruction &instruction);

class MachineAccesses {
public:
  /// An instruction with no entry is taken as the IR has it.
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<MachineAccess, 1>> byInstruction;

  /// `accesses` are those of one function, with those of a block next to each other.
  void correct(std::vector<Access> &accesses) const;

private:
  void splitSparseLoads(std::vector<Access> &accesses) const;
  void correctBlock(llvm::MutableArrayRef<Access> accesses, Space space, Direction direction) const;
  std::optional<llvm::SmallVector<unsigned>> widths(const Access &access) const;
};

} // namespace gpuinst
