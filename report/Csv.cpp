// Renders a profile as CSV. A cell is empty where its figure is unknown or was not measured.
#include "report/Csv.h"

#include "report/Advice.h"
#include "report/Derived.h"
#include "report/Loads.h"
#include "report/MapTables.h"
#include "report/Sources.h"
#include "report/TextPage.h"
#include "report/Wording.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace gpuinst {
namespace {

using namespace std::string_literals;

/// Gathers the cells of one row at a time. Until the columns are chosen, it gathers their names.
class Table {
public:
  explicit Table(const Profile &profile) : sources(profile) {}

  void choose(const std::vector<std::string> &wanted) {
    for (const std::string &name : wanted.empty() ? names : wanted) {
      const auto column = std::ranges::find(names, name);
      if (column == names.end())
        throw std::runtime_error(fmt::format("unknown column '{}'; the columns are {}",
                                             printable(name), fmt::join(names, ", ")));
      chosen.push_back(column - names.begin());
    }
    for (const std::string &name : names)
      text(name, name);
    endRow();
  }

  void endRow() {
    if (chosen.empty())
      return;
    for (const size_t column : chosen)
      (output += cells[column]) += ',';
    output.back() = '\n';
    cells.clear();
  }

  void text(std::string_view name, std::string value) { add(name, csvCell(std::move(value))); }

  void number(std::string_view name, const auto &value) { add(name, fmt::to_string(value)); }
  void number(std::string_view name, double value) { add(name, fmt::format("{:.10g}", value)); }
  template <typename T> void number(std::string_view name, const std::optional<T> &value) {
    value ? number(name, *value) : add(name, {});
  }

  void place(const Kernel &kernel, const Position &position) {
    text("kernel", shortName(kernel.name));
    text("file", position.file);
    number("line", position.line);
    text("function", shortName(position.function));
  }

  void inlining(const Line &line) {
    const Position *user = sources.userPosition(line);
    text("user_file", user ? user->file : "");
    number("user_line", user ? std::optional(user->line) : std::nullopt);
    std::vector<std::string> calls;
    calls.reserve(line.inlinedAt.size());
    for (const Position &call : line.inlinedAt)
      calls.push_back(fmt::format("{}:{}", call.file, call.line));
    text("inlined_at", fmt::to_string(fmt::join(calls, " < ")));
  }

  void figures(const Kernel &kernel, const Figures &figures, bool withPeaks) {
    const auto measured = [&](Policy policy, uint64_t value) {
      return kernel.policies.contains(policy) ? std::optional(value) : std::nullopt;
    };
    for (const MetricInfo &metric : metricTable)
      if (metric.scope == Scope::Line && (withPeaks || !metric.isPeak))
        number(metric.name, measured(metric.policy, figures[metric.metric]));
    for (const auto &derived : derivedCounts)
      number(derived.name, measured(derived.policy, derived.of(figures)));
    for (const auto &derived : derivedRatios)
      number(derived.name, derived.of(figures));
  }

  std::string output;

private:
  void add(std::string_view name, std::string cell) {
    if (chosen.empty())
      names.emplace_back(name);
    else
      cells.push_back(std::move(cell));
  }

  Sources sources;
  std::vector<std::string> names, cells;
  std::vector<size_t> chosen;
};

void lineRows(const Kernel &kernel, Table &table) {
  for (const Line &line : kernel.lines) {
    table.place(kernel, line.position);
    table.inlining(line);
    table.figures(kernel, line.figures, /*withPeaks=*/true);
    table.endRow();
  }
}

void kernelRow(const Kernel &kernel, Table &table) {
  table.text("kernel", shortName(kernel.name));
  table.text("name", kernel.name);
  table.number("launches", kernel.launches);
  for (const auto &[prefix, resources] :
       {std::pair("plain_", kernel.plain), std::pair("", kernel.instrumented)}) {
    const std::string start = prefix;
    table.number(start + "registers",
                 resources ? std::optional(resources->registers) : std::nullopt);
    table.number(start + "stack_bytes",
                 resources ? std::optional(resources->stackBytes) : std::nullopt);
    table.number(start + "occupancy", resources ? resources->occupancy : std::nullopt);
  }
  table.figures(kernel, totals(kernel), /*withPeaks=*/false);
  table.endRow();
}

void functionRows(const Kernel &kernel, Table &table) {
  const std::vector<Figures> totals = functionTotals(kernel);
  for (size_t index = 0; index < totals.size(); ++index) {
    const Function &function = kernel.functions[index];
    table.place(kernel, function.position);
    table.number("calls", function.calls);
    table.number("exact", function.exact);
    table.figures(kernel, totals[index], /*withPeaks=*/false);
    table.endRow();
  }
}

void loopRows(const Kernel &kernel, Table &table) {
  for (const Loop &loop : kernel.loops) {
    table.place(kernel, loop.position);
    table.number("column", loop.column);
    table.number("entries", loop.entries);
    table.number("trips", loop.trips);
    table.number("mean_trips", meanTrips(loop));
    table.number("exact", loop.exact);
    table.endRow();
  }
}

void shapeRows(const Kernel &kernel, Table &table) {
  for (const Shape &shape : kernel.shapes) {
    table.text("kernel", shortName(kernel.name));
    table.text("grid", fmt::to_string(fmt::join(shape.grid, "x")));
    table.text("block", fmt::to_string(fmt::join(shape.block, "x")));
    table.number("dynamic_shared_bytes", shape.dynamicSharedBytes);
    table.number("launches", shape.launches);
    table.endRow();
  }
}

void unmeasuredRows(const Kernel &kernel, Table &table) {
  for (const Unmeasured &operation : kernel.unmeasured) {
    table.place(kernel, operation.position);
    table.inlining({operation.position, operation.inlinedAt});
    table.text("what", operation.what);
    table.number("requests", operation.requests);
    table.endRow();
  }
}

void sampledCells(const Kernel &kernel, const auto &subject, const auto &estimators, Table &table) {
  table.place(kernel, subject.spot.position);
  table.number("column", subject.spot.column);
  table.inlining({subject.spot.position, subject.spot.inlinedAt});
  for (const auto &estimator : estimators)
    table.number(estimator.key, estimator.of(subject));
}

void loadRows(const Kernel &kernel, Table &table) {
  for (const Load &load : kernel.loads) {
    sampledCells(kernel, load, loadEstimators, table);
    for (const Metric metric : {Metric::LoadRequests, Metric::LoadSamples})
      table.number(info(metric).name, load.figures[metric]);
    const Advice advice = advise(kernel, load).value_or(Advice());
    table.number("distance", advice.distance);
    table.text("reason", std::string(advice.reason));
    table.endRow();
  }
}

void prefetchRows(const Kernel &kernel, Table &table) {
  for (const Prefetch &prefetch : kernel.prefetches) {
    sampledCells(kernel, prefetch, prefetchEstimators, table);
    for (const Metric metric : {Metric::PrefetchRequests, Metric::WatchedLines, Metric::UsedLines})
      table.number(info(metric).name, prefetch.figures[metric]);
    const Spot *served = servedLoad(prefetch);
    table.number("served_line", served ? std::optional(served->position.line) : std::nullopt);
    table.endRow();
  }
}

void arrayRows(const Profile &profile, Table &table) {
  if (!profile.trace)
    return;
  for (const Array &array : profile.trace->arrays) {
    table.text("name", array.name);
    table.text("kind", array.kind);
    table.text("file", array.position.file);
    table.number("line", array.position.line);
    table.text("element_type", array.elementType);
    table.number("element_bytes", array.elementBytes);
    table.text("shape", fmt::to_string(fmt::join(array.shape, "x")));
    table.number("allocations", array.allocations);
    table.number("allocated_bytes", array.allocatedBytes);
    table.number("untouched_bytes", array.untouchedBytes);
    for (const auto &[prefix, traffic] :
         {std::pair("load_"s, array.loads), std::pair("store_"s, array.stores),
          std::pair("atomic_"s, array.atomics)}) {
      table.number(prefix + "requests", traffic.requests);
      table.number(prefix + "sectors", traffic.sectors);
      table.number(prefix + "bytes", traffic.bytes);
    }
    table.endRow();
  }
}

template <void Rows(const Kernel &, Table &)> void ofKernels(const Profile &profile, Table &table) {
  for (const Kernel &kernel : profile.kernels)
    Rows(kernel, table);
}

struct RowKind {
  std::string_view name;
  void (*rows)(const Profile &, Table &);
};
constexpr auto rowKinds = std::to_array<RowKind>({{"line", ofKernels<lineRows>},
                                                  {"kernel", ofKernels<kernelRow>},
                                                  {"function", ofKernels<functionRows>},
                                                  {"loop", ofKernels<loopRows>},
                                                  {"shape", ofKernels<shapeRows>},
                                                  {"unmeasured", ofKernels<unmeasuredRows>},
                                                  {"load", ofKernels<loadRows>},
                                                  {"prefetch", ofKernels<prefetchRows>},
                                                  {"array", arrayRows}});

void mapRow(const Kernel &kernel, const ProbeMap &map, const std::vector<Cell> &row, Table &table) {
  table.text("kernel", shortName(kernel.name));
  forEachFigure(map, row, [&](const std::string &name, const std::string &, const Cell &cell) {
    if (const auto *text = std::get_if<std::string>(&cell))
      table.text(name, *text);
    else
      table.number(name, exactText(cell));
  });
  table.endRow();
}

} // namespace

std::string csvCell(std::string value) {
  // A spreadsheet would run a cell that starts with one of these as a formula.
  if (const size_t first = value.find_first_not_of(" \t\r\n");
      first != std::string::npos &&
      std::string_view("=+-@").find(value[first]) != std::string::npos)
    value.insert(0, "'");
  value = printable(value);
  if (value.find_first_of("\",;") != std::string::npos)
    value = '"' + boost::replace_all_copy(value, "\"", "\"\"") + '"';
  return value;
}

std::string renderMapCsv(const Profile &profile, const std::string &name,
                         const std::vector<std::string> &columns) {
  const ProbeMap &chosen = findMap(profile, name);
  Table table(profile);
  mapRow({}, chosen, std::vector<Cell>(chosen.columns.size()), table);
  table.choose(columns);
  for (const Kernel &kernel : profile.kernels)
    for (const ProbeMap &map : kernel.maps)
      if (map.isLike(chosen))
        for (const std::vector<Cell> &row : map.rows)
          mapRow(kernel, map, row, table);
  return std::move(table.output);
}

std::vector<std::string> csvRowKinds() {
  std::vector<std::string> names;
  names.reserve(rowKinds.size());
  for (const RowKind &kind : rowKinds)
    names.emplace_back(kind.name);
  return names;
}

std::string renderCsv(const Profile &profile, std::string_view rowKind,
                      const std::vector<std::string> &columns) {
  const auto *kind = std::ranges::find(rowKinds, rowKind, &RowKind::name);
  if (kind == rowKinds.end())
    throw std::runtime_error(fmt::format("unknown kind of row '{}'", rowKind));

  Table table(profile);
  // A profile with one of everything names the columns, even if the real one has no such row.
  kind->rows({.kernels = {{.shapes = {Shape()},
                           .lines = {Line()},
                           .functions = {Function()},
                           .loops = {Loop()},
                           .unmeasured = {Unmeasured()},
                           .loads = {Load()},
                           .prefetches = {Prefetch()}}},
              .trace = TraceAnalysis{{Array()}}},
             table);
  table.choose(columns);
  kind->rows(profile, table);
  return std::move(table.output);
}

} // namespace gpuinst
