#include "runtime-host/MapReader.h"

#include "report/Wording.h"
#include "runtime-host/MapCells.h"
#include "runtime-host/ProfileBuilder.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpuinst {
namespace {

using probe::abi::MapKind;

bool isZero(std::span<const uint64_t> words) {
  return std::ranges::all_of(words, [](uint64_t word) { return word == 0; });
}

/// Makes each time count from the earliest.
void moveOrigin(Profile &profile) {
  auto forEachTime = [&](auto visit) {
    for (Kernel &kernel : profile.kernels)
      for (ProbeMap &map : kernel.maps)
        for (size_t column = 0; column < map.columns.size(); ++column)
          if (map.columns[column].type == "time")
            for (std::vector<Cell> &row : map.rows)
              if (auto *time = std::get_if<uint64_t>(&row[column]))
                visit(*time);
  };
  uint64_t origin = UINT64_MAX;
  forEachTime([&](uint64_t time) { origin = std::min(origin, time); });
  forEachTime([&](uint64_t &time) { time -= origin; });
}

void noteOverflow(Profile &profile) {
  std::map<std::tuple<std::string, std::string, uint64_t>, uint64_t> lost;
  for (const Kernel &kernel : profile.kernels)
    for (const ProbeMap &map : kernel.maps)
      if (map.overflow != 0)
        lost[{map.probe, map.name, map.capacity}] += map.overflow;
  for (const auto &[map, overflow] : lost)
    profile.notes.push_back(fmt::format(
        "Map {} of probe {} had no room {}: it holds {} for each kernel.", std::get<1>(map),
        std::get<0>(map), counted(overflow, "time"), counted(std::get<2>(map), "row")));
  profile.complete &= lost.empty();
}

class Gatherer {
public:
  Gatherer(Profile &profile, const std::map<std::string, uint32_t> &kernelIds, bool hasDevices)
      : profile(profile), hasDevices(hasDevices) {
    for (size_t index = 0; index < profile.kernels.size(); ++index)
      if (const auto id = kernelIds.find(profile.kernels[index].mangledName); id != kernelIds.end())
        kernels[id->second] = index;
  }

  void gather(ModuleMaps &module) {
    for (const auto &[row, values] : module.counts.values(module.manifest))
      gatherCounters(module, row, values);
    for (MapReading &reading : module.readings)
      for (ProbeMap &map : reading.maps)
        give(module.manifest.functions[reading.function].kernelId, std::move(map), reading.device);
  }

private:
  void gatherCounters(const ModuleMaps &module, Counts::Row row, std::span<const uint64_t> values) {
    const Manifest &manifest = module.manifest;
    const FunctionRecord &function = manifest.functions[row.function];
    std::vector<ProbeMap> maps;
    maps.reserve(manifest.maps.size());
    for (uint32_t index = 0; index < manifest.maps.size(); ++index)
      maps.push_back(emptyMap(manifest, index));

    // Each figure becomes a row with one cell, laid out as in memory, and the rows then join.
    for (const FigureRecord &figure :
         std::span(manifest.figures).subspan(function.firstFigure, function.figures)) {
      const auto metric = Metric(figure.metric);
      if (info(metric).scope != Scope::Cell)
        continue;
      const PlaceRecord &place = manifest.places[figure.place];
      const FieldRecord &field = manifest.mapFields[place.column];
      auto valueOf = [&](uint32_t index) {
        const auto most = module.counts.maxima.find({row, index});
        // A derived count can be negative for a moment while kernels run.
        return most != module.counts.maxima.end()                         ? most->second
               : index >= function.counters && int64_t(values[index]) < 0 ? 0
                                                                          : values[index];
      };
      if (metric == Metric::MapOverflow) {
        maps[field.map].overflow += valueOf(figure.value);
        continue;
      }
      const bool isHistogram = probe::abi::Rule(field.rule) == probe::abi::Rule::Histogram;
      if (isHistogram && metric != Metric::CellBuckets)
        continue;
      std::vector<uint64_t> words(manifest.maps[field.map].rowWords);
      const uint32_t first = figure.value - (isHistogram ? probe::abi::histogramHead : 0);
      for (uint32_t word = 0; word < field.bytes / 8; ++word)
        words[field.offset / 8 + word] = valueOf(first + word) * figure.factor;
      if (!isZero(words))
        addRow(maps[field.map], manifest, field.map,
               MapKind(manifest.maps[field.map].kind) == MapKind::Site ? siteKeys(manifest, place)
                                                                       : std::vector<Cell>(),
               words);
    }
    for (ProbeMap &map : maps)
      give(row.kernelId, std::move(map), 0);
  }

  /// The innermost line that is the user's own.
  std::vector<Cell> siteKeys(const Manifest &manifest, const PlaceRecord &innermost) {
    const PlaceRecord *place = &innermost;
    while (manifest.files[place->file].isLibrary && place->caller != 0)
      place = &manifest.places[place->caller - 1];
    if (manifest.files[place->file].isLibrary)
      place = &innermost;
    const FileRecord &file = manifest.files[place->file];
    const std::string path = manifest.text(file.path);
    if (std::ranges::count(profile.files, path, &SourceFile::path) == 0)
      profile.files.push_back({path, file.checksum, file.isLibrary != 0});
    return {path, uint64_t(place->line), shortName(demangle(manifest.text(place->function)))};
  }

  void give(uint32_t kernelId, ProbeMap map, unsigned device) {
    if (hasDevices)
      keepApart(map, "device", device);
    if (kernels.contains(kernelId))
      return add(profile.kernels[kernels[kernelId]].maps, std::move(map));
    if (map.rows.empty() && map.overflow == 0)
      return;
    auto unknown = std::ranges::find(profile.kernels, unknownKernelName, &Kernel::name);
    if (unknown == profile.kernels.end())
      unknown = profile.kernels.insert(unknown, {unknownKernelName, unknownKernelName});
    add(unknown->maps, std::move(map));
  }

  Profile &profile;
  bool hasDevices;
  std::map<uint32_t, size_t> kernels; ///< By id.
};

} // namespace

std::vector<ProbeMap> readMaps(const Manifest &manifest, std::span<const uint64_t> memory) {
  std::vector<ProbeMap> maps;
  for (uint32_t index = 0; index < manifest.maps.size(); ++index) {
    const MapRecord &record = manifest.maps[index];
    if (record.capacity == 0 || MapKind(record.kind) == MapKind::Stream)
      continue;
    ProbeMap &map = maps.emplace_back(emptyMap(manifest, index));
    for (uint64_t row = 0; row < record.capacity; ++row)
      if (const auto words =
              memory.subspan(record.firstWord + row * record.rowWords, record.rowWords);
          !isZero(words))
        addRow(map, manifest, index,
               MapKind(record.kind) == MapKind::Hash ? std::vector<Cell>() : std::vector<Cell>{row},
               words);
  }
  return maps;
}

void addMaps(Profile &profile, std::vector<ModuleMaps> modules,
             const std::map<std::string, uint32_t> &kernelIds) {
  Gatherer gatherer(profile, kernelIds, profile.devices.size() > 1);
  for (ModuleMaps &module : modules)
    if (!module.manifest.maps.empty())
      gatherer.gather(module);
  moveOrigin(profile);
  noteOverflow(profile);
}

} // namespace gpuinst
