#include "report/MapTables.h"

#include "report/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpuinst {
namespace {

/// One kernel's copy of a map.
struct Part {
  const RankedKernel *kernel;
  const ProbeMap *map;
};

struct Entry {
  const Part *part;
  const std::vector<Cell> *row;
};

std::string shown(const Cell &cell, const std::string &type, bool isKey = false) {
  if (const auto *whole = std::get_if<uint64_t>(&cell))
    return type == "address" ? fmt::format("{:#x}", *whole)
           : type == "time"  ? fmt::format("{}.{:03} us", *whole / 1000, *whole % 1000)
           : isKey           ? fmt::to_string(*whole)
                             : abbreviated(*whole);
  if (const auto *real = std::get_if<double>(&cell))
    return fmt::format("{:.4g}", *real);
  return cell.index() == 0 ? "-" : exactText(cell);
}

/// Of a row of a map whose columns begin with a file and a line, after any rank or device.
std::optional<Position> positionOf(const ProbeMap &map, const std::vector<Cell> &row) {
  for (size_t column = 0; column + 1 < map.keys(); ++column)
    if (const auto *file = std::get_if<std::string>(&row[column]))
      if (const auto *line = std::get_if<uint64_t>(&row[column + 1]))
        return Position{*file, unsigned(*line)};
  return std::nullopt;
}

/// Rows that have no natural order go by their first cell: the least first if it is a minimum.
void sortByInterest(std::vector<Entry> &entries, const ProbeMap &map, size_t limit) {
  const size_t first = map.keys();
  const bool ascends = map.columns[first].rule == "min";
  auto rank = [&](const Entry &entry) -> const Cell & { return (*entry.row)[first]; };
  auto isUnordered = [](const Cell &cell) {
    return cell.index() == 0 ||
           (std::holds_alternative<double>(cell) && std::isnan(std::get<double>(cell)));
  };
  std::ranges::sort(entries, [&](const Entry &a, const Entry &b) {
    if (isUnordered(rank(a)) != isUnordered(rank(b)))
      return isUnordered(rank(b));
    if (rank(a) < rank(b) || rank(b) < rank(a))
      return (rank(a) < rank(b)) == ascends;
    return std::pair(a.part, a.row) < std::pair(b.part, b.row);
  });
  entries.resize(std::min(entries.size(), limit));
}

std::vector<Row> rowTable(std::span<const Entry> entries) {
  std::vector<Row> rows{{"Kernel"}};
  for (const auto &[part, row] : entries) {
    Row &cells = rows.emplace_back(Row{part->kernel->name});
    const std::optional<Position> position = positionOf(*part->map, *row);
    forEachFigure(*part->map, *row, [&](const auto &name, const auto &type, const Cell &cell) {
      if (position && name == "file")
        return;
      const size_t column = &cell - row->data();
      const bool isExact = column < row->size() && part->map->columns[column].rule != "sum";
      cells.push_back(position && name == "line" ? location(*position)
                                                 : shown(cell, type, isExact));
      if (rows.size() == 2)
        rows[0].push_back(name);
    });
  }
  return rows;
}

/// What the rows that are not shown hold: for each kernel, the range of each number.
std::vector<Row> rangeTable(std::span<const Part> parts) {
  std::vector<Row> rows{{"Kernel", "Rows"}};
  for (const auto &[kernel, map] : parts) {
    if (map->rows.empty())
      continue;
    Row &cells = rows.emplace_back(Row{kernel->name, abbreviated(map->rows.size())});
    for (size_t index = map->keys(); index < map->columns.size(); ++index) {
      const MapColumn &column = map->columns[index];
      if (column.rule == "histogram")
        continue;
      Cell least, most;
      for (const std::vector<Cell> &row : map->rows) {
        if (row[index].index() != 0 && (least.index() == 0 || row[index] < least))
          least = row[index];
        if (most < row[index])
          most = row[index];
      }
      cells.push_back(shown(least, column.type) +
                      (least < most ? " to " + shown(most, column.type) : ""));
      if (rows.size() == 2)
        rows[0].push_back(column.name);
    }
  }
  return rows;
}

void describe(std::span<const Part> parts, Sources &sources, size_t limit, Outline &page) {
  const ProbeMap &map = *parts.front().map;
  std::vector<Entry> entries;
  uint64_t overflow = 0;
  for (const Part &part : parts) {
    overflow += part.map->overflow;
    for (const std::vector<Cell> &row : part.map->rows)
      entries.push_back({&part, &row});
  }
  const size_t all = entries.size();
  page.gap();
  page.paragraph(fmt::format("Probe {}, map {}: {}{}", map.probe, map.name, counted(all, "row"),
                             overflow == 0 ? "" : ", overflow " + abbreviated(overflow)),
                 Style::Heading);
  if (map.kind == "total" || map.kind == "site" || map.kind == "hash") {
    sortByInterest(entries, map, limit);
  } else if (all > limit) {
    page.table(rangeTable(parts.first(std::min(parts.size(), limit))));
    entries.resize(limit);
  }
  page.table(rowTable(entries));
  if (map.kind == "site" && !entries.empty())
    if (const std::optional<Position> position = positionOf(map, *entries.front().row))
      page.paragraph(fmt::format("{}: {}", location(*position), sources.text(*position)),
                     Style::Source);
  if (all > limit)
    page.paragraph(fmt::format("`gpuinst report --format csv --map {}.{}` has all the rows.",
                               map.probe, map.name));
  page.gap();
}

} // namespace

void forEachFigure(
    const ProbeMap &map, const std::vector<Cell> &row,
    const std::function<void(const std::string &, const std::string &, const Cell &)> &visit) {
  for (size_t index = 0; index < row.size(); ++index) {
    const MapColumn &column = map.columns[index];
    if (column.rule != "histogram") {
      visit(column.name, column.type, row[index]);
      continue;
    }
    const auto *all = std::get_if<Distribution>(&row[index]);
    auto part = [&](const char *suffix, auto figure) {
      visit(column.name + suffix, "", all ? Cell(figure()) : Cell());
    };
    part("_count", [&] { return population(all->buckets); });
    part("_min", [&] { return all->buckets.front().least; });
    part("_median", [&] { return percentile(all->buckets, 0.5); });
    part("_mean", [&] { return all->mean(); });
    part("_max", [&] { return all->buckets.back().most; });
    part("_imbalance", [&] { return all->imbalance(); });
  }
}

std::string exactText(const Cell &cell) {
  return std::visit(
      []<class T>(const T &value) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate> || std::is_same_v<T, Distribution>)
          return "";
        else if constexpr (std::is_same_v<T, double>)
          return std::isnan(value) ? "nan" : fmt::to_string(value);
        else
          return fmt::to_string(value);
      },
      cell);
}

const ProbeMap &findMap(const Profile &profile, const std::string &name) {
  std::set<std::string> names;
  const ProbeMap *found = nullptr;
  bool isAmbiguous = false;
  for (const Kernel &kernel : profile.kernels)
    for (const ProbeMap &map : kernel.maps) {
      const std::string &full = *names.insert(map.probe + "." + map.name).first;
      if (name == map.probe || name == map.name || name == full) {
        isAmbiguous |= found && !found->isLike(map);
        found = &map;
      }
    }
  if (names.empty())
    throw std::runtime_error("the profile has no maps: build with -mllvm -gpuinst-probe");
  if (!found || isAmbiguous)
    throw std::runtime_error(fmt::format("'{}' names {} map; the maps are {}", name,
                                         found ? "more than one" : "no", fmt::join(names, ", ")));
  return *found;
}

void describeMaps(std::span<const RankedKernel> kernels, Sources &sources, size_t limit,
                  Outline &page) {
  std::vector<std::vector<Part>> groups;
  for (const RankedKernel &kernel : kernels)
    for (const ProbeMap &map : kernel.kernel->maps) {
      const auto group = std::ranges::find_if(
          groups, [&](const std::vector<Part> &parts) { return parts.front().map->isLike(map); });
      (group == groups.end() ? groups.emplace_back() : *group).push_back({&kernel, &map});
    }
  for (const std::vector<Part> &parts : groups)
    describe(parts, sources, limit, page);
}

} // namespace gpuinst
