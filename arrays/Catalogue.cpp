#include "arrays/Catalogue.h"

#include "arrays/Launches.h"

#include <algorithm>

namespace gpuinst {
namespace {

/// Past the first limit sizes are not told apart, and past the second nor are call sites.
constexpr size_t mostSizedArrays = 1000, mostArrays = 2000;
constexpr size_t mostMapMemory = size_t{192} << 20, mostTouchedMemory = size_t{128} << 20;
constexpr uint64_t mostTouchedBits = 1 << 26, leastTouchedBits = 1 << 9;
/// These keep the profile small.
constexpr size_t mostMappedArrays = 32, mostRamps = 20'000;

size_t rampsOf(const std::optional<HeatMap> &map) {
  return !map ? 0
              : map->bytes.size() + map->first.origins.size() + map->first.threads.size() +
                    map->last.origins.size() + map->last.threads.size();
}

void draw(Catalogue::Entry &entry, unsigned slices) {
  Array &array = entry.array;
  for (bool isFirst = true; isFirst || rampsOf(array.reads) + rampsOf(array.writes) > mostRamps;
       isFirst = false)
    for (const bool isWrite : {false, true})
      if (std::optional<Catalogue::Maps> &maps = entry.maps[isWrite]) {
        if (!isFirst)
          maps->heat.coarsen();
        (isWrite ? array.writes : array.reads).emplace(maps->heat.map()).history =
            maps->history.series(slices);
        array.cellBytes = maps->heat.cellBytes();
        array.requestPeriod = std::max(array.requestPeriod, maps->history.period());
        array.bandBytes = maps->history.bandBytes();
      }
}

} // namespace

Catalogue::Catalogue() { entries.push_back({{.name = "<other memory>", .kind = "unknown"}}); }

size_t Catalogue::indexOf(Region &region) {
  if (region.entry)
    return *region.entry;
  const trace::Allocation &from = region.allocation;
  Array array{from.name,
              from.kind,
              positionOf(from.source),
              from.elementType,
              std::min(from.elementBytes, from.bytes),
              from.shape,
              from.bytes};
  const auto key = [&] {
    return Key(array.name, array.kind, array.position, array.elementType, array.elementBytes,
               array.shape, array.bytes);
  };
  if (entries.size() >= mostSizedArrays && !indices.contains(key())) {
    array.bytes = 0;
    array.shape.clear();
  }
  if (entries.size() >= mostArrays && !indices.contains(key()))
    array = {.name = "<further allocations>", .kind = "unknown"};
  const auto [known, isNew] = indices.try_emplace(key(), entries.size());
  if (isNew)
    entries.push_back({std::move(array)});
  return region.entry.emplace(known->second);
}

Catalogue::Maps *Catalogue::mapsOf(Entry &entry, bool isWrite) {
  std::optional<Maps> &maps = entry.maps[isWrite];
  // An array that has one of its maps gets the other, which would otherwise look empty.
  if (const Array &array = entry.array;
      !maps && array.bytes != 0 && (mapMemory < mostMapMemory || entry.maps[!isWrite])) {
    maps = {{array.bytes, array.elementBytes}, {array.bytes, array.elementBytes}};
    mapMemory += maps->heat.memory() + maps->history.memory();
  }
  return maps ? &*maps : nullptr;
}

bool Catalogue::isShortOfRoom() const { return touchedMemory > mostTouchedMemory / 2; }

Touched &Catalogue::touchedOf(Region &region) {
  if (region.touched.memory() != 0)
    return region.touched;
  // Each takes at most an eighth of the room that is left.
  const uint64_t bits = mostTouchedMemory - std::min(touchedMemory, mostTouchedMemory);
  region.touched = {region.allocation.bytes, std::clamp(bits, leastTouchedBits, mostTouchedBits)};
  touchedMemory += region.touched.memory();
  return region.touched;
}

void Catalogue::close(Region &region) {
  Array &array = entries[indexOf(region)].array;
  ++array.allocations;
  array.allocatedBytes += region.allocation.bytes;
  array.untouchedBytes += region.allocation.bytes - region.touched.touchedBytes();
  array.granuleBytes = std::max(array.granuleBytes, region.touched.granuleBytes());
  touchedMemory -= region.touched.memory();
  region.touched = {};
  region.entry.reset();
}

void Catalogue::halveSlices() {
  for (Entry &entry : entries)
    for (std::optional<Maps> &maps : entry.maps)
      if (maps)
        maps->history.halveSlices();
}

std::vector<Array> Catalogue::arrays(unsigned slices) {
  std::vector<Entry *> mapped;
  for (Entry &entry : entries)
    if (entry.maps[0] || entry.maps[1])
      mapped.push_back(&entry);
  std::ranges::sort(mapped, std::greater(), [](const Entry *entry) {
    return std::pair(entry->array.traffic().sectors, std::string_view(entry->array.name));
  });
  mapped.resize(std::min(mapped.size(), mostMappedArrays));
  for (Entry *entry : mapped)
    draw(*entry, slices);
  std::vector<Array> result;
  result.reserve(entries.size());
  for (Entry &entry : entries)
    result.push_back(std::move(entry.array));
  return result;
}

} // namespace gpuinst
