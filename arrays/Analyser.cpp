#include "arrays/Analyser.h"

#include "arrays/Catalogue.h"
#include "arrays/Launches.h"
#include "arrays/Reuse.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace gpuinst {
namespace {

/// Reuse holds a record for each line of so many trips.
constexpr uint64_t tripsAtOnce = 1 << 12;
/// A warp would take minutes over more, and so would we.
constexpr uint64_t mostTrips = uint64_t{1} << 34;

} // namespace

/// All that a reset forgets.
class Analyser::Pass {
public:
  explicit Pass(Regions &regions) : regions(regions) {}

  void add(const trace::Run &run) {
    if (run.members.empty())
      return;
    if (run.trips > mostTrips)
      throw std::runtime_error("a loop in the trace has more than the limit of 2^34 trips");
    const uint64_t time = launches.timeOf(run.members.front().first);
    for (; launches.latestTime() >> sliceShift >= timeSlices; ++sliceShift) {
      catalogue.halveSlices();
      reuse.halveSlices();
    }
    slice = time >> sliceShift;
    for (uint64_t trip = 0; trip < run.trips; trip += tripsAtOnce) {
      for (const trace::Run::Member &member : run.members)
        if (member.first.site->space == trace::Space::Global)
          add(member, trip, std::min(tripsAtOnce, run.trips - trip));
      reuse.endRun(slice);
    }
  }

  /// A part answers for its own bytes, so they are not untouched in the whole.
  void lend(const trace::Allocation &part) {
    if (Region *whole = regions.wholeAt(part.address))
      catalogue.touchedOf(*whole).add(part.address - whole->begin(), part.bytes);
  }

  TraceAnalysis finish() {
    tracks.flush();
    const unsigned slices =
        std::min<uint64_t>((launches.latestTime() >> sliceShift) + 1, timeSlices);
    TraceAnalysis analysis{.arrays = catalogue.arrays(slices)};
    reuse.describe(analysis, slices);
    launches.describe(analysis, uint64_t{1} << sliceShift);
    // One that was wholly given to named parts has nothing to say.
    std::erase_if(analysis.arrays, [](const Array &array) {
      return array.traffic().requests == 0 && array.untouchedBytes == 0;
    });
    analysis.sortArrays();
    return analysis;
  }

  Catalogue catalogue;

private:
  void add(const trace::Run::Member &member, uint64_t firstTrip, uint64_t trips) {
    const trace::Access &access = member.first;
    const Sweep whole(member, access.lanes, firstTrip, trips);
    const Span span = regions.find(whole.pieces().front().address, *access.launch);
    if (whole.startsWithin(span.begin, span.end))
      return add(access, whole, span.region);
    for (const uint64_t end = firstTrip + trips; firstTrip < end;)
      firstTrip += addScattered(member, firstTrip, end - firstTrip);
  }

  /// Groups the lanes by region, and returns for how many trips they stay so.
  uint64_t addScattered(const trace::Run::Member &member, uint64_t firstTrip, uint64_t trips) {
    const trace::Access &access = member.first;
    std::vector<std::pair<Region *, uint32_t>> groups;
    for (uint32_t left = access.lanes; left != 0; left &= left - 1) {
      const uint64_t address = access.addresses[std::countr_zero(left)] + firstTrip * member.step;
      const Span span = regions.find(address, *access.launch);
      trips = tripsWithin(address, member.step, span.begin, span.end, trips);
      auto group = std::ranges::find(groups, span.region, &std::pair<Region *, uint32_t>::first);
      (group == groups.end() ? groups.emplace_back(span.region, 0) : *group).second |= left & -left;
    }
    for (const auto &[region, lanes] : groups)
      add(access, Sweep(member, lanes, firstTrip, trips), region);
    return trips;
  }

  void add(const trace::Access &access, const Sweep &sweep, Region *region) {
    using enum trace::Direction;
    const size_t index = region ? catalogue.indexOf(*region) : 0;
    Catalogue::Entry &entry = catalogue[index];
    Array &array = entry.array;
    const trace::Direction direction = access.site->direction;
    (direction == Load    ? array.loads
     : direction == Store ? array.stores
                          : array.atomics) +=
        {sweep.trips, sweep.sectors(), sweep.trips * sweep.width * std::popcount(sweep.lanes)};
    reuse.add(sweep, index);
    if (!region)
      return;
    if (array.elementBytes == 0)
      array.elementBytes = sweep.width;
    if (direction != Store)
      map(access, sweep, *region, catalogue.mapsOf(entry, /*isWrite=*/false));
    if (direction != Load)
      map(access, sweep, *region, catalogue.mapsOf(entry, /*isWrite=*/true));
  }

  void map(const trace::Access &access, const Sweep &sweep, Region &region, Catalogue::Maps *maps) {
    const ThreadKey thread = launches.threadOf(access);
    Touched &marks = catalogue.touchedOf(region);
    for (const Piece &piece : sweep.pieces()) {
      const Track track{piece.address - region.begin(),
                        sweep.trips,
                        sweep.step,
                        piece.bytes,
                        sweep.width,
                        piece.lanes};
      if (tracks.add(region.born, maps ? &maps->heat : nullptr, track, thread + piece.firstLane))
        track.forEachRange(
            [&](uint64_t offset, uint64_t length, uint64_t) { marks.add(offset, length); });
    }
    if (maps)
      maps->history.add(sweep, region.begin(), slice);
  }

  Regions &regions;
  Launches launches;
  Tracks tracks;
  Reuse reuse;
  unsigned sliceShift = 0, slice = 0;
};

Analyser::Analyser()
    : regions(std::make_unique<Regions>([this](Region &region) { pass->catalogue.close(region); })),
      pass(std::make_unique<Pass>(*regions)) {}

Analyser::~Analyser() = default;

void Analyser::onRun(const trace::Run &run) { pass->add(run); }

void Analyser::onAllocation(const trace::Allocation &allocation) {
  regions->forgetFreed([&] { return pass->catalogue.isShortOfRoom(); });
  regions->add(allocation);
  if (allocation.kind == partKind)
    pass->lend(allocation);
}

void Analyser::onFree(uint64_t id) { regions->free(id); }

void Analyser::onReset() { take(); }

TraceAnalysis Analyser::take() {
  regions->forgetFreed([] { return true; });
  regions->forEachLive([&](Region &region) { pass->catalogue.close(region); });
  TraceAnalysis analysis = pass->finish();
  pass = std::make_unique<Pass>(*regions);
  regions->forEachLive([&](const Region &region) {
    if (region.isPart())
      pass->lend(region.allocation);
  });
  return analysis;
}

} // namespace gpuinst
