#include "runtime-host/Counts.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace gpuinst {
namespace {

void accumulate(std::vector<uint64_t> &sums, std::span<const uint64_t> row, int sign) {
  sums.resize(row.size());
  for (size_t i = 0; i < row.size(); ++i)
    sums[i] += sign * row[i];
}

void raise(uint64_t &maximum, uint64_t value) { maximum = std::max(maximum, value); }

void readLaunches(Counts &counts, uint32_t function, const uint64_t *words) {
  struct {
    LaunchTable head;
    ShapeSlot slots[shapeSlots];
  } table;
  std::memcpy(&table, words, sizeof table);
  if (table.head.launches != 0)
    counts.launches[function] = table.head.launches;
  for (const ShapeSlot &slot : table.slots)
    if (slot.launches != 0)
      counts.shapes[{function, slot.grid, slot.block}] += slot.launches;
}

} // namespace

Counts Counts::read(const Manifest &manifest, std::span<const uint64_t> block) {
  Counts counts;
  for (uint32_t index = 0; index < manifest.functions.size(); ++index) {
    const FunctionRecord &function = manifest.functions[index];
    if (function.isKernel)
      readLaunches(counts, index, &block[function.table]);
    for (uint32_t row = 0; row < function.rows; ++row) {
      const size_t first =
          manifest.header.tableWords + function.firstCounter + row * function.counters;
      const std::span words = block.subspan(first, function.counters);
      if (std::ranges::all_of(words, [](uint64_t word) { return word == 0; }))
        continue;
      uint32_t owner = function.kernelId;
      if (owner == unknownKernel && row + 1 < function.rows)
        owner = block[function.table + row];
      const Row key{index, owner, function.kernelId == unknownKernel ? 0 : row};
      std::vector<uint64_t> &sums = counts.counters[key];
      accumulate(sums, words, 1);
      for (uint32_t counter = 0; counter < function.counters; ++counter)
        if (manifest.isMaximum[first + counter])
          raise(counts.maxima[{key, counter}], std::exchange(sums[counter], 0));
    }
  }
  return counts;
}

void Counts::add(const Counts &other, int sign) {
  for (const auto &[row, words] : other.counters)
    accumulate(counters[row], words, sign);
  for (const auto &[function, count] : other.launches)
    launches[function] += sign * count;
  for (const auto &[shape, count] : other.shapes)
    shapes[shape] += sign * count;
  for (const auto &[counter, value] : other.maxima)
    raise(maxima[counter], value);
}

std::map<Counts::Row, std::vector<uint64_t>> Counts::values(const Manifest &manifest) const {
  auto rows = counters;
  for (auto &[row, values] : rows) {
    const FunctionRecord &function = manifest.functions[row.function];
    values.resize(function.values);
    for (const TermRecord &term :
         std::span(manifest.terms).subspan(function.firstTerm, function.terms))
      values[term.target] += term.coefficient * values[term.source];
    // The loop has yet to reach the callees' rows.
    for (const CalleeRecord &callee :
         std::span(manifest.callees).subspan(function.firstCallee, function.callees)) {
      std::vector<uint64_t> &entries = rows[{callee.function, row.kernelId, row.stack}];
      entries.resize(manifest.functions[callee.function].counters);
      entries[0] += values[callee.warps];
      entries[1] += values[callee.threads];
    }
  }
  return rows;
}

Counts Counts::joined(const std::function<bool(const Row &)> &isChosen) const {
  Counts result{.launches = launches, .shapes = shapes};
  for (const auto &[row, words] : counters)
    if (isChosen(row))
      accumulate(result.counters[{row.function, row.kernelId}], words, 1);
  for (const auto &[key, value] : maxima)
    // A row that has counted nothing since a reset still has its maxima.
    if (const auto &[row, counter] = key;
        isChosen(row) &&
        std::ranges::any_of(counters.at(row), [](uint64_t word) { return word != 0; }))
      raise(result.counters[{row.function, row.kernelId}][counter], value);
  return result;
}

} // namespace gpuinst
