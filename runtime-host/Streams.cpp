#include "runtime-host/Streams.h"

#include "runtime-host/MapCells.h"

#include <bit>

namespace gpuinst {

void Streams::take(const Manifest &manifest, const EventRecord &type, const trace::Event &event,
                   unsigned device) {
  std::vector<uint64_t> words(manifest.maps[type.first].rowWords);
  if (event.size() != 1 + std::popcount(event.lanes()) * 2 * words.size() ||
      event[0] >= manifest.functions.size())
    trace::damaged();
  const std::lock_guard lock(mutex);
  const auto [entry, isNew] = maps[&manifest].try_emplace({event[0], device, type.first});
  if (isNew)
    entry->second = emptyMap(manifest, type.first);
  size_t next = 1;
  for (uint32_t lanes = event.lanes(); lanes != 0; lanes &= lanes - 1) {
    for (uint64_t &word : words) {
      word = event[next] | event[next + 1] << 32;
      next += 2;
    }
    addRow(entry->second, manifest, type.first,
           {event.block(), uint64_t(event.warp() * 32 + std::countr_zero(lanes))}, words);
  }
}

std::vector<MapReading> Streams::readingsOf(const Manifest &manifest) const {
  const std::lock_guard lock(mutex);
  std::vector<MapReading> readings;
  if (const auto own = maps.find(&manifest); own != maps.end())
    for (const auto &[key, map] : own->second)
      readings.emplace_back(std::get<0>(key), std::get<1>(key)).maps.push_back(map);
  return readings;
}

void Streams::clear() {
  const std::lock_guard lock(mutex);
  maps.clear();
}

} // namespace gpuinst
