// Turns instructions into the accesses that the code generator makes of them.
#pragma once

#include "pass/sites/Ptx.h"
#include "pass/sites/Sites.h"

namespace gpuinst {

class AccessFinder {
public:
  AccessFinder(llvm::Function &function, std::vector<Access> &accesses,
               std::vector<Unseen> &unseen);

  void find(const Site &site);

private:
  /// What an atomic does, as far as its cost depends on it.
  enum class Update { CompareAndSwap, Exchange, Float, Wrapping, Increment, Integer };
  static void makeAtomic(Access &access, Update update);
  void findAtomic(Access access);
  void findCall(Access access, llvm::CallBase &call);
  /// In PtxAccesses.cpp.
  static Update updateOf(const PtxInstruction &ptx, const llvm::Instruction &call);
  void findPtx(Access access, const PtxInstruction &ptx);
  bool measurePtx(Access access, const PtxInstruction &ptx);
  /// In Fragments.cpp.
  bool measureFragment(Access access, const PtxInstruction &ptx);

  void addValue(Access access, llvm::Type *type, llvm::Align alignment);
  void addPieces(Access access, uint64_t bytes, llvm::Align alignment, unsigned widest);
  /// Finds the space, if it is not given. Where only the run can tell, adds one access for each.
  void add(Access access);

  llvm::Value *isIn(Space space, const Access &access);
  llvm::Value *isAmongFirstLanes(unsigned lanes);
  /// Adds a condition to the access's guard.
  static void narrow(Access &access, llvm::Value *condition);

  llvm::Function &function;
  const llvm::DataLayout &layout;
  std::vector<Access> &accesses;
  std::vector<Unseen> &unseen;
  llvm::DenseMap<std::pair<llvm::Value *, unsigned>, llvm::Value *> conditions;
  llvm::Value *lane = nullptr;
  bool hasClusterPointers;
};

} // namespace gpuinst
