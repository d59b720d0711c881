#include "report/ArrayTables.h"

#include "report/Ratio.h"
#include "report/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace gpuinst {
namespace {

constexpr size_t mostChanges = 20;

std::string sizeCell(const Array &array) {
  if (array.allocations > 1 && array.allocatedBytes == array.allocations * array.bytes)
    return fmt::format("{} x {}", abbreviated(array.allocations), byteSize(array.bytes));
  return array.allocations == 0 ? "-" : byteSize(array.allocatedBytes);
}

std::vector<Row> trafficTable(std::span<const Array> arrays) {
  std::vector<Row> rows{{"Array", "Type", "Size", "Loaded", "Stored", "Atomic", "Sectors",
                         "Untouched", "Reused", "Distance"}};
  for (const Array &array : arrays) {
    const uint64_t reuses = population(array.reuse);
    rows.push_back({titleOf(array), typeOf(array), sizeCell(array), byteSize(array.loads.bytes),
                    byteSize(array.stores.bytes), byteSize(array.atomics.bytes),
                    abbreviated(array.traffic().sectors),
                    percent(ratio(array.untouchedBytes, array.allocatedBytes)),
                    percent(ratio(reuses, reuses + array.firstUses)),
                    reuses == 0 ? "-" : byteSize(cacheLineBytes * percentile(array.reuse, 0.5))});
  }
  return rows;
}

/// The share of uses that a cache of each size would serve, were it fully associative and LRU.
std::vector<Row> reuseTable(const TraceAnalysis &analysis) {
  Histogram all;
  uint64_t uses = 0;
  for (const Array &array : analysis.arrays) {
    add(all, array.reuse);
    uses += array.firstUses + population(array.reuse);
  }
  if (uses == 0)
    return {};
  Row sizes{"Reuse within"}, shares{"Uses of cache lines"};
  for (uint64_t lines = 32; lines <= 1 << 23; lines *= 8) {
    uint64_t within = 0;
    for (const Bucket &bucket : all)
      within += bucket.least < lines ? bucket.count : 0;
    // A sample cannot tell apart distances near its period.
    if (lines < 4 * analysis.linePeriod)
      continue;
    sizes.push_back(byteSize(lines * cacheLineBytes));
    shares.push_back(percent(ratio(within, uses)));
    if (within == population(all))
      break;
  }
  sizes.emplace_back("First use");
  shares.push_back(percent(ratio(uses - population(all), uses)));
  return {sizes, shares};
}

} // namespace

std::string titleOf(const Array &array) {
  const std::string &file = array.position.file;
  return file.empty() ? array.name
                      : fmt::format("{} ({}:{})", array.name, file.substr(file.rfind('/') + 1),
                                    array.position.line);
}

std::string typeOf(const Array &array) {
  std::string type = shortName(array.elementType);
  if (type.empty())
    type = array.shape.empty() ? "-" : fmt::format("{} B", array.elementBytes);
  for (const uint64_t extent : array.shape)
    type += fmt::format("[{}]", extent);
  return type;
}

void describeArrays(const TraceAnalysis &analysis, size_t limit, Outline &page) {
  const std::span arrays(analysis.arrays);
  page.table(trafficTable(arrays.first(std::min(limit, arrays.size()))));
  if (arrays.size() > limit)
    page.paragraph(fmt::format("`gpuinst report --full` shows {}.",
                               counted(arrays.size() - limit, "more array")));
  page.table(reuseTable(analysis));
  if (analysis.workingSetBytes == 0)
    return;
  page.paragraph(
      fmt::format("The working set is {}.{}", byteSize(analysis.workingSetBytes),
                  analysis.linePeriod == 1
                      ? ""
                      : fmt::format(" It and the reuse are estimated from one cache line in {}.",
                                    analysis.linePeriod)));
  page.gap();
}

std::vector<Row> arrayChangeTable(const TraceAnalysis &before, const TraceAnalysis &after) {
  using Amounts = std::array<uint64_t, 5>;
  std::map<std::string, std::array<Amounts, 2>> sums;
  for (const TraceAnalysis *side : {&before, &after})
    for (const Array &array : side->arrays) {
      const Amounts amounts{array.traffic().sectors, array.allocatedBytes,
                            array.loads.bytes + array.atomics.bytes,
                            array.stores.bytes + array.atomics.bytes, array.untouchedBytes};
      Amounts &sum = sums[array.name][side == &after];
      std::ranges::transform(sum, amounts, sum.begin(), std::plus());
    }
  std::vector<std::pair<std::string, std::array<Amounts, 2>>> changes(sums.begin(), sums.end());
  std::erase_if(changes, [](const auto &change) { return change.second[0] == change.second[1]; });
  std::ranges::sort(changes, {}, [](const auto &change) {
    const auto [least, most] = std::minmax(change.second[0][0], change.second[1][0]);
    return std::pair(~(most - least), std::string_view(change.first));
  });

  std::vector<Row> rows{{"Array", "Sectors", "Allocated", "Read", "Written", "Untouched"}};
  for (const auto &[name, sides] :
       std::span(changes).first(std::min(changes.size(), mostChanges))) {
    Row &row = rows.emplace_back(Row{name});
    for (size_t column = 0; column < sides[0].size(); ++column)
      row.push_back(
          transition(sides[0][column], sides[1][column], column == 0 ? abbreviated : byteSize));
  }
  if (changes.size() > mostChanges)
    rows.emplace_back(rows.front().size()).front() =
        fmt::format("and {} more", changes.size() - mostChanges);
  return rows;
}

} // namespace gpuinst
