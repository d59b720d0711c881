#include "report/Maps.h"

#include <algorithm>
#include <iterator>
#include <list>

namespace gpuinst {
namespace {

void combine(Cell &sum, Cell &part, const std::string &rule) {
  if (part.index() == 0)
    return;
  if (sum.index() == 0 || rule == "last" || (rule == "max" && sum < part) ||
      (rule == "min" && part < sum)) {
    sum = std::move(part);
  } else if (rule == "sum") {
    std::get<uint64_t>(sum) += std::get<uint64_t>(part);
  } else if (rule == "histogram") {
    std::get<Distribution>(sum).sum += std::get<Distribution>(part).sum;
    add(std::get<Distribution>(sum).buckets, std::get<Distribution>(part).buckets);
  }
}

bool conform(Cell &cell, const MapColumn &column) {
  if (cell.index() == 0)
    return column.rule != "key";
  if (column.rule == "histogram") {
    const auto *distribution = std::get_if<Distribution>(&cell);
    return distribution && population(distribution->buckets) != 0;
  }
  const auto *whole = std::get_if<uint64_t>(&cell);
  if (column.rule == "sum")
    return whole;
  if (column.type == "text")
    return std::holds_alternative<std::string>(cell);
  if (column.type == "signed") {
    if (whole && *whole <= INT64_MAX)
      cell = int64_t(*whole);
    return std::holds_alternative<int64_t>(cell);
  }
  if (column.type != "float")
    return whole;
  if (const auto *text = std::get_if<std::string>(&cell);
      text && (*text == "nan" || *text == "inf" || *text == "-inf"))
    cell = std::stod(*text);
  else if (whole)
    cell = double(*whole);
  else if (const auto *negative = std::get_if<int64_t>(&cell))
    cell = double(*negative);
  // A NaN would leave the rows with no order.
  return std::holds_alternative<double>(cell) && column.rule != "key";
}

} // namespace

size_t ProbeMap::keys() const {
  return std::ranges::find_if(columns, [](const MapColumn &c) { return c.rule != "key"; }) -
         columns.begin();
}

void joinRows(ProbeMap &map) {
  if (map.kind == "stream")
    return;
  const size_t keys = map.keys();
  auto isBefore = [&](const std::vector<Cell> &a, const std::vector<Cell> &b) {
    return std::lexicographical_compare(a.begin(), a.begin() + keys, b.begin(), b.begin() + keys);
  };
  // A list's sort is stable, so that a later value replaces an earlier one.
  std::list rows(std::move_iterator(map.rows.begin()), std::move_iterator(map.rows.end()));
  if (!std::ranges::is_sorted(rows, isBefore))
    rows.sort(isBefore);
  std::vector<std::vector<Cell>> joined;
  for (std::vector<Cell> &row : rows)
    if (joined.empty() || isBefore(joined.back(), row))
      joined.push_back(std::move(row));
    else
      for (size_t column = keys; column < row.size(); ++column)
        combine(joined.back()[column], row[column], map.columns[column].rule);
  map.rows = std::move(joined);
}

void add(std::vector<ProbeMap> &maps, ProbeMap part) {
  const auto sum =
      std::ranges::find_if(maps, [&](const ProbeMap &map) { return map.isLike(part); });
  if (sum == maps.end()) {
    joinRows(maps.emplace_back(std::move(part)));
    return;
  }
  sum->overflow += part.overflow;
  std::ranges::move(part.rows, std::back_inserter(sum->rows));
  joinRows(*sum);
}

void keepApart(ProbeMap &map, const std::string &key, uint64_t number) {
  if (std::ranges::count(map.columns, "last", &MapColumn::rule) == 0)
    return;
  const MapColumn column{key, "key", "unsigned"};
  const bool isNew = map.columns.front() != column;
  if (isNew)
    map.columns.insert(map.columns.begin(), column);
  for (std::vector<Cell> &row : map.rows)
    if (isNew)
      row.emplace(row.begin(), number);
    else
      std::get<uint64_t>(row.front()) += number;
}

bool conform(ProbeMap &map) {
  return map.keys() < map.columns.size() &&
         std::ranges::all_of(
             map.rows,
             [&](std::vector<Cell> &row) {
               return std::ranges::equal(row, map.columns, [](Cell &cell, const MapColumn &column) {
                 return conform(cell, column);
               });
             });
}

} // namespace gpuinst
