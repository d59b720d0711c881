#include "pass/probes/Occurrences.h"

#include "pass/Device.h"
#include "pass/policies/Timing.h"
#include "pass/sites/Ptx.h"
#include "pass/source/Selection.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Support/Path.h>

#include <fnmatch.h>

using namespace llvm;

namespace gpuinst {
namespace {

namespace abi = probe::abi;
using probe::Element;

bool fits(const std::string &pattern, StringRef text) {
  return fnmatch(pattern.c_str(), text.str().c_str(), 0) == 0;
}

probe::Space spaceOf(const Access &access) {
  return access.space == Space::Global   ? probe::Space::Global
         : access.space == Space::Shared ? probe::Space::Shared
         : access.space == Space::Local  ? probe::Space::Local
                                         : probe::Space::Constant;
}

/// What the instruction reads or writes, of which the access may be a piece. Null if that is not
/// one number or vector, or not there yet.
Value *valueOf(const Access &access, bool isAfter) {
  Instruction &at = *access.at;
  const auto *call = dyn_cast<CallBase>(&at);
  if (call && (isa<MemIntrinsic>(call) || (!call->isInlineAsm() && !isa<IntrinsicInst>(call))))
    return nullptr;
  Value *value = nullptr;
  if (access.direction == Direction::Load || (access.direction == Direction::Atomic && isAfter))
    value = isAfter ? &at : nullptr;
  else if (isa<StoreInst>(at) || (call && call->getIntrinsicID() == Intrinsic::masked_store))
    value = at.getOperand(0);
  else
    value =
        call ? call->getArgOperand(call->arg_size() - 1) : at.getOperand(at.getNumOperands() - 1);
  if (!value)
    return nullptr;
  // The result of a compare-and-swap starts with the old value.
  Type *type =
      value == &at && isa<AtomicCmpXchgInst>(at) ? at.getOperand(1)->getType() : value->getType();
  if (!type->isSingleValueType() || (type->isVectorTy() && type->isPtrOrPtrVectorTy()))
    return nullptr;
  const bool isPtx = call && !readPtx(*call).empty();
  return !isPtx || (readPtx(*call).size() == 1 && readPtx(*call).front().opcode() != "cp" &&
                    at.getDataLayout().getTypeStoreSize(type) == access.width)
             ? value
             : nullptr;
}

/// The kind and the bytes of its elements. Halves travel as integers, and only the PTX that made
/// them tells.
std::pair<Element, uint32_t> elementOf(Value &value, const DataLayout &layout) {
  Type *type = value.getType()->isStructTy() ? value.getType()->getStructElementType(0)
                                             : value.getType()->getScalarType();
  if (type->isFloatingPointTy())
    return {type->isHalfTy()     ? Element::Half
            : type->isBFloatTy() ? Element::Bfloat16
            : type->isFloatTy()  ? Element::Float
                                 : Element::Double,
            layout.getTypeStoreSize(type)};
  if (auto *cast = dyn_cast<BitCastInst>(&value))
    return elementOf(*cast->getOperand(0), layout);
  Value *first = value.getType()->isVectorTy() ? findScalarElement(&value, 0) : &value;
  if (const auto *call = dyn_cast_or_null<CallBase>(first); call && call->isInlineAsm())
    if (const auto statements = readPtx(*call); !statements.empty())
      for (StringRef word : statements.back().words) {
        word.consume_back("x2");
        if (word == "f16" || word == "bf16")
          return {word == "f16" ? Element::Half : Element::Bfloat16, 2};
        if (word.size() > 1 && StringRef("bsuf").contains(word[0]) && isDigit(word[1]))
          break;
      }
  return {Element::Integer, layout.getTypeStoreSize(type)};
}

std::array<uint32_t, 3> shapeOf(const PtxInstruction &ptx) {
  for (StringRef word : ptx.words) {
    std::array<uint32_t, 3> shape{};
    if (word.consume_front("m") && !word.consumeInteger(10, shape[0]) && word.consume_front("n") &&
        !word.consumeInteger(10, shape[1]) && word.consume_front("k") &&
        !word.consumeInteger(10, shape[2]))
      return shape;
  }
  return {};
}

Value *wayOf(IRBuilder<> &ir, Instruction &end) {
  if (auto *branch = dyn_cast<BranchInst>(&end))
    return ir.CreateZExt(ir.CreateNot(branch->getCondition()), ir.getInt64Ty());
  auto &cases = cast<SwitchInst>(end);
  Value *way = ir.getInt64(0);
  for (const auto &each : cases.cases())
    way = ir.CreateSelect(ir.CreateICmpEQ(cases.getCondition(), each.getCaseValue()),
                          ir.getInt64(each.getSuccessorIndex()), way);
  return way;
}

void addMarks(const Function &function, const Sites &sites, std::vector<Occurrence> &found) {
  using enum Mark::Kind;
  for (const MarkSite &site : sites.allMarks) {
    const DILocation &subject = *subjectLocation(*function.getParent(), site.mark);
    const Mark::Kind kind = site.mark.kind;
    if (kind == LoopEntry ||
        (!site.mark.isOfLoop() && isKernel(function) && !site.inlinedAt &&
         definition(*subject.getScope()->getSubprogram()) == definition(*function.getSubprogram())))
      continue;
    const DILocation *location =
        DILocation::get(function.getContext(), subject.getLine(), subject.getColumn(),
                        subject.getScope(), const_cast<DILocation *>(site.inlinedAt));
    const uint32_t event = site.mark.isOfLoop() ? abi::LoopTrip
                           : kind == Call       ? abi::FunctionEntry
                           : kind == Return     ? abi::FunctionExit
                                                : abi::FunctionEntry | abi::FunctionExit;
    found.push_back({site, abi::Event(event), location, site.before, site.mark.times,
                     kind == LostCall || kind == LostLoop});
  }
}

} // namespace

bool Occurrence::matches(const ProbeHook &hook) const {
  if (!(hook.events & event) ||
      (access && hook.space != probe::Space::Any && hook.space != spaceOf(*access)))
    return false;
  bool isInFunction = hook.function == "*",
       isInLines = hook.file == "*" && hook.firstLine == 0 && hook.lastLine == UINT32_MAX;
  for (const DILocation *step = location; step && !(isInFunction && isInLines);
       step = step->getInlinedAt()) {
    if (isBuiltIn(*step))
      continue;
    // A function is not entered each time that one inlined into it is.
    if (step == location || !(event & (abi::FunctionEntry | abi::FunctionExit)))
      isInFunction |=
          fits(hook.function, step->getScope()->getSubprogram()->getName().split('<').first);
    isInLines |= hook.firstLine <= step->getLine() && step->getLine() <= hook.lastLine &&
                 (fits(hook.file, sys::path::filename(step->getFilename())) ||
                  fits(hook.file, absolutePath(*step->getFile())));
  }
  return isInFunction && isInLines;
}

Occurrence::Constants Occurrence::constants(bool isAfter) const {
  if (!access)
    return {event, shape[0], shape[1], shape[2]};
  Value *value = valueOf(*access, isAfter);
  auto [element, bytes] =
      value ? elementOf(*value, at->getDataLayout()) : std::pair(Element::Unknown, 1U);
  // A piece of a misaligned number is no number.
  if (bytes > access->width)
    element = Element::Integer, bytes = access->width;
  return {event, access->width, uint32_t(spaceOf(*access)), uint32_t(element), bytes};
}

SmallVector<Value *> Occurrence::values(IRBuilder<> &ir, bool isAfter) const {
  SmallVector<Value *> values(1 + abi::valueWords, ir.getInt64(0));
  if (event == abi::Branch)
    values[0] = wayOf(ir, *at);
  if (!access)
    return values;

  Value *address = access->address;
  if (access->space == Space::Shared && address->getType() == ir.getPtrTy())
    address = ir.CreateAddrSpaceCast(address, ir.getPtrTy(NVPTXAS::ADDRESS_SPACE_SHARED));
  address = address->getType()->isPointerTy() ? ir.CreatePtrToInt(address, ir.getInt64Ty())
                                              : ir.CreateZExt(address, ir.getInt64Ty());
  values[0] = access->offset ? ir.CreateAdd(address, ir.getInt64(access->offset)) : address;

  Value *value = valueOf(*access, isAfter);
  if (!value)
    return values;
  if (value->getType()->isStructTy())
    value = ir.CreateExtractValue(value, 0);
  const unsigned bits = at->getDataLayout().getTypeSizeInBits(value->getType());
  // The lanes of a vector that a mask leaves out may be poison.
  value = ir.CreateBitOrPointerCast(ir.CreateFreeze(value), ir.getIntNTy(bits));
  const unsigned first = bits > 8 * access->width ? 8 * access->offset : 0;
  for (unsigned done = 0; done < 8 * access->width && first + done < bits; done += 64)
    values[1 + done / 64] = ir.CreateZExt(
        ir.CreateZExtOrTrunc(first + done ? ir.CreateLShr(value, first + done) : value,
                             ir.getIntNTy(std::min(64U, 8 * access->width))),
        ir.getInt64Ty());
  return values;
}

std::vector<Occurrence> findOccurrences(Function &function, const Sites &sites, Places &places) {
  std::vector<Occurrence> found;
  DISubprogram *subprogram = function.getSubprogram();
  const DILocation *start =
      subprogram ? DILocation::get(function.getContext(), subprogram->getLine(), 0, subprogram)
                 : nullptr;
  const Place own = places.line(start, function);
  if (isKernel(function))
    found.push_back({{startOf(function), own}, abi::KernelEntry, start, startOf(function)});
  addMarks(function, sites, found);

  for (const Access &access : sites.writtenAccesses) {
    constexpr abi::Event events[] = {abi::Load, abi::Store, abi::Atomic};
    found.push_back({access, events[unsigned(access.direction)], locate(*access.at)});
    found.back().access = access;
  }
  for (const Operation &operation : sites.operations) {
    if (isa<BranchInst, SwitchInst>(operation.at))
      found.push_back({operation, abi::Branch, locate(*operation.at)});
    for (const Operation::Work &work : operation.work)
      if (work.metric == Metric::BarrierOperations) {
        found.push_back({operation, abi::Barrier, locate(*operation.at)});
      } else if (work.metric == Metric::TensorOperations) {
        found.push_back({operation, abi::TensorOp, locate(*operation.at)});
        for (const PtxInstruction &ptx : readPtx(*cast<CallBase>(operation.at)))
          found.back().shape = std::max(found.back().shape, shapeOf(ptx));
      }
  }
  for (const Unseen &unseen : sites.unseen) {
    found.push_back({unseen, abi::Event(abi::anyAccess), locate(*unseen.at)});
    found.back().isLost = true;
  }

  for (Instruction &instruction : instructions(function))
    if (endsFunction(instruction) && (isKernel(function) || !isa<ReturnInst>(instruction)))
      found.push_back({{&instruction, own}, abi::KernelExit, start, &instruction});
  return found;
}

bool matchesKernel(const ProbeHook &hook, const Function &kernel) {
  return hook.kernel == "*" ||
         any_of(spellings(kernel), [&](StringRef name) { return fits(hook.kernel, name); });
}

} // namespace gpuinst
