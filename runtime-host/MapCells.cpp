#include "runtime-host/MapCells.h"

#include <algorithm>
#include <bit>

namespace gpuinst {
namespace {

using namespace probe::abi;

constexpr const char *kindNames[] = {"total", "site",  "thread", "warp",
                                     "block", "array", "hash",   "stream"};
constexpr const char *ruleNames[] = {"key", "sum", "max", "min", "last", "histogram"};
constexpr const char *typeNames[] = {"unsigned", "signed", "float", "time", "address"};

Cell typed(uint64_t bits, Number type) {
  return type == Number::Float    ? Cell(std::bit_cast<double>(bits))
         : type == Number::Signed ? Cell(int64_t(bits))
                                  : Cell(bits);
}

/// A field of a struct, as it lay in memory.
Cell plainCell(const FieldRecord &field, uint64_t word) {
  const unsigned unused = 64 - 8 * field.bytes;
  word = word >> field.offset % 8 * 8 << unused;
  if (Number(field.type) == Number::Float && field.bytes == sizeof(float))
    return double(std::bit_cast<float>(uint32_t(word >> unused)));
  return Number(field.type) == Number::Signed ? Cell(int64_t(word) >> unused)
                                              : typed(word >> unused, Number(field.type));
}

Cell histogramCell(std::span<const uint64_t> words) {
  Histogram buckets = histogramOf(words.subspan(histogramHead, histogramBuckets));
  if (buckets.empty())
    return {};
  // While kernels run, the extremes may lag behind the buckets.
  if (bucketOf(~words[2]) == bucketOf(buckets.front().least))
    buckets.front().least = ~words[2];
  if (bucketOf(words[1]) == bucketOf(buckets.back().least))
    buckets.back().most = words[1];
  return Distribution{words[0], std::move(buckets)};
}

Cell cellOf(const FieldRecord &field, MapKind kind, std::span<const uint64_t> row) {
  const uint64_t word = row[field.offset / 8];
  const auto rule = Rule(field.rule);
  if (kind == MapKind::Stream || rule == Rule::Key)
    return plainCell(field, rule == Rule::Key ? word ^ salt : word);
  if (rule == Rule::Histogram)
    return histogramCell(row.subspan(field.offset / 8));
  if (rule == Rule::Sum)
    return word;
  return word == 0 ? Cell()
                   : typed(unordered(decoded(word, rule), Number(field.type)), Number(field.type));
}

} // namespace

ProbeMap emptyMap(const Manifest &manifest, uint32_t index) {
  const MapRecord &record = manifest.maps[index];
  ProbeMap map{manifest.text(record.probe), manifest.text(record.name), kindNames[record.kind],
               record.capacity};
  const auto kind = MapKind(record.kind);
  if (kind == MapKind::Site)
    map.columns = {
        {"file", "key", "text"}, {"line", "key", "unsigned"}, {"function", "key", "text"}};
  else if (kind == MapKind::Stream)
    map.columns = {{"block", "key", "unsigned"}, {"thread", "key", "unsigned"}};
  else if (kind != MapKind::Total && kind != MapKind::Hash)
    map.columns = {{kind == MapKind::Array ? "index" : map.kind, "key", "unsigned"}};
  for (const FieldRecord &field : manifest.mapFields) {
    if (field.map != index)
      continue;
    std::string name = manifest.text(field.name);
    while (name == "kernel" || name == "rank" || name == "device" ||
           std::ranges::count(map.columns, name, &MapColumn::name) != 0)
      name += '_';
    map.columns.push_back({name, ruleNames[field.rule], typeNames[field.type]});
  }
  return map;
}

void addRow(ProbeMap &map, const Manifest &manifest, uint32_t index, std::vector<Cell> keys,
            std::span<const uint64_t> words) {
  std::vector<Cell> &row = map.rows.emplace_back(std::move(keys));
  row.reserve(map.columns.size());
  for (const FieldRecord &field : manifest.mapFields)
    if (field.map == index)
      row.push_back(cellOf(field, MapKind(manifest.maps[index].kind), words));
}

} // namespace gpuinst
