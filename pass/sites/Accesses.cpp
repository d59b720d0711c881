#include "pass/sites/Accesses.h"

#include "pass/Device.h"
#include "pass/sites/Spaces.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// The code generator copies and fills memory with integers, and its widest has 64 bits.
constexpr unsigned widestCopy = 8;

Access as(Access access, Direction direction, Value *address) {
  access.direction = direction;
  access.address = address;
  access.bankRule = direction == Direction::Load ? bankLoad : bankStore;
  return access;
}

/// The heap and CUDA's device API come prebuilt, so their accesses have no hooks.
bool isOfDeviceRuntime(const Function &callee) {
  const StringRef name = callee.getName();
  return callee.isDeclaration() && (name == "malloc" || name == "free" ||
                                    name.starts_with("cuda") || name.starts_with("__cuda"));
}

/// Where a value computed from `value` can stand, so that it serves all later users.
IRBuilder<> after(Value *value, Function &function) {
  auto *instruction = dyn_cast<Instruction>(value);
  const auto position = instruction ? *instruction->getInsertionPointAfterDef()
                                    : function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  return {position->getParent(), position};
}

} // namespace

AccessFinder::AccessFinder(Function &function, std::vector<Access> &accesses,
                           std::vector<Unseen> &unseen)
    : function(function), layout(function.getDataLayout()), accesses(accesses), unseen(unseen),
      hasClusterPointers(Intrinsic::getDeclarationIfExists(function.getParent(),
                                                           Intrinsic::nvvm_mapa) != nullptr) {}

void AccessFinder::find(const Site &site) {
  const Access access{site};
  if (auto *load = dyn_cast<LoadInst>(site.at))
    addValue(as(access, Direction::Load, load->getPointerOperand()), load->getType(),
             load->getAlign());
  else if (auto *store = dyn_cast<StoreInst>(site.at))
    addValue(as(access, Direction::Store, store->getPointerOperand()),
             store->getValueOperand()->getType(), store->getAlign());
  else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(site.at))
    findAtomic(as(access, Direction::Atomic, site.at->getOperand(0)));
  else if (auto *call = dyn_cast<CallBase>(site.at))
    findCall(access, *call);
}

void AccessFinder::makeAtomic(Access &access, Update update) {
  using enum Update;
  const bool isWord = access.width == 4;
  access.direction = Direction::Atomic;
  // Increments have an instruction that counts the lanes of each word.
  access.bankRule = update == CompareAndSwap                            ? bankCompareAndSwap
                    : update == Increment && isWord                     ? bankStore
                    : update == Exchange || (isWord && update != Float) ? bankAtomic
                                                                        : bankRetryLoop;
  access.isCombinable = update == Increment || update == Integer;
}

void AccessFinder::findAtomic(Access access) {
  using enum Update;
  Value *operand = access.at->getOperand(1);
  access.width = layout.getTypeStoreSize(operand->getType());
  const auto *change = dyn_cast<AtomicRMWInst>(access.at);
  auto is = [&](AtomicRMWInst::BinOp kind) { return change->getOperation() == kind; };
  const bool addsOne = change && is(AtomicRMWInst::Add) && isa<ConstantInt>(operand) &&
                       cast<ConstantInt>(operand)->isOne();
  makeAtomic(access, !change                                                      ? CompareAndSwap
                     : is(AtomicRMWInst::Xchg)                                    ? Exchange
                     : change->isFloatingPointOperation()                         ? Float
                     : is(AtomicRMWInst::UIncWrap) || is(AtomicRMWInst::UDecWrap) ? Wrapping
                     : addsOne && change->use_empty()                             ? Increment
                                                                                  : Integer);
  add(access);
}

void AccessFinder::findCall(Access access, CallBase &call) {
  if (auto *memory = dyn_cast<MemIntrinsic>(&call)) {
    // Longer ones, and those of unknown length, are loops by now.
    const auto *length = dyn_cast<ConstantInt>(memory->getLength());
    if (!length)
      return unseen.push_back({access, "a memmove between two address spaces"});
    Align alignment = memory->getDestAlign().valueOrOne();
    if (auto *copy = dyn_cast<MemTransferInst>(memory)) {
      alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
      addPieces(as(access, Direction::Load, copy->getRawSource()), length->getZExtValue(),
                alignment, widestCopy);
    }
    addPieces(as(access, Direction::Store, memory->getRawDest()), length->getZExtValue(), alignment,
              widestCopy);
  } else if (call.getIntrinsicID() == Intrinsic::masked_load) {
    // Unless ptxas splits it, the machine reads the whole vector's sectors, whatever the mask.
    addValue(as(access, Direction::Load, call.getArgOperand(0)), call.getType(),
             call.getParamAlign(0).valueOrOne());
  } else if (call.getIntrinsicID() == Intrinsic::masked_store) {
    addValue(as(access, Direction::Store, call.getArgOperand(1)), call.getArgOperand(0)->getType(),
             call.getParamAlign(1).valueOrOne());
  } else {
    if (const Function *callee = call.getCalledFunction(); callee && isOfDeviceRuntime(*callee))
      unseen.push_back({access, ("a call of " + callee->getName()).str()});
    for (const PtxInstruction &ptx : readPtx(call))
      findPtx(access, ptx);
    for (Use &argument : call.args())
      if (const unsigned index = argument.getOperandNo(); call.isByValArgument(index))
        addValue(as(access, Direction::Load, argument), call.getParamByValType(index),
                 call.getParamAlign(index).valueOrOne());
  }
}

void AccessFinder::addValue(Access access, Type *type, Align alignment) {
  auto addMember = [&](Type *member, uint64_t offset) {
    Access part = access;
    part.offset += offset;
    addValue(part, member, commonAlignment(alignment, offset));
  };
  if (auto *structure = dyn_cast<StructType>(type)) {
    for (auto [index, member] : enumerate(structure->elements()))
      addMember(member, layout.getStructLayout(structure)->getElementOffset(index));
  } else if (auto *array = dyn_cast<ArrayType>(type)) {
    for (uint64_t index = 0; index < array->getNumElements(); ++index)
      addMember(array->getElementType(), index * layout.getTypeAllocSize(array->getElementType()));
  } else {
    const bool has256Bits = alignment >= 32 && architecture(*function.getParent()) >= 100 &&
                            spaceOf(*access.address) == Space::Global;
    addPieces(access, layout.getTypeStoreSize(type), alignment, has256Bits ? 32 : 16);
  }
}

void AccessFinder::addPieces(Access access, uint64_t bytes, Align alignment, unsigned widest) {
  for (; bytes != 0; bytes -= access.width, access.offset += access.width) {
    access.width = std::min<uint64_t>({bit_floor(bytes), alignment.value(), widest});
    add(access);
  }
}

void AccessFinder::add(Access access) {
  if (access.space == Space::Generic)
    access.space = spaceOf(*access.address);
  if (access.space == Space::Cluster)
    return unseen.push_back({access, "an access to another block's shared memory"});
  if (access.space == Space::Parameter)
    return;
  if (access.space != Space::Generic)
    return accesses.push_back(access);

  access.isGeneric = true;
  if (access.space = spaceFromCallers(*access.address); access.space != Space::Generic)
    return accesses.push_back(access);
  for (const Space space : {Space::Global, Space::Shared, Space::Local, Space::Cluster}) {
    if ((space == Space::Local && access.direction == Direction::Atomic) ||
        (space == Space::Cluster && !hasClusterPointers))
      continue;
    Access part = access;
    part.space = space;
    narrow(part, isIn(space, access));
    add(part);
  }
}

Value *AccessFinder::isIn(Space space, const Access &access) {
  // Asking about the object gives one answer for all its accesses, often outside their loop.
  Value *object = getUnderlyingObject(access.address);
  if (isa<ConstantData>(object) || object->getType() != access.address->getType())
    object = access.address;
  Value *&known = conditions[{object, static_cast<unsigned>(space)}];
  if (known)
    return known;
  IRBuilder<> ir = after(object, function);
  Value *pointer = ir.CreateBitOrPointerCast(object, ir.getPtrTy());
  auto test = [&](Intrinsic::ID id) { return ir.CreateIntrinsic(id, {pointer}); };
  if (space == Space::Cluster)
    return known = ir.CreateXor(test(Intrinsic::nvvm_isspacep_shared_cluster),
                                test(Intrinsic::nvvm_isspacep_shared));
  return known = test(space == Space::Global   ? Intrinsic::nvvm_isspacep_global
                      : space == Space::Shared ? Intrinsic::nvvm_isspacep_shared
                                               : Intrinsic::nvvm_isspacep_local);
}

Value *AccessFinder::isAmongFirstLanes(unsigned lanes) {
  Value *&known = conditions[{&function, lanes}];
  if (!known) {
    IRBuilder<> ir = after(&function, function);
    known = ir.CreateICmpULT(ir.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {}),
                             ir.getInt32(lanes));
  }
  return known;
}

void AccessFinder::narrow(Access &access, Value *condition) {
  if (const auto *constant = dyn_cast<Constant>(condition); constant && constant->isOneValue())
    return;
  access.guard =
      access.guard ? IRBuilder<>(access.at).CreateLogicalAnd(access.guard, condition) : condition;
}

} // namespace gpuinst
