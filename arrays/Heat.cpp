#include "arrays/Heat.h"

#include <algorithm>
#include <bit>

namespace gpuinst {
namespace {

/// A shorter track is added sooner than it is looked up.
constexpr uint64_t leastTripsKept = 4;

} // namespace

Visitors &Visitors::operator+=(const Visitors &more) {
  *this = {count + more.count, std::min(first, more.first), std::max(last, more.last)};
  return *this;
}

Heat::Heat(uint64_t bytes, uint64_t elementBytes)
    : bytes(bytes),
      size(elementBytes << std::bit_width((bytes - 1) / elementBytes / mostHeatCells)),
      cells((bytes - 1) / size + 1) {}

void Heat::add(const Track &track, const Visitors &visitors) {
  const bool isBroadcast = track.bytes != track.lanes * track.width;
  const uint64_t weight = visitors.count * (isBroadcast ? track.lanes : 1);
  track.forEachRange([&](uint64_t offset, uint64_t length, uint64_t times) {
    if (offset >= bytes)
      return;
    const uint64_t end = offset + std::min(length, bytes - offset);
    for (uint64_t cell = offset / size, from = offset; from < end; ++cell) {
      const uint64_t to = from + std::min(end - from, size - (from - cell * size));
      uint32_t firstLane = 0, lastLane = track.lanes - 1;
      if (!isBroadcast && to - from < track.bytes)
        if (const uint32_t start = (from - offset) % track.bytes;
            start + (to - from) <= track.bytes) {
          firstLane = start / track.width;
          lastLane = (start + uint32_t(to - from) - 1) / track.width;
        }
      cells[cell] +=
          {(to - from) * times * weight, visitors.first + firstLane, visitors.last + lastLane};
      from = to;
    }
  });
}

void Heat::coarsen() {
  std::vector<Visitors> pairs((cells.size() + 1) / 2);
  for (size_t cell = 0; cell < cells.size(); ++cell)
    pairs[cell / 2] += cells[cell];
  cells = std::move(pairs);
  size *= 2;
}

HeatMap Heat::map() const {
  const auto series = [&](auto of) {
    std::vector<uint64_t> values;
    values.reserve(cells.size());
    for (const Visitors &cell : cells)
      values.push_back(cell.count == 0 ? 0 : of(cell));
    return seriesOf(values);
  };
  const auto witnesses = [&](ThreadKey Visitors::*key) {
    return Witnesses{
        series([&](const Visitors &cell) { return cell.*key >> threadBits; }),
        series([&](const Visitors &cell) { return cell.*key % (ThreadKey{1} << threadBits); })};
  };
  const bool isShared = std::ranges::any_of(
      cells, [](const Visitors &cell) { return cell.count != 0 && cell.first != cell.last; });
  return {series([](const Visitors &cell) { return cell.count; }), witnesses(&Visitors::first),
          isShared ? witnesses(&Visitors::last) : Witnesses()};
}

bool Tracks::add(uint64_t region, Heat *heat, const Track &track, ThreadKey thread) {
  const Visitors one{1, thread, thread};
  if (track.trips < leastTripsKept) {
    if (heat)
      heat->add(track, one);
    return true;
  }
  uint64_t hash = 0;
  for (const uint64_t part :
       {region, uint64_t(heat), track.offset, track.trips, uint64_t(track.step)})
    hash = (std::rotl(hash, 27) ^ part) * 0x9e3779b97f4a7c15;
  Slot &slot = slots[hash >> std::countl_zero(slots.size() - 1)];
  const bool isNew = slot.region != region || slot.heat != heat || slot.track != track;
  if (isNew) {
    slot.flush();
    slot = {region, heat, track};
  }
  slot.visitors += one;
  return isNew;
}

void Tracks::Slot::flush() {
  if (heat)
    heat->add(track, visitors);
  *this = {};
}

void Tracks::flush() {
  for (Slot &slot : slots)
    slot.flush();
}

} // namespace gpuinst
