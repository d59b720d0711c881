// Policy `memory`: counts requests, and sorts the accesses into groups that share an evaluation.
#include "pass/policies/Memory.h"

using namespace llvm;

namespace gpuinst {
namespace {

constexpr unsigned bankBytes = 4;

Metric requestsMetric(const Access &access) {
  using enum Metric;
  constexpr Metric global[] = {GlobalLoadRequests, GlobalStoreRequests, GlobalAtomicRequests};
  constexpr Metric shared[] = {SharedLoadRequests, SharedStoreRequests, SharedAtomicRequests};
  const auto direction = static_cast<unsigned>(access.direction);
  return access.space == Space::Global         ? global[direction]
         : access.space == Space::Shared       ? shared[direction]
         : access.direction == Direction::Load ? LocalLoadRequests
                                               : LocalStoreRequests;
}

class Grouper {
public:
  explicit Grouper(Structure &structure) : structure(structure) {}

  void add(const Access &access) {
    const bool isGlobal = access.space == Space::Global;
    // Moving all lanes by whole words only renames the banks.
    const unsigned period = isGlobal ? sectorBytes : std::max(access.width, bankBytes);
    BasicBlock &block = *access.at->getParent();
    const SCEV *expression =
        structure.isPlain() ? nullptr
                            : addressExpression(*access.address, access.offset, block, structure);
    const bool isCombined = access.isCombinable && structure.uniformity &&
                            structure.uniformity->isUniform(*access.address, block);
    if (!expression || isCombined)
      return groups.push_back({{{&access}}, period, isCombined});

    const AddressParts parts = takeApart(expression, period, block, structure);
    Key key{&block, access.guard, access.space, access.width};
    if (isGlobal) {
      key.pattern = parts.pattern;
      // Atomics depend on exact repeats, so only those with the same address go together.
      key.shift = access.direction == Direction::Atomic ? expression : nullptr;
    } else if (access.width < bankBytes) {
      key.pattern = parts.pattern;
      key.shift = parts.shift;
      key.constant = parts.constant & (bankBytes - 1);
    } else {
      // Aligned addresses can differ only by whole elements, so no uniform term matters.
      key.pattern = takeApart(expression, 1, block, structure).pattern;
    }
    // Loads differ from stores only where they are wide.
    if (!isGlobal && (access.width > bankBytes || access.bankRule > bankStore))
      key.bankRule = access.bankRule;
    const auto [known, isNew] = indices.try_emplace(key, groups.size());
    if (isNew)
      groups.push_back({{}, period, parts.isUniform && access.direction != Direction::Atomic});
    groups[known->second].members.push_back({&access, expression, parts});
  }

  std::vector<AccessGroup> groups;

private:
  struct Key {
    const BasicBlock *block;
    const Value *guard;
    Space space;
    unsigned width;
    uint32_t bankRule = 0;
    const SCEV *shift = nullptr;
    int64_t constant = 0;
    Polynomial pattern;
    auto operator<=>(const Key &) const = default;
  };

  Structure &structure;
  std::map<Key, size_t> indices;
};

bool isScatter(const AccessGroup &group) {
  const AddressParts &first = group.parts();
  return !group.isSingle && first.dependsOnData && !first.laneStride &&
         all_of(group.members, [&](const AccessGroup::Member &member) {
           return member.parts.shift == first.shift &&
                  (member.parts.constant - first.constant) % sectorBytes == 0;
         });
}

} // namespace

void planMemory(Planning &planning) {
  Ledger &ledger = planning.plan.ledger;
  Grouper grouper(planning.structure);
  for (const Access &access : planning.sites.accesses) {
    if (access.space == Space::Constant)
      continue;
    ledger.report({access.place, requestsMetric(access)}, planning.executions.of(access).warps);
    if (access.bypass)
      planBypass(access, planning);
    else if (access.space != Space::Local)
      grouper.add(access);
  }
  ScatterPlanner scatters(planning);
  for (const AccessGroup &group : grouper.groups)
    if (group.first().space != Space::Global)
      planWavefronts(group, planning);
    else if (isScatter(group))
      scatters.plan(group);
    else
      planSectors(group, planning);
  planPatterns(grouper.groups, planning);
  reportUnseen(planning);
}

void reportUnseen(Planning &planning) {
  Ledger &ledger = planning.plan.ledger;
  for (const Unseen &site : planning.sites.unseen)
    ledger.report({site.place, Metric::UnmeasuredRequests}, planning.executions.of(site).warps);
}

} // namespace gpuinst
