// Adds branches to a function without changing how its arithmetic is fused.
#pragma once

#include "pass/emit/Hooks.h"

namespace gpuinst {

/// The same number, of which LLVM knows nothing, not even that two of them are equal.
llvm::Value *opaque(llvm::IRBuilder<> &ir, llvm::Value *value);

/// Repeats the multiplications of one block that another uses, since the code generator fuses only
/// within a block.
void repeatProducts(llvm::BasicBlock &before, llvm::BasicBlock &after);

/// Emits `if (condition) body`, and leaves the builder where it was. Multiplications that the
/// branch would part from their additions are repeated after it, so that they fuse as before.
void emitIf(llvm::IRBuilder<> &ir, llvm::Value *condition, llvm::function_ref<void()> body);

/// The same for a condition on which the lanes differ. They go on together, as all counts of warps
/// need.
void emitAmong(llvm::IRBuilder<> &ir, Hooks &hooks, llvm::Value *condition,
               llvm::function_ref<void()> body);

} // namespace gpuinst
