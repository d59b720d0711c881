#include "pass/machine/MachineAccesses.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gpuinst {
namespace {

/// A bit for each word of a 16-byte load that the program may use.
unsigned usedWords(const Instruction &load) {
  constexpr unsigned all = 0xf;
  const auto *vector = dyn_cast<FixedVectorType>(load.getType());
  const unsigned elements = vector                         ? vector->getNumElements()
                            : load.getType()->isStructTy() ? load.getType()->getStructNumElements()
                                                           : 0;
  if (elements < 4)
    return all;
  unsigned used = 0;
  for (const User *user : load.users()) {
    SmallVector<int> indices;
    if (const auto *member = dyn_cast<ExtractValueInst>(user))
      indices.push_back(member->getIndices().front());
    else if (isa<ExtractElementInst>(user) && isa<ConstantInt>(user->getOperand(1)))
      indices.push_back(cast<ConstantInt>(user->getOperand(1))->getZExtValue());
    else if (isa<ShuffleVectorInst>(user) && isa<Constant>(user->getOperand(1)))
      append_range(indices, cast<ShuffleVectorInst>(user)->getShuffleMask());
    else
      return all;
    // The vectorizer leaves idle users for the gaps that it filled.
    for (const unsigned index : indices)
      used |= index < elements && !user->use_empty() ? 1 << index * 4 / elements : 0;
  }
  return used;
}

} // namespace

bool isMaskedLoad(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == Intrinsic::masked_load;
}

/// The widths of the machine's instructions for an access's instruction, widest first.
std::optional<SmallVector<unsigned>> MachineAccesses::widths(const Access &access) const {
  const auto known = byInstruction.find(access.at);
  // An access through a generic pointer has an opcode of its own, and stays as it is.
  if (known == byInstruction.end() || access.isGeneric)
    return std::nullopt;
  SmallVector<unsigned> found;
  for (const MachineAccess &machine : known->second)
    if (machine.space == access.space && machine.direction == access.direction)
      found.push_back(machine.width);
  sort(found, std::greater());
  return found;
}

/// Sets the width of an access that is gone to zero.
void MachineAccesses::correctBlock(MutableArrayRef<Access> accesses, Space space,
                                   Direction direction) const {
  MapVector<const Instruction *, SmallVector<Access *, 1>> pieces;
  for (Access &access : accesses)
    if (access.space == space && access.direction == direction && widths(access))
      pieces[access.at].push_back(&access);

  SmallVector<Access *> missing;
  SmallVector<std::pair<Access *, unsigned>> widened;
  unsigned lostBytes = 0, gainedBytes = 0;
  for (auto &[instruction, parts] : pieces) {
    const SmallVector<unsigned> made = *widths(*parts.front());
    const unsigned bytes = sum_of(map_range(parts, [](const Access *a) { return a->width; }));
    if (made.empty()) {
      missing.append(parts);
      lostBytes += bytes;
    } else if (parts.size() == 1 && made.back() > bytes) {
      widened.emplace_back(parts.front(), made.back());
      gainedBytes += made.back() - bytes;
    } else if (parts.size() == 1 && all_equal(made) && sum_of(made) != bytes) {
      // A narrower global load reads the same sector.
      if (space == Space::Shared)
        parts.front()->width = made.front();
    } else if (made.size() < parts.size() && sum_of(made) == bytes) {
      int64_t offset = parts.front()->offset;
      for (const auto [index, part] : enumerate(parts)) {
        part->offset = offset;
        offset += part->width = index < made.size() ? made[index] : 0;
      }
    }
  }
  // A merge widens one access and removes others. Either alone is something else, such as ptxas
  // joining the two sides of a branch or unrolling a loop, and leaves the block's work unchanged.
  if (missing.empty() || widened.empty())
    return;
  // A global access may also be missing because its form, such as that of 256 bits, is not read.
  if (space == Space::Global && lostBytes > gainedBytes)
    return;
  for (Access *access : missing)
    access->width = 0;
  for (const auto &[access, width] : widened)
    access->width = width;
}

/// Of a vector with two used words that are not a pair, such as x and w, ptxas loads each alone.
void MachineAccesses::splitSparseLoads(std::vector<Access> &accesses) const {
  std::vector<Access> split;
  for (Access &access : accesses) {
    const bool isWhole =
        access.width == 16 && access.direction == Direction::Load &&
        access.at->getType()->isSized() &&
        access.at->getDataLayout().getTypeStoreSize(access.at->getType()) == access.width;
    const unsigned used = isWhole ? usedWords(*access.at) : 0;
    const auto made = popcount(used) == 2 ? widths(access) : std::nullopt;
    if (made && !made->empty() && made->front() == 4) {
      access.width = 4;
      split.emplace_back(access).offset += 4 * countr_zero(used);
      access.offset += 4 * Log2_32(used);
    }
    split.push_back(access);
  }
  accesses = std::move(split);
}

void MachineAccesses::correct(std::vector<Access> &accesses) const {
  splitSparseLoads(accesses);
  for (MutableArrayRef<Access> rest = accesses; !rest.empty();) {
    const BasicBlock *block = rest.front().at->getParent();
    const auto inBlock =
        rest.take_while([&](const Access &a) { return a.at->getParent() == block; });
    for (const Space space : {Space::Global, Space::Shared})
      for (const Direction direction : {Direction::Load, Direction::Store})
        correctBlock(inBlock, space, direction);
    rest = rest.drop_front(inBlock.size());
  }
  erase_if(accesses, [&](const Access &access) {
    const auto made = access.space == Space::Local ? widths(access) : std::nullopt;
    return access.width == 0 || (made && made->empty());
  });
}

} // namespace gpuinst
