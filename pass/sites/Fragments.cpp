// The accesses that ptxas makes of a wmma load or store. PTX leaves them unspecified; these rules
// give the machine code of CUDA 13 for every shape, type and layout, from sm_75 to sm_120.
//
// In memory a fragment is a number of lines, its rows or its columns, a stride apart. Each request
// covers one tile of it, and a lane's place in the tile is the same for all of them.
#include "pass/Device.h"
#include "pass/sites/Accesses.h"
#include "pass/sites/Spaces.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace gpuinst {
namespace {

struct Fragment {
  unsigned lines, lineBytes, elementBits;
  bool isAccumulator;
  /// Whether the elements that share a lane's registers are neighbours in memory.
  bool runsAlongLines;

  /// How many elements of a row, or of a column, a lane holds together.
  unsigned run() const { return isAccumulator ? 2 : std::max(1U, 32 / elementBits); }
};

unsigned elementBits(const PtxInstruction &ptx) {
  for (const StringRef word : ptx.words)
    if (const unsigned bits = StringSwitch<unsigned>(word)
                                  .Case("b1", 1)
                                  .Cases({"s4", "u4"}, 4)
                                  .Cases({"s8", "u8"}, 8)
                                  .Cases({"f16", "bf16"}, 16)
                                  .Cases({"f32", "tf32", "s32"}, 32)
                                  .Case("f64", 64)
                                  .Default(0))
      return bits;
  return 0;
}

std::optional<Fragment> readFragment(const PtxInstruction &ptx, unsigned architecture) {
  unsigned m = 0, n = 0, k = 0;
  auto isShape = [&](StringRef word) {
    return word.consume_front("m") && !word.consumeInteger(10, m) && word.consume_front("n") &&
           !word.consumeInteger(10, n) && word.consume_front("k") && !word.getAsInteger(10, k);
  };
  const unsigned bits = elementBits(ptx);
  if (none_of(ptx.words, isShape) || bits == 0)
    return std::nullopt;
  const unsigned rows = ptx.has("b") ? k : m, columns = ptx.has("a") ? k : n;
  const bool isRowMajor = ptx.has("row"), isAccumulator = !ptx.has("a") && !ptx.has("b");
  // The machine has no 8x32 product, and computes the transposed one.
  const bool runsDownColumns =
      ptx.has("b") || (isAccumulator && n == 32 && (architecture > 75 || !ptx.has("s32")));
  // Halves are always read along the lines, and transposed in registers.
  return Fragment{isRowMajor ? rows : columns, (isRowMajor ? columns : rows) * bits / 8, bits,
                  isAccumulator, bits == 16 || isRowMajor != runsDownColumns};
}

/// What one request covers.
struct Tiling {
  /// A lane is at `lane / lanesPerStep % steps * step`.
  struct Axis {
    unsigned lanesPerStep, steps, step;
    unsigned extent() const { return steps * step; }
  };
  Axis lines, bytes;
  unsigned width;
  bool isMatrixLoad = false;

  unsigned lanes() const { return lines.steps * bytes.steps; }
};

Tiling tile(const Fragment &fragment, bool namesShared, unsigned architecture) {
  if (!fragment.runsAlongLines) {
    const unsigned width = fragment.elementBits / 8;
    return {{1, 4, fragment.run()}, {4, 8, width}, width};
  }
  if (namesShared && !fragment.isAccumulator && fragment.elementBits <= 16) {
    // As ldmatrix, which takes several matrices of eight 16-byte rows.
    const unsigned most = fragment.elementBits == 16 && architecture > 75 ? 4 : 2;
    const unsigned lines = std::min(fragment.lines, 8 * most);
    return {
        {1, lines, 1}, {lines, std::min(fragment.lineBytes / 16, 8 * most / lines), 16}, 16, true};
  }
  const unsigned width = fragment.run() * fragment.elementBits / 8;
  return {{4, 8, 1}, {1, 4, width}, width};
}

/// Null when the assembly computes it. The operand is optional, and follows a store's registers.
Value *strideOf(const PtxInstruction &ptx, const Fragment &fragment, IRBuilder<> &ir) {
  const auto *address = find_if(ptx.operands, [](const auto &o) { return o.isAddress; });
  const unsigned laneBytes = fragment.lines * fragment.lineBytes / 32;
  const unsigned registers =
      ptx.has("store") ? laneBytes / (fragment.elementBits == 64 ? 8 : 4) : 0;
  if (ptx.operands.end() - address <= 1 + registers)
    return ir.getInt32(fragment.lineBytes);
  Value *elements = ptx.operands.back().value;
  if (!elements)
    return nullptr;
  elements = ir.CreateZExtOrTrunc(elements, ir.getInt32Ty());
  return fragment.elementBits < 8 ? ir.CreateUDiv(elements, ir.getInt32(8 / fragment.elementBits))
                                  : ir.CreateMul(elements, ir.getInt32(fragment.elementBits / 8));
}

} // namespace

bool AccessFinder::measureFragment(Access access, const PtxInstruction &ptx) {
  const unsigned gpu = architecture(*function.getParent());
  const std::optional<Fragment> fragment = readFragment(ptx, gpu);
  IRBuilder<> ir(access.at);
  Value *stride = fragment ? strideOf(ptx, *fragment, ir) : nullptr;
  if (!stride)
    return false;

  Value *base = access.address;
  const bool isPointer = base->getType()->isPointerTy();
  // ptxas goes by the space that the instruction names, even where it could work one out.
  const bool namesShared =
      access.space == Space::Shared ||
      (isPointer && base->getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED);
  const Tiling tiling = tile(*fragment, namesShared, gpu);
  access.width = tiling.width;
  if (tiling.isMatrixLoad)
    access.bankRule = bankStore;
  if (tiling.lanes() < 32)
    narrow(access, isAmongFirstLanes(tiling.lanes()));
  if (access.space == Space::Generic)
    access.space = spaceOf(*base);

  Type *index = isPointer ? ir.getInt64Ty() : base->getType();
  stride = ir.CreateZExt(stride, index);
  // Read once, ahead of every loop, so that the lanes' pattern is seen not to change in them.
  if (!lane)
    lane = IRBuilder<>(startOf(function)).CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {});
  auto placeOn = [&](const Tiling::Axis &axis) {
    Value *steps =
        ir.CreateURem(ir.CreateUDiv(lane, ir.getInt32(axis.lanesPerStep)), ir.getInt32(axis.steps));
    return ir.CreateZExt(ir.CreateMul(steps, ir.getInt32(axis.step)), index);
  };
  Value *inTile = ir.CreateAdd(ir.CreateMul(placeOn(tiling.lines), stride), placeOn(tiling.bytes));
  for (unsigned line = 0; line < fragment->lines; ++line) {
    // Where lanes are several lines apart, the lines between them take a request each.
    if (line % tiling.lines.extent() >= tiling.lines.step)
      continue;
    Value *distance = ir.CreateAdd(inTile, ir.CreateMul(stride, ConstantInt::get(index, line)));
    Access request = access;
    request.address = isPointer ? ir.CreatePtrAdd(base, distance) : ir.CreateAdd(base, distance);
    for (unsigned byte = 0; byte < fragment->lineBytes; byte += tiling.bytes.extent()) {
      request.offset = access.offset + byte;
      add(request);
    }
  }
  return true;
}

} // namespace gpuinst
