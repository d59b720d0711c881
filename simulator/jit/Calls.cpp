// Replaces NVVM intrinsics, inline PTX and the device's C library with host code, or with a refusal
// that takes effect if it is reached.
#include "runtime-device/Alike.h"
#include "runtime-device/Pause.h"
#include "simulator/jit/Lowering.h"
#include "simulator/machine/Arithmetic.h"
#include "simulator/machine/Services.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>

#include <cfenv>

using namespace llvm;

namespace gpuinst::sim {
namespace {

/// A call's value, null if it has none, or nothing if the call is not supported.
using Replacement = std::optional<Value *>;
const Replacement noValue = nullptr;

Replacement ifSupported(Value *value) { return value ? Replacement(value) : std::nullopt; }

Replacement emitCollective(Emitter &emit, StringRef name, Type *type, ArrayRef<Value *> operands) {
  using enum Operation;
  auto operation = StringSwitch<std::optional<Operation>>(name)
                       .Case("activemask", ActiveMask)
                       .Case("bar.warp.sync", SyncWarp)
                       .Case("vote.all.sync", VoteAll)
                       .Case("vote.any.sync", VoteAny)
                       .Case("vote.uni.sync", VoteUniform)
                       .Case("vote.ballot.sync", Ballot)
                       .StartsWith("shfl.sync.idx.", ShuffleIndex)
                       .StartsWith("shfl.sync.up.", ShuffleUp)
                       .StartsWith("shfl.sync.down.", ShuffleDown)
                       .StartsWith("shfl.sync.bfly.", ShuffleXor)
                       .StartsWith("match.any.sync.", MatchAny)
                       .StartsWith("match.all.sync.", MatchAll)
                       .Case("redux.sync.add", ReduceAdd)
                       .Case("redux.sync.and", ReduceAnd)
                       .Case("redux.sync.or", ReduceOr)
                       .Case("redux.sync.xor", ReduceXor)
                       .Case("redux.sync.min", ReduceMin)
                       .Case("redux.sync.max", ReduceMax)
                       .Case("redux.sync.umin", ReduceUnsignedMin)
                       .Case("redux.sync.umax", ReduceUnsignedMax)
                       .Default(std::nullopt);
  if (!operation)
    return std::nullopt;
  SmallVector<Value *> maskFirst(operands);
  if (*operation >= ReduceAdd)
    std::swap(maskFirst[0], maskFirst[1]);
  Value *result = emit.meet(
      *operation, *operation == SyncWarp ? "__syncwarp" : name.split(".sync").first + ".sync",
      maskFirst);
  if (!type->isStructTy())
    return type->isVoidTy() ? nullptr : emit.coerce(result, type);
  Value *pair = emit.CreateInsertValue(PoisonValue::get(type),
                                       emit.coerce(result, type->getStructElementType(0)), 0);
  return emit.CreateInsertValue(pair, emit.coerce(emit.CreateLShr(result, 32), emit.getInt1Ty()),
                                1);
}

Value *emitBarrier(Emitter &emit, StringRef name, Type *type, ArrayRef<Value *> operands) {
  Operation operation = StringSwitch<Operation>(name)
                            .StartsWith("arrive", Operation::BarrierArrive)
                            .StartsWith("red.and", Operation::BarrierAnd)
                            .StartsWith("red.or", Operation::BarrierOr)
                            .StartsWith("red.popc", Operation::BarrierCount)
                            .Default(Operation::Barrier);
  Value *zero = emit.getInt32(0);
  bool isCounted = name.ends_with(".count");
  Value *result = emit.meet(operation, isCounted ? "a named barrier" : "__syncthreads",
                            {zero, type->isVoidTy() ? zero : operands.back(), operands[0],
                             isCounted ? operands[1] : zero});
  return type->isVoidTy() ? nullptr : emit.coerce(result, type);
}

/// atomicAdd_block, atomicAdd_system and their kin.
Replacement emitScopedAtomic(Emitter &emit, StringRef name, ArrayRef<Value *> operands) {
  constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
  if (name.starts_with("cas."))
    return emit.CreateExtractValue(
        emit.CreateAtomicCmpXchg(operands[0], operands[1], operands[2], {}, relaxed, relaxed), 0);
  // NVPTX selects the signed minimum and maximum, whatever the source's type.
  auto operation = StringSwitch<AtomicRMWInst::BinOp>(name)
                       .StartsWith("add.gen.f", AtomicRMWInst::FAdd)
                       .StartsWith("add.", AtomicRMWInst::Add)
                       .StartsWith("and.", AtomicRMWInst::And)
                       .StartsWith("or.", AtomicRMWInst::Or)
                       .StartsWith("xor.", AtomicRMWInst::Xor)
                       .StartsWith("exch.", AtomicRMWInst::Xchg)
                       .StartsWith("min.", AtomicRMWInst::Min)
                       .StartsWith("max.", AtomicRMWInst::Max)
                       .StartsWith("inc.", AtomicRMWInst::UIncWrap)
                       .StartsWith("dec.", AtomicRMWInst::UDecWrap)
                       .Default(AtomicRMWInst::BAD_BINOP);
  if (operation == AtomicRMWInst::BAD_BINOP)
    return std::nullopt;
  return emit.CreateAtomicRMW(operation, operands[0], operands[1], {}, relaxed);
}

/// mma.m8n8k4 on doubles. Lane 4r + k has A[r][k], lane 4c + k has B[k][c], and lane 4r + j has
/// columns 2j and 2j + 1 of row r of the sum.
Value *emitMatrixProduct(Emitter &emit, Type *type, ArrayRef<Value *> operands) {
  Value *lane = emitRegister(emit, "laneid", emit.getInt32Ty());
  auto from = [&](Value *element, Value *group, unsigned k) {
    Value *source = emit.CreateAdd(emit.CreateShl(group, 2), emit.getInt32(k));
    Value *bits = emit.coerce(element, emit.getInt64Ty()), *whole = emit.getInt64(0);
    for (const unsigned shift : {0, 32}) {
      Value *half =
          emit.meet(Operation::ShuffleIndex, "mma.sync",
                    {emit.getInt32(-1), emit.CreateLShr(bits, shift), source, emit.getInt32(31)});
      whole = emit.CreateOr(whole, emit.CreateShl(emit.CreateAnd(half, UINT32_MAX), shift));
    }
    return emit.coerce(whole, emit.getDoubleTy());
  };
  Value *result = PoisonValue::get(type);
  for (unsigned index = 0; index < 2; ++index) {
    Value *sum = operands[2 + index];
    Value *column =
        emit.CreateAdd(emit.CreateShl(emit.CreateAnd(lane, 3), 1), emit.getInt32(index));
    for (unsigned k = 0; k < 4; ++k) {
      Value *left = from(operands[0], emit.CreateLShr(lane, 2), k);
      sum = emit.CreateFMA(left, from(operands[1], column, k), sum);
    }
    result = emit.CreateInsertValue(result, sum, index);
  }
  return result;
}

Replacement emitIntrinsic(Emitter &emit, StringRef name, Type *type, ArrayRef<Value *> operands) {
  if (name.consume_front("read.ptx.sreg."))
    return ifSupported(emitRegister(emit, name, type));
  if (name.consume_front("barrier.cta."))
    return emitBarrier(emit, name, type, operands);
  if (name.consume_front("atomic."))
    return emitScopedAtomic(emit, name, operands);
  if (auto *test = StringSwitch<uint32_t (*)(uint64_t)>(name)
                       .Case("isspacep.global", isGlobal)
                       .Case("isspacep.shared", isShared)
                       .Case("isspacep.local", isLocal)
                       .Case("isspacep.const", isConstant)
                       .Default(nullptr))
    return emit.coerce(emit.call(test, operands), type);
  if (name.starts_with("ldu.global."))
    return emit.CreateLoad(type, operands[0]);
  if (name == "flo.u.i32")
    return emitArithmetic(emit, name, type, {operands[0], emit.coerce(operands[1], type)});
  if (name == "wmma.m8n8k4.mma.row.col.f64")
    return emitMatrixProduct(emit, type, operands);
  if (name == "exit")
    return emit.call(exitThread, {});
  // One lane runs at a time, and there are no caches.
  if (name.starts_with("membar.") || name.starts_with("prefetch.") || name == "nanosleep")
    return noValue;
  if (Replacement result = emitCollective(emit, name, type, operands))
    return result;
  return ifSupported(emitArithmetic(emit, name, type, operands));
}

Replacement emitLibraryCall(Emitter &emit, StringRef name, ArrayRef<Value *> operands) {
  auto site = [&](const char *what) { return emit.addressOf(&emit.site(what)); };
  if (name == "vprintf" && operands.size() == 2) {
    emit.meet(Operation::Converge, "printf");
    return emit.call(devicePrintf, {site("read by printf"), operands[0], operands[1]});
  }
  if (name == "__assertfail" && !operands.empty())
    return emit.call(deviceAssertFail, {site("assert"), operands[0]});
  if (name == "malloc" && operands.size() == 1)
    return emit.call(deviceMalloc, operands);
  if (name == "free" && operands.size() == 1)
    return emit.call(deviceFree, {site("free"), operands[0]});
  return std::nullopt;
}

/// The hooks' way to vote: a match of truth values among the active lanes.
Replacement emitAlike(Emitter &emit, CallInst &call) {
  std::string text = cast<InlineAsm>(call.getCalledOperand())->getAsmString().str();
  replace(text, '$', '%');
  if (text != GPUINST_ALIKE_PTX)
    return std::nullopt;
  return emit.coerce(emit.meet(Operation::ActiveMask, "activemask",
                               {emit.getInt32(0), emit.CreateIsNotNull(call.getArgOperand(0))}),
                     call.getType());
}

bool isPause(const CallInst &call) {
  std::string text = cast<InlineAsm>(call.getCalledOperand())->getAsmString().str(),
              pause = GPUINST_PAUSE_PTX;
  std::erase(text, '%');
  std::erase(pause, '%');
  return text == pause;
}

std::string describe(const CallInst &call) {
  if (auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
    SmallVector<StringRef> words;
    SplitString(assembly->getAsmString(), words);
    return "the inline PTX `" + join(words, " ") + "`";
  }
  StringRef name = call.getCalledFunction()->getName();
  if (name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return ("the special register %" + name).str();
  if (!name.consume_front("llvm."))
    return "calls to " + demangle(name) + ", which is not defined in this device code";
  name.consume_front("nvvm.");
  return (StringSwitch<StringRef>(name)
              .StartsWith("wmma.", "tensor cores: ")
              .StartsWith("mma.", "tensor cores: ")
              .Default("the instruction ") +
          name)
      .str();
}

} // namespace

Value *emitRegister(Emitter &emit, StringRef name, Type *type) {
  std::string spelling = name.str();
  if (name.starts_with("lanemask."))
    replace(spelling, '.', '_');
  RegisterReader reader = findRegister(spelling);
  return reader ? emit.coerce(emit.call(reader, {}), type) : nullptr;
}

Value *emitArithmetic(Emitter &emit, StringRef name, Type *type, ArrayRef<Value *> operands) {
  int rounding = FE_TONEAREST;
  bool flushes = false;
  SmallVector<StringRef> stem;
  for (StringRef part : split(name, '.')) {
    if (part == "rz" || part == "rm" || part == "rp")
      rounding = part == "rz" ? FE_TOWARDZERO : part == "rm" ? FE_DOWNWARD : FE_UPWARD;
    else if (part == "ftz")
      flushes = true;
    else if (!is_contained({"rn", "approx", "full", "f", "d", "f32", "f64"}, part))
      stem.push_back(part);
  }
  auto letter = [](Type *of) {
    return of->isFloatTy()       ? 'f'
           : of->isDoubleTy()    ? 'd'
           : of->isIntegerTy(32) ? 'i'
           : of->isIntegerTy(64) ? 'l'
                                 : '?';
  };
  auto flushed = [&](Value *value) -> Value * {
    return flushes && value->getType()->isFloatTy() ? emit.call(flushToZero, value) : value;
  };
  std::string signature(1, letter(type));
  SmallVector<Type *> types;
  for (Value *operand : operands) {
    signature += letter(operand->getType());
    types.push_back(operand->getType());
  }
  uintptr_t function = findArithmetic(join(stem, "."), signature);
  if (!function)
    return nullptr;

  auto arguments = to_vector(map_range(operands, flushed));
  if (rounding != FE_TONEAREST)
    emit.call(setRounding, emit.getInt32(rounding));
  Value *result = emit.call(function, FunctionType::get(type, types, false), arguments);
  if (rounding != FE_TONEAREST)
    emit.call(setRounding, emit.getInt32(FE_TONEAREST));
  return flushed(result);
}

void lowerCalls(Lowering &lowering, Function &function) {
  for (Instruction *instruction : snapshot(function)) {
    auto *call = dyn_cast<CallInst>(instruction);
    Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!call || !(call->isInlineAsm() || (callee && callee->isDeclaration())))
      continue;
    Emitter emit(lowering, *call);
    SmallVector<Value *> operands(call->args());
    StringRef name = callee ? callee->getName() : "";
    Replacement replacement;
    if (!callee && isPause(*call)) {
      replacement = emit.call(pauseForHost, {});
    } else if (!callee) {
      replacement = emitAlike(emit, *call);
      if (!replacement)
        replacement = emitInlinePtx(emit, *call);
    } else if (name.consume_front("llvm.nvvm.")) {
      replacement = emitIntrinsic(emit, name, call->getType(), operands);
    } else if (name == "llvm.trap" || name == "llvm.debugtrap") {
      emit.fail(cudaErrorLaunchFailure, "trap");
      replacement = noValue;
    } else if (name == "llvm.pseudoprobe") {
      replacement = noValue;
    } else if (!callee->isIntrinsic()) {
      replacement = emitLibraryCall(emit, name, operands);
    } else if (!name.starts_with("llvm.va_") && !name.starts_with("llvm.read")) {
      continue;
    }
    if (!replacement)
      emit.refuse(describe(*call));
    if (!call->use_empty())
      call->replaceAllUsesWith(replacement ? *replacement
                                           : Constant::getNullValue(call->getType()));
    call->eraseFromParent();
  }
}

} // namespace gpuinst::sim
