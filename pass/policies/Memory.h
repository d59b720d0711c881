// The parts of policy `memory`.
#pragma once

#include "pass/plan/Addresses.h"
#include "pass/policies/Policies.h"

namespace gpuinst {

/// Accesses of one block whose lanes make the same pattern, so that one evaluation serves them all.
struct AccessGroup {
  struct Member {
    const Access *access;
    const llvm::SCEV *expression;
    AddressParts parts;
  };
  std::vector<Member> members;
  unsigned period;
  bool isSingle; ///< The warp is sure to touch one element, once.

  const Access &first() const { return *members.front().access; }
  const AddressParts &parts() const { return members.front().parts; }
  Operand address() const {
    return {first().address, first().offset, members.front().expression, period};
  }
};

inline constexpr int sectorBytes = 32;

/// The metrics for a direction's sectors and ideal sectors.
std::pair<Metric, Metric> sectorMetrics(Direction direction);

/// The lanes whose sectors' numbers have the same low word as this one's.
llvm::Value *nearbyLanes(Point &point, llvm::Value *address, bool isScattered);
/// Those of the nearby lanes that are at this one's address, and that one sector serves with it.
struct SectorPeers {
  llvm::Value *sameAddress, *sameSector;
};
SectorPeers sectorPeers(Point &point, llvm::Value *address, llvm::Value *nearby,
                        const Access &access);

class ScatterPlanner {
public:
  explicit ScatterPlanner(Planning &planning) : planning(planning) {}
  /// All of the group's accesses must lie at one place in their sectors.
  void plan(const AccessGroup &group);

private:
  Planning &planning;
  /// By region, guard and width.
  std::map<std::tuple<const llvm::BasicBlock *, const llvm::Value *, unsigned>, Counter> roundings;
};

void planSectors(const AccessGroup &group, Planning &planning);
void planBypass(const Access &access, Planning &planning);
void planWavefronts(const AccessGroup &group, Planning &planning);
void planPatterns(llvm::ArrayRef<AccessGroup> groups, Planning &planning);

} // namespace gpuinst
