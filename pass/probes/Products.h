// Keeps a multiplication fused with its addition when a hook's branch comes between the two, which
// would otherwise change how the program rounds.
#pragma once

#include <llvm/IR/Function.h>

namespace gpuinst {

/// Before the hooks: notes on the instructions which of them share a block. Copies keep the note.
void noteProducts(llvm::Function &function);
/// After them: repeats the products that were parted from their sums, and removes the notes.
void restoreProducts(llvm::Function &function);

} // namespace gpuinst
