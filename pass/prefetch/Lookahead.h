// Computes the address that an access will have some trips of its loop from now, by repeating the
// address's own instructions on advanced counters:
//
//   p = a + sext(y * width + x)    =>    a + sext((y + trips * step) * width + x)
//
// So 32-bit indices, unrolled counters, masks and ring buffers need no rules of their own.
#pragma once

#include "pass/sites/Sites.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

namespace gpuinst {

/// Stand-ins for values, at some other place in the code.
class Substitutes {
public:
  llvm::Value *operator()(llvm::Value *value) const { return known.lookup_or(value, value); }
  /// Inserts a copy of the instruction that works on the stand-ins.
  llvm::Instruction *repeat(llvm::IRBuilder<> &ir, const llvm::Instruction &instruction) const;
  /// The access's address, as a generic pointer.
  llvm::Value *pointer(llvm::IRBuilder<> &ir, const Access &access) const;
  llvm::Value *address(llvm::IRBuilder<> &ir, const Access &access) const {
    return ir.CreatePtrToInt(pointer(ir, access), ir.getInt64Ty());
  }

  llvm::DenseMap<const llvm::Value *, llvm::Value *> known;
};

/// Whether a copy of the instruction, on the same operands, is sure to give the same bits. That of
/// a floating-point one may be fused differently.
bool isRepeatable(const llvm::Instruction &instruction);

class Lookahead {
public:
  /// Nothing where the address depends on more than the loop's counters and loads.
  static std::optional<Lookahead> find(llvm::Value &address, const llvm::Loop &loop,
                                       llvm::ScalarEvolution &evolution,
                                       const llvm::DominatorTree &dominators);

  bool moves() const { return !counters.empty(); }
  /// Computes the counters' steps before the loop, while the analyses still hold.
  void prepare(llvm::ScalarEvolution &evolution);
  /// Adds stand-ins for all that the address is made of, `trips` ahead. Those of the indices have
  /// to be there already.
  void advance(llvm::IRBuilder<> &ir, llvm::Value *trips, Substitutes &values) const;

  /// How far the access moves per iteration of the source, and whether it keeps doing so. `now`
  /// has the stand-ins for this trip.
  std::pair<llvm::Value *, llvm::Value *> stride(llvm::IRBuilder<> &ir, const Access &access,
                                                 unsigned iterationsPerTrip,
                                                 const Substitutes &now) const;

  /// The loads with moving addresses that this one is computed from.
  llvm::SmallVector<llvm::LoadInst *, 1> indices;
  /// It uses a value that the loop reads anew on each trip, and is taken not to change.
  bool isGuess = false;

private:
  struct Finder;
  struct Counter {
    llvm::PHINode *phi;
    const llvm::SCEV *step;
    llvm::Value *stepValue = nullptr;
  };

  llvm::Instruction *beforeLoop = nullptr;
  llvm::SmallVector<Counter, 1> counters;
  /// Each comes after those that it uses.
  llvm::SmallVector<llvm::Instruction *> steps;
};

} // namespace gpuinst
