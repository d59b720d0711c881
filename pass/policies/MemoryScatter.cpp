// The sectors of global accesses whose addresses come from data.
//
// The ledger holds what they cost if each lane has a sector to itself. Only the lanes that share
// one go on to work out how much that saves.
#include "pass/emit/Point.h"
#include "pass/policies/Memory.h"

using namespace llvm;

namespace gpuinst {
namespace {

/// The bytes of the fewest sectors that hold so many elements.
Value *idealBytes(IRBuilder<> &ir, Value *elements, unsigned width) {
  return ir.CreateAnd(
      ir.CreateAdd(ir.CreateMul(elements, ir.getInt32(width)), ir.getInt32(sectorBytes - 1)),
      uint32_t(-sectorBytes));
}

/// Counts the bytes by which a request falls short of whole sectors. It needs no address, and so
/// can leave a loop that the accesses cannot.
struct RoundingGauge : Gauge {
  RoundingGauge(const Access &access, Counter bytes)
      : Gauge(*access.at->getParent(), access.guard), width(access.width), bytes(bytes) {}

  void emit(Point &point, ArrayRef<Value *>) const override {
    IRBuilder<> &ir = point.ir;
    Value *lanes = point.size(point.lanes);
    point.charge(bytes, ir.CreateAnd(ir.CreateMul(lanes, ir.getInt32(-width)), sectorBytes - 1));
  }
  SmallVector<Counter> busyCounters() const override { return {bytes}; }

  unsigned width;
  Counter bytes;
};

struct SharingGauge : Gauge {
  SharingGauge(const AccessGroup &group, Counter savedSectors, Counter savedBytes)
      : Gauge(*group.first().at->getParent(), group.first().guard), access(group.first()),
        savedSectors(savedSectors), savedBytes(savedBytes) {
    operands.push_back(group.address());
  }

  void emit(Point &point, ArrayRef<Value *> values) const override {
    IRBuilder<> &ir = point.ir;
    Value *nearby = nearbyLanes(point, values[0], /*isScattered=*/true);
    point.among(ir.CreateNot(point.call(Hook::IsAlone, {nearby})), [&](Point &sharing) {
      const SectorPeers peers = sectorPeers(sharing, values[0], nearby, access);
      auto followers = [&](Value *among) {
        Value *follows = ir.CreateNot(sharing.call(Hook::Leads, {among}));
        return sharing.size(sharing.call(Hook::Vote, {sharing.lanes, follows}));
      };
      Value *lanes = sharing.size(point.lanes);
      Value *addresses = ir.CreateSub(lanes, followers(peers.sameAddress));
      sharing.charge(savedSectors, followers(peers.sameSector));
      sharing.charge(savedBytes, ir.CreateSub(idealBytes(ir, lanes, access.width),
                                              idealBytes(ir, addresses, access.width)));
    });
  }
  SmallVector<Counter> busyCounters() const override { return {savedSectors, savedBytes}; }

  const Access &access;
  Counter savedSectors, savedBytes;
};

} // namespace

void ScatterPlanner::plan(const AccessGroup &group) {
  Ledger &ledger = planning.plan.ledger;
  const Access &first = group.first();
  const Runs runs = planning.executions.of(first);
  const auto [rounding, isNew] = roundings.try_emplace(
      {&planning.structure.regionOf(*first.at->getParent()), first.guard, first.width});
  if (isNew)
    rounding->second = planning.plan.add<RoundingGauge>(first, ledger.newCounter()).bytes;

  Ledger::Shares sectorShares, idealShares;
  for (const AccessGroup::Member &member : group.members) {
    const auto [sectors, ideal] = sectorMetrics(member.access->direction);
    const Entry all{member.access->place, sectors, true}, fewest{member.access->place, ideal, true};
    ledger.report(all, runs.threads, sectorBytes);
    ledger.report(fewest, runs.threads, first.width);
    ledger.report(fewest, rounding->second);
    sectorShares[all] -= sectorBytes;
    --idealShares[fewest];
  }
  planning.plan.add<SharingGauge>(group, ledger.counterFor(sectorShares),
                                  ledger.counterFor(idealShares));
}

} // namespace gpuinst
