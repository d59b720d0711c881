// The sectors of a group of global accesses.
//
// The ledger holds what they cost if all 32 lanes are active, evenly spaced and aligned. A warp
// checks that in a few instructions, and only otherwise works out its cost and adds the difference.
#include "pass/emit/Point.h"
#include "pass/policies/Memory.h"

#include <set>

using namespace llvm;

namespace gpuinst {
namespace {

Value *word(IRBuilder<> &ir, Value *address, unsigned firstBit) {
  return ir.CreateTrunc(ir.CreateLShr(address, firstBit), ir.getInt32Ty());
}

/// Sectors are told apart by the low word of their number, and then by the high one.
Value *lanesInSector(Point &point, Value *address, Value *nearby) {
  IRBuilder<> &ir = point.ir;
  return ir.CreateAnd(nearby, point.call(Hook::Peers, {point.lanes, word(ir, address, 37),
                                                       ir.getInt32(expectRegular)}));
}

/// Where an access lies in its sector, relative to the group's first.
struct Position {
  unsigned shift; ///< The operand that is added, or 0 for none.
  int constant;
  auto operator<=>(const Position &) const = default;
};
/// How many accesses there are at each position.
using Positions = std::map<Position, int>;

struct SectorGauge : Gauge {
  explicit SectorGauge(const AccessGroup &group)
      : Gauge(*group.first().at->getParent(), group.first().guard), first(group.first()),
        width(first.width), isAtomic(group.first().direction == Direction::Atomic),
        firstConstant(group.parts().constant), stride(group.parts().laneStride),
        isLinear(group.parts().isLinear), isScattered(group.parts().dependsOnData) {
    operands.push_back(group.address());
    if (stride && (*stride == 0 ? isAtomic : *stride % int(width) != 0))
      stride.reset();
  }

  int expectedIdeal() const { return stride == 0 ? 1 : width; }

  /// The sectors above the ideal.
  int expectedExcess(const Positions &positions) const {
    int excess = 0;
    for (const auto &[position, count] : positions) {
      std::set<int64_t> sectors;
      for (int64_t lane = 0; stride && lane < 32; ++lane)
        sectors.insert((firstConstant + position.constant + lane * *stride) >> 5);
      excess += stride ? count * (int(sectors.size()) - expectedIdeal()) : 0;
    }
    return excess;
  }

  void emit(Point &point, ArrayRef<Value *> values) const override {
    IRBuilder<> &ir = point.ir;
    SmallVector<Value *> shifts{ir.getInt32(0)};
    Value *allShifts = shifts.front();
    for (Value *shift : values.drop_front())
      allShifts =
          ir.CreateOr(shifts.emplace_back(ir.CreateTrunc(shift, ir.getInt32Ty())), allShifts);
    if (!stride)
      return evaluate(point, values.front(), shifts, ir.getFalse());
    Value *origin = ir.CreateSub(values.front(), ir.getInt64(firstConstant));
    Value *isKnown = isLinear ? point.call(Hook::HasWholeRows, {}) : ir.getFalse();
    point.when(ir.CreateNot(point.call(Hook::IsStrided, {point.lanes, origin, ir.getInt32(*stride),
                                                         allShifts, isKnown})),
               [&](Point &at) { evaluate(at, values.front(), shifts, isKnown); });
  }

  /// A request's distinct addresses, and then its sectors for each counter.
  using Tally = SmallVector<Value *>;

  /// From whether this lane is the first with its address, and the first in its sector at an
  /// offset.
  Tally tally(Point &point, Value *isFirst, ArrayRef<Value *> shifts,
              function_ref<Value *(Value *offset)> opens) const {
    IRBuilder<> &ir = point.ir;
    auto count = [&](Value *choice) {
      return point.size(point.call(Hook::Vote, {point.lanes, ir.CreateIsNotNull(choice)}));
    };
    Tally totals{count(isFirst)};
    std::map<Position, Value *> known;
    for (const Positions &positions : make_first_range(excessCounters)) {
      Value *opened = nullptr;
      for (const auto &[position, accesses] : positions) {
        Value *&one = known[position];
        if (!one)
          one = opens(ir.CreateAdd(shifts[position.shift], ir.getInt32(position.constant)));
        Value *all = ir.CreateMul(ir.CreateZExt(one, ir.getInt32Ty()), ir.getInt32(accesses));
        opened = opened ? ir.CreateAdd(opened, all) : all;
      }
      totals.push_back(sum_of(make_second_range(positions)) == 1
                           ? count(opened)
                           : point.call(Hook::Sum, {point.lanes, opened}));
    }
    return totals;
  }

  Tally tallyByPeers(Point &point, Value *address, ArrayRef<Value *> shifts) const {
    IRBuilder<> &ir = point.ir;
    const SectorPeers peers =
        sectorPeers(point, address, nearbyLanes(point, address, !stride), first);
    auto opens = [&](Value *offset) -> Value * {
      auto unmoved = [&] { return SmallVector<Value *>{peers.sameSector}; };
      auto moved = [&] {
        Value *to = ir.CreateAdd(address, ir.CreateZExt(offset, ir.getInt64Ty()));
        return SmallVector<Value *>{lanesInSector(point, to, nearbyLanes(point, to, !stride))};
      };
      // Two arrays with one index are most often whole sectors apart.
      Value *isWhole = ir.CreateIsNull(ir.CreateAnd(offset, sectorBytes - 1));
      const auto lanes = isWhole == ir.getTrue() ? unmoved()
                         : isa<Constant>(isWhole) || stride || point.isRare
                             ? moved()
                             : point.choose(isWhole, unmoved, moved);
      return point.call(Hook::Leads, lanes);
    };
    return tally(point, point.call(Hook::Leads, {peers.sameAddress}), shifts, opens);
  }

  Tally tallyAnyhow(Point &point, Value *address, ArrayRef<Value *> shifts, Value *isEven) const {
    auto byPeers = [&] { return tallyByPeers(point, address, shifts); };
    if (isAtomic || point.isRare)
      return byPeers();
    IRBuilder<> &ir = point.ir;
    auto byGaps = [&](Value *gap) {
      Value *low = ir.CreateTrunc(address, ir.getInt32Ty());
      return tally(point, gap, shifts, [&](Value *offset) {
        return point.call(Hook::OpensSector, {ir.CreateAdd(low, offset), gap});
      });
    };
    auto byAddresses = [&] {
      Value *gap = point.call(Hook::Gap, {point.lanes, address});
      Value *falling =
          point.call(Hook::Vote, {point.lanes, ir.CreateICmpEQ(gap, ir.getInt32(fallingGap))});
      return point.choose(ir.CreateIsNotNull(falling), byPeers, [&] { return byGaps(gap); });
    };
    if (isEven == ir.getFalse() || *stride < 0)
      return byAddresses();
    auto byLanes = [&] {
      return byGaps(point.call(Hook::EvenGap, {point.lanes, ir.getInt32(*stride)}));
    };
    return point.choose(isEven, byLanes, byAddresses);
  }

  /// `isEven` holds where the lanes are sure to lie a stride apart.
  void evaluate(Point &point, Value *address, ArrayRef<Value *> shifts, Value *isEven) const {
    IRBuilder<> &ir = point.ir;
    auto number = [&](int value) { return ir.getInt32(uint32_t(value)); };
    auto chargeDifference = [&](Counter counter, Value *actual, int expected) {
      point.charge(counter, ir.CreateSub(ir.CreateShl(actual, 5),
                                         ir.CreateMul(point.size(point.lanes), number(expected))));
    };
    const Tally totals = tallyAnyhow(point, address, shifts, isEven);
    Value *bytes = ir.CreateMul(totals.front(), number(width));
    Value *ideal = ir.CreateLShr(ir.CreateAdd(bytes, number(sectorBytes - 1)), 5);
    chargeDifference(idealCounter, ideal, expectedIdeal());
    for (const auto &[entry, sectors] : zip(excessCounters, drop_begin(totals))) {
      const auto &[positions, counter] = entry;
      const int accesses = sum_of(make_second_range(positions));
      chargeDifference(counter, ir.CreateSub(sectors, ir.CreateMul(ideal, number(accesses))),
                       expectedExcess(positions));
    }
  }

  SmallVector<Counter> busyCounters() const override {
    if (stride && !isScattered)
      return {};
    SmallVector<Counter> busy(make_second_range(excessCounters));
    busy.push_back(idealCounter);
    return busy;
  }

  const Access &first;
  unsigned width;
  bool isAtomic;
  int64_t firstConstant;
  std::optional<int32_t> stride;
  bool isLinear, isScattered;
  Counter idealCounter;
  std::map<Positions, Counter> excessCounters;
};

} // namespace

std::pair<Metric, Metric> sectorMetrics(Direction direction) {
  using enum Metric;
  constexpr std::pair<Metric, Metric> metrics[] = {{GlobalLoadSectors, GlobalLoadIdealSectors},
                                                   {GlobalStoreSectors, GlobalStoreIdealSectors},
                                                   {GlobalAtomicSectors, GlobalAtomicIdealSectors}};
  return metrics[static_cast<unsigned>(direction)];
}

Value *nearbyLanes(Point &point, Value *address, bool isScattered) {
  return point.call(Hook::Peers,
                    {point.lanes, word(point.ir, address, 5), point.expectation(isScattered)});
}

SectorPeers sectorPeers(Point &point, Value *address, Value *nearby, const Access &access) {
  IRBuilder<> &ir = point.ir;
  Value *sector = lanesInSector(point, address, nearby);
  Value *same =
      ir.CreateAnd(sector, point.call(Hook::OffsetPeers, {point.lanes, word(ir, address, 0),
                                                          ir.getInt32(access.width)}));
  if (access.direction == Direction::Atomic)
    sector = ir.CreateAnd(sector, point.call(Hook::RepeatPeers, {point.lanes, same}));
  return {same, sector};
}

void planSectors(const AccessGroup &group, Planning &planning) {
  Ledger &ledger = planning.plan.ledger;
  const Runs runs = planning.executions.of(group.first());
  if (group.isSingle) {
    for (const AccessGroup::Member &member : group.members) {
      const auto [sectors, ideal] = sectorMetrics(member.access->direction);
      ledger.report({member.access->place, sectors}, runs.warps);
      ledger.report({member.access->place, ideal}, runs.warps);
    }
    return;
  }

  auto &gauge = planning.plan.add<SectorGauge>(group);
  ScalarEvolution &evolution = planning.structure.evolution;
  DenseMap<const SCEV *, unsigned> shifts{{group.parts().shift, 0}};
  std::map<Entry, Positions> lines;
  Ledger::Shares idealShares;
  for (const auto &[access, expression, parts] : group.members) {
    const auto [shift, isNew] = shifts.try_emplace(parts.shift, gauge.operands.size());
    if (isNew)
      gauge.operands.push_back(
          {.expression = evolution.getMinusSCEV(parts.shift, group.parts().shift),
           .period = sectorBytes});
    const auto [sectors, ideal] = sectorMetrics(access->direction);
    const int constant = (parts.constant - gauge.firstConstant) & (sectorBytes - 1);
    ++lines[{access->place, sectors, true}][{shift->second, constant}];
    ++idealShares[{access->place, sectors, true}];
    ++idealShares[{access->place, ideal, true}];
  }
  gauge.idealCounter = ledger.counterFor(idealShares);
  for (const auto &[entry, count] : idealShares)
    ledger.report(entry, runs.threads, count * gauge.expectedIdeal());

  // Lines with accesses at the same positions have the same excess.
  std::map<Positions, Ledger::Shares> excessShares;
  for (auto &[entry, positions] : lines) {
    ledger.report(entry, runs.threads, gauge.expectedExcess(positions));
    const int repeats = positions.size() == 1 ? std::exchange(positions.begin()->second, 1) : 1;
    excessShares[positions][entry] = repeats;
  }
  for (const auto &[positions, shares] : excessShares)
    gauge.excessCounters[positions] = ledger.counterFor(shares);
}

} // namespace gpuinst
