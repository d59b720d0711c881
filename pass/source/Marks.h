// Marks carry the source's calls and loops through the optimiser.
//
//   for (...) body;    =>    mark(entry); for (...) { mark(trip); body; }
//
// A mark is a pseudo-probe: it costs nothing in the optimiser's decisions, and is copied with the
// code around it. So a loop unrolled by four has four trip marks in its block, and an inlined
// function leaves its call mark behind.
#pragma once

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/PassManager.h>

namespace gpuinst {

struct Mark {
  /// A lost mark stands at the entry of a function in which the optimiser dropped a live mark.
  /// A call-site mark stands before each call of a __noinline__ function.
  /// Returns are marked only for a probe that asks for them.
  enum class Kind : unsigned { Call, LoopEntry, LoopTrip, LostCall, LostLoop, CallSite, Return };

  Kind kind;
  unsigned subject; ///< Which function or loop.
  uint64_t times = 1;

  bool isOfLoop() const {
    return kind == Kind::LoopEntry || kind == Kind::LoopTrip || kind == Kind::LostLoop;
  }
  Mark lost() const { return {isOfLoop() ? Kind::LostLoop : Kind::LostCall, subject}; }
};

std::optional<Mark> readMark(const llvm::Instruction &instruction);
void insertMark(const Mark &mark, llvm::BasicBlock::iterator before,
                const llvm::DebugLoc &location);
/// Where the mark's function or loop is written.
const llvm::DILocation *subjectLocation(const llvm::Module &module, const Mark &mark);
void eraseMarks(llvm::Function &function);
/// Erases what is left once no function has marks.
void eraseMarkTable(llvm::Module &module);

/// Runs before any optimisation. Also checks the options and records the selection.
struct MarkPass : llvm::PassInfoMixin<MarkPass> {
  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

/// The optimiser may merge, hoist or delete the calls of a function that has no effects, and then
/// all counts within it are short. This adds their lost marks, and erases the call-site marks.
void markMovedCalls(llvm::Module &module);

/// Watches the passes that may drop a mark, so that no count is short in silence.
void guardMarks(llvm::PassInstrumentationCallbacks &callbacks);

} // namespace gpuinst
