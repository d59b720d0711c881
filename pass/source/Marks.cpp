#include "pass/source/Marks.h"

#include "pass/Device.h"
#include "pass/probes/ProbeSet.h"
#include "pass/source/Files.h"
#include "pass/source/Frames.h"
#include "pass/source/Scopes.h"
#include "pass/source/Selection.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace gpuinst {
namespace {

constexpr StringLiteral tableName = "gpuinst.marks";
/// Tells our pseudo-probes from a sample profiler's.
constexpr uint64_t markGuid = 0x74736e69757067;

bool isAt(const DebugLoc &a, const DebugLoc &b) {
  return a && b && a.getLine() == b.getLine() && a.getCol() == b.getCol();
}

/// The block that starts the loop's body. Clang gives the branch on a loop's condition the location
/// of the loop or of the jump into it, which tells that branch from a `break`.
BasicBlock *bodyOf(const Loop &loop, const BasicBlock &before) {
  const BasicBlock *latch = loop.getLoopLatch();
  if (latch && loop.isLoopExiting(latch) && isa<BranchInst>(latch->getTerminator()))
    return loop.getHeader();
  // With variables to destroy, the way out leads through a switch that is still in the loop.
  auto leaves = [&](const BasicBlock *block) {
    const BasicBlock *next = block->getSingleSuccessor();
    return !loop.contains(block) || (next && isa<SwitchInst>(next->getTerminator()));
  };
  for (BasicBlock *block : loop.blocks()) {
    const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    if (branch && branch->isConditional() && loop.contains(branch->getSuccessor(0)) &&
        leaves(branch->getSuccessor(1)) &&
        (isAt(branch->getDebugLoc(), loop.getStartLoc()) ||
         isAt(branch->getDebugLoc(), before.getTerminator()->getDebugLoc())))
      return branch->getSuccessor(0);
  }
  return loop.getHeader();
}

/// A constructor or destructor is several functions with one definition, which call each other.
bool forwardsToVariant(const Function &function) {
  const DISubprogram *own = function.getSubprogram();
  const bool isVariant = function.hasGlobalUnnamedAddr();
  return isVariant && any_of(instructions(function), [&](const Instruction &instruction) {
           const auto *call = dyn_cast<CallBase>(&instruction);
           const Function *callee = call ? call->getCalledFunction() : nullptr;
           const DISubprogram *other = callee ? callee->getSubprogram() : nullptr;
           return other && other != own && other->getName() == own->getName() &&
                  other->getFile() == own->getFile() && other->getLine() == own->getLine() &&
                  callee->arg_size() >= function.arg_size();
         });
}

void markFunction(Function &function, NamedMDNode &table, bool marksReturns) {
  auto subject = [&](DILocation *location) {
    table.addOperand(location);
    return table.getNumOperands() - 1;
  };
  DISubprogram *subprogram = function.getSubprogram();
  DILocation *start = DILocation::get(function.getContext(), subprogram->getLine(), 0, subprogram);
  if (forwardsToVariant(function))
    return;
  const unsigned self = subject(start);
  insertMark({Mark::Kind::Call, self}, function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
             start);
  if (function.hasFnAttribute(Attribute::NoInline) && !function.hasOptNone())
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledFunction() == &function)
        insertMark({Mark::Kind::CallSite, self}, call->getIterator(), call->getDebugLoc());
  // A recursion that became a loop would return only once.
  if (marksReturns)
    function.addFnAttr("disable-tail-calls", "true");
  for (BasicBlock &block : function)
    if (marksReturns && isa<ReturnInst>(block.getTerminator()))
      insertMark({Mark::Kind::Return, self}, block.getTerminator()->getIterator(), start);

  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    const DebugLoc location = loop->getStartLoc();
    if (!location)
      continue;
    const unsigned index = subject(location);
    BasicBlock *before = loop->getLoopPreheader();
    if (!before) {
      insertMark({Mark::Kind::LostLoop, index}, loop->getHeader()->getFirstInsertionPt(), location);
      continue;
    }
    insertMark({Mark::Kind::LoopEntry, index}, before->getTerminator()->getIterator(), location);
    insertMark({Mark::Kind::LoopTrip, index}, bodyOf(*loop, *before)->getFirstInsertionPt(),
               location);
  }
}

/// Gives each source position an atom. LLVM renumbers atoms whenever it duplicates code, so the
/// copies of an operation can later be told from the pieces of one.
void numberPositions(Function &function) {
  if (!function.getSubprogram()->getKeyInstructionsEnabled())
    return;
  LLVMContext &context = function.getContext();
  DenseMap<std::pair<unsigned, unsigned>, uint64_t> atoms;
  for (Instruction &instruction : instructions(function)) {
    const DILocation *at = instruction.getDebugLoc();
    if (!at || at->getLine() == 0)
      continue;
    auto [atom, isNew] = atoms.try_emplace({at->getLine(), at->getColumn()});
    if (isNew)
      atom->second = context.incNextDILocationAtomGroup();
    instruction.setDebugLoc(DILocation::get(context, at->getLine(), at->getColumn(), at->getScope(),
                                            at->getInlinedAt(), at->isImplicitCode(), atom->second,
                                            /*AtomRank=*/1));
  }
}

/// Has the optimiser keep one of two source lines when it merges code, where it would keep neither.
void keepMergedLines() {
  static_cast<cl::opt<bool> *>(cl::getRegisteredOptions()["pick-merged-source-locations"])
      ->setValue(true);
}

} // namespace

std::optional<Mark> readMark(const Instruction &instruction) {
  const auto *probe = dyn_cast<PseudoProbeInst>(&instruction);
  if (!probe || probe->getFuncGuid()->getZExtValue() != markGuid)
    return std::nullopt;
  return Mark{static_cast<Mark::Kind>(probe->getAttributes()->getZExtValue()),
              static_cast<unsigned>(probe->getIndex()->getZExtValue()),
              probe->getFactor()->getZExtValue()};
}

void insertMark(const Mark &mark, BasicBlock::iterator before, const DebugLoc &location) {
  IRBuilder<> ir(before->getParent(), before);
  CallInst *probe =
      ir.CreateIntrinsic(Intrinsic::pseudoprobe,
                         {ir.getInt64(markGuid), ir.getInt64(mark.subject),
                          ir.getInt32(static_cast<unsigned>(mark.kind)), ir.getInt64(mark.times)});
  probe->setDebugLoc(location);
  // Two marks merged into one would have a phi for a subject.
  probe->setCannotMerge();
}

const DILocation *subjectLocation(const Module &module, const Mark &mark) {
  return cast<DILocation>(module.getNamedMetadata(tableName)->getOperand(mark.subject));
}

void eraseMarks(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (readMark(instruction))
      instruction.eraseFromParent();
}

void eraseMarkTable(Module &module) {
  if (NamedMDNode *table = module.getNamedMetadata(tableName))
    table->eraseFromParent();
}

PreservedAnalyses MarkPass::run(Module &module, ModuleAnalysisManager &) {
  if (!isDeviceModule(module) || isInstrumented(module) || module.getNamedMetadata(tableName))
    return PreservedAnalyses::all();
  const std::optional<Settings> settings = readSettings(module.getContext());
  const std::optional<ProbeSet> probes = settings ? loadProbes(module, *settings) : std::nullopt;
  if (!probes) {
    setInstrumented(module);
    return PreservedAnalyses::all();
  }
  recordSelection(module, *settings);
  keepMergedLines();

  NamedMDNode &table = *module.getOrInsertNamedMetadata(tableName);
  Libraries libraries;
  const bool needsMarks = settings->needsMarks() || probes->attachesTo(sourceEvents);
  for (Function &function : module) {
    if (function.isDeclaration() || !function.getSubprogram() || !needsMarks)
      continue;
    numberPositions(function);
    // Libraries are built from thousands of tiny functions that their users did not write.
    if (libraries.contain(*function.getSubprogram()->getFile()))
      continue;
    markFunction(function, table, probes->attachesTo(probe::abi::FunctionExit));
    if (settings->has(Policy::Calls))
      recordLoopExtents(function);
  }
  if (settings->policies != 0)
    markScopes(module);
  return PreservedAnalyses::none();
}

} // namespace gpuinst
