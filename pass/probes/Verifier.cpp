#include "pass/probes/Verifier.h"

#include "pass/probes/ProbeSet.h"
#include "pass/sites/Ptx.h"
#include "pass/source/Files.h"
#include "pass/source/Places.h"

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// For a loop together with those around it.
constexpr uint64_t mostTrips = 65536;

constexpr StringLiteral writesMemory = "writes the program's memory",
                        usesShared = "uses shared memory", usesBarrier = "uses a barrier";

/// The innermost line of the chain that is in the probe's own file, or else the outermost.
Error rejection(const DILocation *location, const Twine &deed) {
  const std::string own =
      absolutePath(*location->getScope()->getSubprogram()->getUnit()->getFile());
  while (location->getInlinedAt() && absolutePath(*location->getFile()) != own)
    location = location->getInlinedAt();
  return createStringError(location->getFilename() + ":" + Twine(location->getLine()) +
                           ": the probe " + deed);
}

/// Whether the operand, or a part of its constant expression, passes the test.
bool mentions(const Value *value, function_ref<bool(const Value &)> test) {
  const auto *expression = dyn_cast<ConstantExpr>(value);
  return test(*value) || (expression && any_of(expression->operand_values(),
                                               [&](const Value *v) { return mentions(v, test); }));
}

bool touchesShared(const Instruction &instruction) {
  return any_of(instruction.operand_values(), [](const Value *operand) {
    return mentions(operand, [](const Value &value) {
      return value.getType()->isPointerTy() &&
             is_contained<unsigned>(
                 {NVPTXAS::ADDRESS_SPACE_SHARED, NVPTXAS::ADDRESS_SPACE_SHARED_CLUSTER},
                 value.getType()->getPointerAddressSpace());
    });
  });
}

class Verifier {
public:
  Verifier(Function &hook, FunctionAnalysisManager &analyses)
      : hook(hook), analyses(analyses), layout(hook.getDataLayout()),
        evolution(analyses.getResult<ScalarEvolutionAnalysis>(hook)) {}

  Error run() {
    for (Instruction &instruction : instructions(hook))
      if (const std::string deed = judge(instruction); !deed.empty())
        return gpuinst::rejection(instruction, deed);
    for (const Cycle *cycle : analyses.getResult<CycleAnalysis>(hook).toplevel_cycles())
      if (Error error = bound(*cycle, mostTrips))
        return error;
    return Error::success();
  }

private:
  /// What is wrong with the instruction, or nothing.
  std::string judge(Instruction &instruction) {
    if (touchesShared(instruction))
      return usesShared.str();
    auto isForeign = [](const Value &value) {
      return isa<GlobalVariable>(value) && cast<GlobalVariable>(value).isDeclaration();
    };
    for (const Value *operand : instruction.operand_values()) {
      if (mentions(operand, isForeign))
        return "uses a variable that it does not define";
      if (isCallOf(*operand, findName) && !isCallOf(instruction, updateName))
        return "does something with a map's row other than update its cells";
    }
    if (auto *store = dyn_cast<StoreInst>(&instruction))
      return judgeWrite(*store->getPointerOperand(),
                        APInt(64, layout.getTypeStoreSize(store->getValueOperand()->getType())),
                        instruction);
    if (auto *memory = dyn_cast<MemIntrinsic>(&instruction))
      return judgeWrite(*memory->getRawDest(), rangeOf(*memory->getLength(), instruction),
                        instruction);
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
      return (writesMemory + " with an atomic: use a map").str();
    auto *call = dyn_cast<CallBase>(&instruction);
    return call ? judgeCall(*call) : "";
  }

  ConstantRange rangeOf(Value &number, Instruction &at) {
    return analyses.getResult<LazyValueAnalysis>(hook)
        .getConstantRange(&number, &at, /*UndefAllowed=*/false)
        .intersectWith(evolution.getSignedRange(evolution.getSCEV(&number)))
        .sextOrTrunc(64);
  }

  /// A write has to stay within one of the probe's own variables.
  std::string judgeWrite(Value &pointer, const ConstantRange &bytes, Instruction &at,
                         const ConstantRange &offset = APInt(64, 0), unsigned depth = 16) {
    Value *base = pointer.stripPointerCasts();
    if (auto *step = dyn_cast<GEPOperator>(base)) {
      SmallMapVector<Value *, APInt, 4> indices;
      APInt constant(64, 0);
      step->collectOffset(layout, 64, indices, constant);
      ConstantRange moved = offset.add(constant);
      for (const auto &[index, scale] : indices)
        moved = moved.add(rangeOf(*index, at).multiply(scale));
      return judgeWrite(*step->getPointerOperand(), bytes, at, moved, depth);
    }
    if (isa<SelectInst, PHINode>(base) && depth > 0) {
      for (Value *choice : cast<User>(base)->operand_values())
        if (choice->getType()->isPointerTy())
          if (std::string deed = judgeWrite(*choice, bytes, at, offset, depth / 2); !deed.empty())
            return deed;
      return "";
    }
    const auto *global = dyn_cast<GlobalVariable>(base);
    if (global && !isState(*global))
      return "writes " + demangle(global->getName()) +
             ", which all threads share: make it a map, or GPUINST_THREAD_LOCAL";
    const auto *local = dyn_cast<AllocaInst>(base);
    if (!global && !(local && local->isStaticAlloca()))
      return writesMemory.str();
    const uint64_t size = global ? layout.getTypeAllocSize(global->getValueType())
                                 : *local->getAllocationSize(layout);
    return bytes.getUnsignedMax().ule(size) &&
                   offset.getUnsignedMax().ule(size - bytes.getUnsignedMax())
               ? ""
               : (writesMemory + " if this index is out of bounds: limit it, as with %").str();
  }

  static std::string judgeCall(const CallBase &call) {
    if (isMapCall(call))
      return "";
    for (const PtxInstruction &ptx : readPtx(call))
      if (std::string deed = judgePtx(ptx, call); !deed.empty())
        return deed;
    const Function *callee = call.getCalledFunction();
    if (call.isInlineAsm() || (callee && callee->getName().starts_with("llvm.nvvm.")))
      return "";
    if (!callee)
      return "calls unknown code, through a pointer";
    if (!callee->isDeclaration())
      return "has an unbounded loop: " + demangle(callee->getName()) + " is recursive";
    const auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
    if (intrinsic && (intrinsic->isAssumeLikeIntrinsic() || call.doesNotAccessMemory()))
      return "";
    return "calls unknown code: " + demangle(callee->getName());
  }

  static std::string judgePtx(const PtxInstruction &ptx, const CallBase &call) {
    const StringRef opcode = ptx.opcode();
    if (is_contained({"bar", "barrier", "mbarrier"}, opcode))
      return usesBarrier.str();
    if (any_of(ptx.words, [](StringRef word) { return word.starts_with("shared"); }) &&
        opcode != "isspacep")
      return usesShared.str();
    if (is_contained({"st", "atom", "atomic", "red", "cp", "sust", "sured"}, opcode))
      return writesMemory.str();
    if (!call.isInlineAsm() && is_contained({"vote", "shfl", "match", "redux"}, opcode)) {
      // With any other mask it may wait for lanes that are elsewhere.
      const auto *mask = dyn_cast<IntrinsicInst>(call.getArgOperand(opcode == "redux"));
      return mask && mask->getIntrinsicID() == Intrinsic::nvvm_activemask &&
                     mask->getParent() == call.getParent()
                 ? ""
                 : (usesBarrier + " among lanes: pass __activemask() itself for the mask").str();
    }
    const bool isHarmless =
        is_contained({"prefetch", "activemask", "read", "ld", "ldu"}, opcode) ||
        (call.isInlineAsm()
             ? is_contained({"mov",  "cvt",  "cvta",  "add",  "sub",  "mul",     "mad",
                             "fma",  "min",  "max",   "abs",  "neg",  "and",     "or",
                             "xor",  "not",  "shl",   "shr",  "set",  "bfe",     "bfi",
                             "setp", "selp", "testp", "prmt", "lop3", "addc",    "subc",
                             "madc", "rcp",  "ex2",   "lg2",  "tanh", "isspacep"},
                            opcode)
             : call.doesNotAccessMemory() && !call.isConvergent());
    return isHarmless ? "" : ("calls unknown code: the instruction " + ptx.text).str();
  }

  bool isNonZeroBefore(const Loop &loop, const SCEV *value) {
    const auto *least = dyn_cast<SCEVUMinExpr>(value);
    return evolution.isLoopEntryGuardedByCond(&loop, ICmpInst::ICMP_NE, value,
                                              evolution.getZero(value->getType())) ||
           (least && all_of(least->operands(),
                            [&](const SCEV *each) { return isNonZeroBefore(loop, each); }));
  }

  uint64_t mostTripsOf(const Loop &loop) {
    const uint64_t known = evolution.getSmallConstantMaxTripCount(&loop);
    uint64_t most = known == 0 ? UINT64_MAX : known;
    // In `i < min(n, 100)`, ScalarEvolution overlooks that the loop is not entered when n is 0.
    if (const SCEV *last = evolution.getSymbolicMaxBackedgeTakenCount(&loop);
        !isa<SCEVCouldNotCompute>(last))
      if (const SCEV *trips = evolution.getAddExpr(last, evolution.getOne(last->getType()));
          isNonZeroBefore(loop, trips))
        most = std::min(most, evolution.getUnsignedRangeMax(trips).getLimitedValue());
    return std::max<uint64_t>(most, 1);
  }

  Error bound(const Cycle &cycle, uint64_t allowed) {
    const Loop *loop = cycle.isReducible()
                           ? analyses.getResult<LoopAnalysis>(hook).getLoopFor(cycle.getHeader())
                           : nullptr;
    const uint64_t trips = loop ? mostTripsOf(*loop) : UINT64_MAX;
    if (trips > allowed) {
      const DILocation *start = loop ? loop->getStartLoc().get() : nullptr;
      return rejection(start && start->getLine() != 0 ? start
                                                      : locate(*cycle.getHeader()->getTerminator()),
                       "has an unbounded loop: a nest of loops must be seen to end within " +
                           Twine(mostTrips) + " trips");
    }
    for (const Cycle *inner : cycle.children())
      if (Error error = bound(*inner, allowed / trips))
        return error;
    return Error::success();
  }

  Function &hook;
  FunctionAnalysisManager &analyses;
  const DataLayout &layout;
  ScalarEvolution &evolution;
};

} // namespace

Error verifyNoSharedMemory(const Module &probe) {
  for (const Function &function : probe)
    for (const Instruction &instruction : instructions(function))
      if (function.getSubprogram() && touchesShared(instruction))
        return rejection(instruction, usesShared);
  return Error::success();
}

Error verifyHook(Function &hook, FunctionAnalysisManager &analyses) {
  analyses.invalidate(hook, PreservedAnalyses::none());
  return Verifier(hook, analyses).run();
}

Error rejection(const Instruction &at, const Twine &deed) { return rejection(locate(at), deed); }

} // namespace gpuinst
