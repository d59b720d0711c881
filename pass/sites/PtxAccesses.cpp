// The accesses of inline PTX and NVVM intrinsics.
#include "pass/sites/Accesses.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>

using namespace llvm;

namespace gpuinst {
namespace {

Space spaceNamed(const PtxInstruction &ptx) {
  return ptx.has("global")                             ? Space::Global
         : ptx.has("shared") || ptx.has("shared::cta") ? Space::Shared
         : ptx.has("shared::cluster")                  ? Space::Cluster
         : ptx.has("local")                            ? Space::Local
         : ptx.has("const")                            ? Space::Constant
         : ptx.has("param")                            ? Space::Parameter
                                                       : Space::Generic;
}

/// Whether the instruction moves the program's data. Hints and synchronisation do not.
bool movesData(const PtxInstruction &ptx) {
  const StringRef opcode = ptx.opcode();
  if (is_contained({"tex", "tld4", "suld", "sust", "sured"}, opcode) ||
      ptx.text.starts_with("wgmma.mma_async") || ptx.text.starts_with("tcgen05.mma"))
    return true;
  return !ptx.addresses().empty() && !ptx.has("mbarrier") && !ptx.has("prefetch") &&
         !is_contained({"prefetchu", "isspacep", "mapa", "getctarank", "fence", "discard",
                        "applypriority", "createpolicy", "texsurf", "txq", "suq", "internal"},
                       opcode);
}

/// The text without the modifiers that only make the list longer: "cp.async.bulk.tensor".
std::string describe(const PtxInstruction &ptx) {
  const size_t kept = ptx.has("bulk") ? (ptx.has("tensor") ? 4 : 3) + ptx.has("reduce") : 2;
  return join(ArrayRef(ptx.words).take_front(kept), ".");
}

/// The rules of AccessFinder::findAtomic, since ptxas sees the same PTX either way.
} // namespace

AccessFinder::Update AccessFinder::updateOf(const PtxInstruction &ptx, const Instruction &call) {
  using enum Update;
  const bool isFloat = any_of(ptx.words, [](StringRef word) {
    return word.starts_with("f16") || word.starts_with("bf16") ||
           is_contained({"f", "f32", "f64"}, word);
  });
  const auto *operand = dyn_cast_or_null<ConstantInt>(ptx.operands.back().value);
  const bool addsOne = ptx.has("add") && operand && operand->isOne();
  return ptx.has("cas")                                           ? CompareAndSwap
         : ptx.has("exch")                                        ? Exchange
         : isFloat                                                ? Float
         : ptx.has("inc") || ptx.has("dec")                       ? Wrapping
         : addsOne && (ptx.opcode() == "red" || call.use_empty()) ? Increment
                                                                  : Integer;
}

void AccessFinder::findPtx(Access access, const PtxInstruction &ptx) {
  if (!movesData(ptx))
    return;
  if (ptx.predicate.value)
    narrow(access, ptx.predicate.condition(*access.at));
  const auto addresses = ptx.addresses();
  const bool isUnderstood = ptx.isCountable && !addresses.empty() && !ptx.has("bulk") &&
                            all_of(addresses, [](const auto &a) { return a.value != nullptr; });
  if (!isUnderstood || !measurePtx(access, ptx))
    unseen.push_back({access, describe(ptx)});
}

bool AccessFinder::measurePtx(Access access, const PtxInstruction &ptx) {
  const StringRef opcode = ptx.opcode();
  const auto addresses = ptx.addresses();
  const bool isStore = opcode == "st" || opcode == "stmatrix" || opcode == "cp" || ptx.has("store");
  access.address = addresses.front().value;
  access.offset = addresses.front().offset;
  access.space = spaceNamed(ptx);
  access.direction = isStore ? Direction::Store : Direction::Load;
  access.bankRule = isStore ? bankStore : bankLoad;

  if (opcode == "wmma")
    return measureFragment(access, ptx);

  if (opcode == "ldmatrix" || opcode == "stmatrix") {
    // Eight lanes name the 16-byte rows of each matrix, and the matrices take turns.
    if (!ptx.has("m8n8"))
      return false;
    if (!ptx.has("x4"))
      narrow(access, isAmongFirstLanes(ptx.has("x2") ? 16 : 8));
    access.width = 16;
    access.space = Space::Shared;
    access.bankRule = bankStore;
    add(access);
    return true;
  }

  if (opcode == "cp" && addresses.size() == 2) {
    // An intrinsic has its size in its name; the size of the source may follow in both forms.
    ArrayRef<PtxInstruction::Operand> sizes = ArrayRef(ptx.operands).drop_front(2);
    access.width = ptx.has("4") ? 4 : ptx.has("8") ? 8 : ptx.has("16") ? 16 : 0;
    if (access.width == 0 && !sizes.empty() && isa_and_present<ConstantInt>(sizes.front().value))
      access.width = cast<ConstantInt>(sizes.consume_front().value)->getZExtValue();
    if (ptx.has("L2::cache_hint") && !sizes.empty())
      sizes = sizes.drop_back();
    if (access.width == 0 || (!sizes.empty() && !sizes.front().value))
      return false;
    if (ptx.has("cg"))
      access.bypass = {{addresses.back().value, addresses.back().offset},
                       {access.address, access.offset}};
    access.space = Space::Shared;
    add(access);
    if (!sizes.empty())
      narrow(access, PtxInstruction::Predicate{sizes.front().value}.condition(*access.at));
    access.address = addresses.back().value;
    access.offset = addresses.back().offset;
    access.space = Space::Global;
    access.direction = Direction::Load;
    add(access);
    return true;
  }

  const bool isAtomic = opcode == "atom" || opcode == "red" || opcode == "atomic";
  if (addresses.size() != 1 || (!isAtomic && !is_contained({"ld", "ldu", "st"}, opcode)))
    return false;
  access.width = cast<CallBase>(access.at)->isInlineAsm()
                     ? ptx.typeBytes() * ptx.vectorLength()
                     : layout.getTypeStoreSize(access.at->getType()).getFixedValue();
  if (isAtomic)
    makeAtomic(access, updateOf(ptx, *access.at));
  if (access.width != 0)
    add(access);
  return access.width != 0;
}

} // namespace gpuinst
