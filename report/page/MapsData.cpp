// The page's data from the maps of probes.
#include "report/MapTables.h"
#include "report/page/Data.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpuinst {
namespace {

constexpr size_t mostRows = 1000, mostPoints = 4000, mostHistograms = 60;

std::string titleOf(const ProbeMap &map, const MapColumn &column, const std::vector<Cell> &row) {
  std::string title = map.probe + ": " + column.name;
  for (size_t key = 0; key < map.keys(); ++key)
    title += fmt::format(", {} {}", map.columns[key].name, exactText(row[key]));
  return title;
}

void addHistograms(const ProbeMap &map, Json &spreads) {
  for (const std::vector<Cell> &row : map.rows)
    for (size_t index = 0; index < row.size() && spreads.size() < mostHistograms; ++index)
      if (const auto *distribution = std::get_if<Distribution>(&row[index]))
        spreads.push_back({{"title", titleOf(map, map.columns[index], row)},
                           {"unit", map.columns[index].name},
                           {"of", "count"},
                           {"buckets", distribution->buckets}});
}

/// A map with a time is drawn along it, up to a second time if it has one, and against its first
/// address or else its first other whole number.
void addPicture(const ProbeMap &map, Json &pictures) {
  auto find = [&](std::string_view type, size_t from) -> size_t {
    return std::ranges::find_if(map.columns.begin() + from, map.columns.end(),
                                [&](const MapColumn &column) {
                                  return column.type == type && column.rule != "histogram";
                                }) -
           map.columns.begin();
  };
  const size_t none = map.columns.size(), start = find("time", 0);
  const size_t height =
      find("address", 0) != none ? find("address", 0) : find("unsigned", map.keys());
  if (map.capacity == 0 || start == none || height == none)
    return;
  const size_t end = find("time", start + 1) != none ? find("time", start + 1) : start;

  std::vector<std::array<uint64_t, 3>> points;
  // An odd step does not fall in with the powers of two by which rows repeat.
  for (size_t index = 0; index < map.rows.size(); index += map.rows.size() / mostPoints | 1) {
    const std::vector<Cell> &row = map.rows[index];
    const auto *from = std::get_if<uint64_t>(&row[start]), *to = std::get_if<uint64_t>(&row[end]),
               *at = std::get_if<uint64_t>(&row[height]);
    if (from && to && at)
      points.push_back({*from, *to, *at});
  }
  if (points.empty())
    return;
  const bool isAddress = map.columns[height].type == "address";
  const uint64_t origin = std::ranges::min(points)[0],
                 base = std::ranges::min(points, {}, [](const auto &point) { return point[2]; })[2];
  for (auto &[from, to, at] : points) {
    to = std::max(from, to) - origin;
    from -= origin;
    at -= isAddress ? base : 0;
  }
  pictures.push_back(
      {{"title", fmt::format("{}: {} of {} rows of {}", map.probe, points.size(), map.rows.size(),
                             map.name)},
       {"label", map.columns[height].name + (isAddress ? fmt::format(" from {:#x}", base) : "")},
       {"points", points}});
}

} // namespace

void addMaps(Json &data, const RankedKernel &entry, Sources &sources) {
  if (entry.kernel->maps.empty())
    return;
  Blocks blocks;
  describeMaps({&entry, 1}, sources, mostRows, blocks);
  Json spreads = Json::array(), pictures = Json::array();
  for (const ProbeMap &map : entry.kernel->maps) {
    addHistograms(map, spreads);
    addPicture(map, pictures);
  }
  data["maps"] = {{"blocks", std::move(blocks.list)},
                  {"spreads", std::move(spreads)},
                  {"pictures", std::move(pictures)}};
}

} // namespace gpuinst
