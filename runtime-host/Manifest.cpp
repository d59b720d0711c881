#include "runtime-host/Manifest.h"

#include <gpuinst/probe/Abi.h>

#include <algorithm>
#include <span>
#include <stdexcept>

namespace gpuinst {
namespace {

void require(bool holds) {
  if (!holds)
    throw std::runtime_error("a module's manifest is damaged");
}

template <class Record> std::vector<Record> take(std::string_view &bytes, size_t count) {
  require(count <= bytes.size() / sizeof(Record));
  std::vector<Record> records(count);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char *>(records.data()), count * sizeof(Record)));
  return records;
}

template <class Record>
std::span<const Record> slice(const std::vector<Record> &records, size_t first, size_t count) {
  require(first + count <= records.size());
  return {records.data() + first, count};
}

void validate(const Manifest &manifest, const FunctionRecord &function) {
  const ManifestHeader &header = manifest.header;
  require(function.name < header.stringBytes && function.rows > 0 &&
          function.counters <= function.values &&
          function.firstCounter + size_t{function.rows} * function.counters <= header.counterWords);
  if (function.isKernel)
    require(function.table + launchTableWords <= header.tableWords);
  else if (function.kernelId == 0)
    require(size_t{function.table} + function.rows - 1 <= header.tableWords);
  for (const TermRecord &term : slice(manifest.terms, function.firstTerm, function.terms))
    require(term.target < function.values && term.source < function.values);
  for (const CalleeRecord &callee : slice(manifest.callees, function.firstCallee, function.callees))
    require(callee.function < header.functions &&
            &manifest.functions[callee.function] > &function &&
            manifest.functions[callee.function].counters >= 2 &&
            std::max(callee.warps, callee.threads) < function.values);
  for (const FigureRecord &figure :
       slice(manifest.figures, function.firstFigure, function.figures)) {
    require(figure.place < header.places && figure.metric < metricTable.size() &&
            figure.value < function.values && figure.shift < 64);
    const MetricInfo &metric = metricTable[figure.metric];
    require(!metric.isHistogram || size_t{figure.value} + histogramBuckets <= function.counters);
    require(!metric.isMaximum || figure.value < function.counters);
    require(metric.scope != Scope::Cell ||
            (manifest.places[figure.place].column < header.mapFields &&
             (!metric.isHistogram || figure.value >= probe::abi::histogramHead)));
  }
}

/// Returns the words that those with a capacity take.
size_t validateMaps(const Manifest &manifest) {
  using namespace probe::abi;
  const ManifestHeader &header = manifest.header;
  size_t words = 0;
  for (const MapRecord &map : manifest.maps) {
    require(std::max(map.probe, map.name) < header.stringBytes &&
            MapKind(map.kind) <= MapKind::Stream && map.firstWord == words);
    words += memoryWords(MapKind(map.kind), map.capacity, map.rowWords);
    require(words <= mostMapWords);
  }
  for (const FieldRecord &field : manifest.mapFields)
    require(field.map < header.maps && field.name < header.stringBytes &&
            Rule(field.rule) <= Rule::Histogram && Number(field.type) <= Number::Address &&
            (Rule(field.rule) == Rule::Histogram ? field.bytes == 8 * histogramWords
                                                 : field.bytes - 1 < 8) &&
            size_t{field.offset} + field.bytes <= size_t{8} * manifest.maps[field.map].rowWords);
  return words;
}

std::vector<char> findMaxima(const Manifest &manifest) {
  std::vector<char> isMaximum(manifest.blockWords(1));
  for (const FunctionRecord &function : manifest.functions)
    for (const FigureRecord &figure :
         slice(manifest.figures, function.firstFigure, function.figures))
      for (size_t row = 0; metricTable[figure.metric].isMaximum && row < function.rows; ++row)
        isMaximum[manifest.header.tableWords + function.firstCounter + row * function.counters +
                  figure.value] = true;
  return isMaximum;
}

void validate(const Manifest &manifest, const PlaceRecord &place) {
  const ManifestHeader &header = manifest.header;
  require(place.file < header.files && std::max(place.function, place.note) < header.stringBytes);
  require(place.related <= header.places);
  // A chain longer than the table of places is a cycle.
  uint32_t depth = 0;
  for (uint32_t caller = place.caller; caller != 0; caller = manifest.places[caller - 1].caller)
    require(caller <= header.places && ++depth < header.places);
}

} // namespace

Manifest::Manifest(std::string_view bytes) : header(take<ManifestHeader>(bytes, 1).front()) {
  require(header.magic == manifestMagic);
  if (header.abi != abiVersion)
    throw std::runtime_error("a module was built by another version of the plugin");
  terms = take<TermRecord>(bytes, header.terms);
  figures = take<FigureRecord>(bytes, header.figures);
  callees = take<CalleeRecord>(bytes, header.callees);
  functions = take<FunctionRecord>(bytes, header.functions);
  places = take<PlaceRecord>(bytes, header.places);
  files = take<FileRecord>(bytes, header.files);
  skips = take<SkipRecord>(bytes, header.skips);
  events = take<EventRecord>(bytes, header.events);
  sites = take<SiteRecord>(bytes, header.sites);
  maps = take<MapRecord>(bytes, header.maps);
  mapFields = take<FieldRecord>(bytes, header.mapFields);
  require(header.stringBytes <= bytes.size());
  strings = bytes.substr(0, header.stringBytes);

  mapWords = validateMaps(*this);
  for (const FunctionRecord &function : functions)
    validate(*this, function);
  for (const PlaceRecord &place : places)
    validate(*this, place);
  for (const FileRecord &file : files)
    require(file.path < header.stringBytes);
  for (const SkipRecord &skip : skips)
    require(std::max(skip.name, skip.reason) < header.stringBytes);
  for (const EventRecord &event : events)
    if (event.kind == launchEvent)
      require(event.first < header.stringBytes && event.count == 0);
    else if (event.kind == probeEvent)
      require(event.first < header.maps);
    else if (event.kind <= runEvent)
      for (const SiteRecord &site : slice(sites, event.first, event.count))
        require(site.place < header.places);
  isMaximum = findMaxima(*this);
}

} // namespace gpuinst
