// Keeps marks true across the passes that simplify control flow.
//
// Those passes see a block that holds only marks as empty, and drop the marks of a block that they
// turn into selects. So loop and return marks in empty blocks are pinned for the length of the
// pass, and any live mark that disappears is replaced by a lost mark, which makes its count a lower
// bound.
#include "pass/Device.h"
#include "pass/source/Frames.h"
#include "pass/source/Marks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>

using namespace llvm;

namespace gpuinst {
namespace {

bool mayDropMarks(StringRef pass) {
  return is_contained({"SimplifyCFGPass", "JumpThreadingPass", "DFAJumpThreadingPass",
                       "LoopDeletionPass", "LoopVectorizePass"},
                      pass);
}

/// The blocks that can run, given the branches whose condition is already constant.
SetVector<BasicBlock *> liveBlocks(Function &function) {
  SetVector<BasicBlock *> live;
  live.insert(&function.getEntryBlock());
  for (size_t next = 0; next < live.size(); ++next) {
    Instruction *end = live[next]->getTerminator();
    auto *choice =
        end->getNumSuccessors() > 1 ? dyn_cast<ConstantInt>(end->getOperand(0)) : nullptr;
    if (!choice)
      live.insert_range(successors(end));
    else if (auto *cases = dyn_cast<SwitchInst>(end))
      live.insert(cases->findCaseValue(choice)->getCaseSuccessor());
    else
      live.insert(end->getSuccessor(choice->isZero()));
  }
  return live;
}

class Guard {
public:
  void before(StringRef pass, const Any &unit) {
    if (!mayDropMarks(pass))
      return;
    const auto *asLoop = any_cast<const Loop *>(&unit);
    function = const_cast<Function *>(asLoop ? (*asLoop)->getHeader()->getParent()
                                             : any_cast<const Function *>(unit));
    if (!isDeviceModule(*function->getParent()))
      return;
    if (asLoop) {
      // A pin would keep a loop alive that the plain build deletes.
      for (BasicBlock *block : (*asLoop)->blocks())
        watch(*block);
      return;
    }
    for (BasicBlock *block : liveBlocks(*function))
      if (watch(*block) && block->getFirstNonPHIOrDbg()->isTerminator()) {
        IRBuilder<>(block->getTerminator()).CreateIntrinsic(Intrinsic::sideeffect, {});
        hasPins = true;
      }
  }

  void after(StringRef pass) {
    if (!mayDropMarks(pass))
      return;
    // The pass may have copied a pin. Clang itself never emits this call.
    if (hasPins)
      for (Instruction &instruction : make_early_inc_range(instructions(*function)))
        if (const auto *call = dyn_cast<IntrinsicInst>(&instruction);
            call && call->getIntrinsicID() == Intrinsic::sideeffect)
          instruction.eraseFromParent();
    for (const Watched &mark : watched)
      if (!mark.handle)
        insertMark(mark.mark.lost(), function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
                   mark.location);
    hasPins = false;
    watched.clear();
  }

private:
  struct Watched {
    WeakVH handle;
    Mark mark;
    DebugLoc location;
  };

  /// Returns whether the block has a mark to pin. Repeated marks become one, so that an unrolled
  /// loop does not use up the number of instructions that other passes are willing to scan.
  bool watch(BasicBlock &block) {
    SmallDenseMap<std::tuple<unsigned, unsigned, const DILocation *>, size_t> seen;
    bool isPinned = false;
    for (Instruction &instruction : make_early_inc_range(block)) {
      const std::optional<Mark> mark = readMark(instruction);
      if (!mark) {
        if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) &&
            !instruction.willReturn())
          seen.clear();
        continue;
      }
      isPinned |= mark->isOfLoop() || mark->kind == Mark::Kind::Return;
      const DebugLoc &location = instruction.getDebugLoc();
      auto key = [&](Mark::Kind kind) {
        return std::tuple(static_cast<unsigned>(kind), mark->subject,
                          location ? location.getInlinedAt() : nullptr);
      };
      // A histogram has to know which trips belong to which entry.
      if (mark->kind == Mark::Kind::LoopEntry && hasLoopExtents(*block.getModule())) {
        seen.erase(key(Mark::Kind::LoopEntry));
        seen.erase(key(Mark::Kind::LoopTrip));
      }
      // A probe sees each call end before the next begins.
      if (mark->kind == Mark::Kind::Return) {
        seen.erase(key(Mark::Kind::Call));
        seen.erase(key(Mark::Kind::Return));
      }
      const auto [first, isNew] = seen.try_emplace(key(mark->kind), watched.size());
      if (isNew) {
        watched.push_back({&instruction, *mark, location});
        continue;
      }
      Watched &kept = watched[first->second];
      kept.mark.times += mark->times;
      auto *probe = cast<PseudoProbeInst>(kept.handle);
      probe->setArgOperand(3, ConstantInt::get(probe->getFactor()->getType(), kept.mark.times));
      instruction.eraseFromParent();
    }
    return isPinned;
  }

  Function *function = nullptr;
  std::vector<Watched> watched;
  bool hasPins = false;
};

} // namespace

void guardMarks(PassInstrumentationCallbacks &callbacks) {
  auto guard = std::make_shared<Guard>();
  callbacks.registerBeforeNonSkippedPassCallback(
      [guard](StringRef pass, const Any &unit) { guard->before(pass, unit); });
  callbacks.registerAfterPassCallback(
      [guard](StringRef pass, const Any &, const PreservedAnalyses &) { guard->after(pass); });
  callbacks.registerAfterPassInvalidatedCallback(
      [guard](StringRef pass, const PreservedAnalyses &) { guard->after(pass); });
}

} // namespace gpuinst
