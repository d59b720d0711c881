// Fills the tables of the text report.
#include "report/Tables.h"

#include "report/Derived.h"
#include "report/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace gpuinst {
namespace {

/// A row's cells, followed by those that describe what `figures` cost.
Row withCosts(Row row, const Kernel &kernel, const Figures &figures) {
  for (const MemoryCost &cost : memoryCosts)
    row.push_back(kernel.policies.contains(Policy::Memory) ? abbreviated(cost.of(figures)) : "-");
  row.push_back(percent(activeLaneShare(figures)));
  return row;
}

} // namespace

Row withCostHeadings(Row row) {
  for (const MemoryCost &cost : memoryCosts)
    row.emplace_back(cost.heading);
  row.emplace_back("Lanes");
  return row;
}

std::map<std::vector<Position>, Figures> withLibrariesFolded(const Kernel &kernel,
                                                             const Sources &sources) {
  std::map<std::vector<Position>, Figures> folded;
  for (const Line &line : kernel.lines) {
    const Position *shown = &sources.shownPosition(line), *calls = line.inlinedAt.data();
    std::vector<Position> chain{*shown};
    chain.insert(chain.end(), shown == &line.position ? calls : shown + 1,
                 calls + line.inlinedAt.size());
    Figures &figures = folded[std::move(chain)];
    accumulate(figures, line.figures);
    for (const MetricInfo &metric : metricTable)
      if (metric.isPeak)
        figures[metric.metric] = std::max(figures[metric.metric], line.figures[metric.metric]);
  }
  return folded;
}

std::vector<RankedKernel> rank(const Profile &profile) {
  std::vector<RankedKernel> ranked;
  double allWork = 0;
  std::map<std::string, unsigned> uses, numbers;
  for (const Kernel &kernel : profile.kernels) {
    ranked.push_back({&kernel, totals(kernel), shortName(kernel.name)});
    allWork += work(ranked.back().total);
    ++uses[ranked.back().name];
  }
  std::ranges::sort(ranked, {}, [](const RankedKernel &entry) {
    return std::pair(-work(entry.total), entry.kernel);
  });
  for (RankedKernel &entry : ranked) {
    entry.shareOfWork = allWork > 0 ? work(entry.total) / allWork : 0;
    if (uses[entry.name] > 1)
      entry.name += fmt::format(" #{}", ++numbers[entry.name]);
  }
  return ranked;
}

std::vector<Row> costTable(std::span<const RankedKernel> kernels) {
  std::vector<Row> rows{withCostHeadings({"Kernel", "Work", "Launches"})};
  for (const auto &[kernel, total, name, share] : kernels)
    rows.push_back(
        withCosts({name, percent(share), abbreviated(kernel->launches)}, *kernel, total));
  return rows;
}

std::vector<Row> disturbanceTable(std::span<const RankedKernel> kernels) {
  const auto cells = [](const std::optional<Resources> &resources, unsigned instructions) {
    Row row(4, "unknown");
    if (resources) {
      row[0] = fmt::to_string(resources->registers);
      row[1] = fmt::to_string(resources->stackBytes);
      if (resources->spillBytes.value_or(0) != 0)
        row[1] += fmt::format(" ({} spilled)", *resources->spillBytes);
      if (resources->occupancy)
        row[2] = percent(resources->occupancy);
    }
    if (instructions != 0)
      row[3] = fmt::to_string(instructions);
    return row;
  };
  std::vector<Row> rows{
      {"Plain -> measured", "Registers", "Stack and spill bytes", "Occupancy", "Code size"}};
  for (const auto &[kernel, total, name, share] : kernels) {
    const Row before = cells(kernel->plain, kernel->plainInstructions),
              after = cells(kernel->instrumented, kernel->instrumentedInstructions);
    Row &row = rows.emplace_back(Row{name});
    for (size_t cell = 0; cell < before.size(); ++cell)
      row.push_back(before[cell] == "unknown" && after[cell] == "unknown"
                        ? "unknown"
                        : before[cell] + " -> " + after[cell]);
  }
  return rows;
}

std::vector<Row> nvccTable(std::span<const RankedKernel> kernels) {
  std::vector<Row> rows{{"Clang -> nvcc", "Registers", "Stack bytes", "Accesses wider in nvcc"}};
  for (const RankedKernel &entry : kernels)
    if (const std::optional<NvccComparison> &both = entry.kernel->nvcc)
      rows.push_back({entry.name,
                      fmt::format("{} -> {}", both->clang.registers, both->nvcc.registers),
                      fmt::format("{} -> {}", both->clang.stackBytes, both->nvcc.stackBytes),
                      fmt::to_string(both->narrowAccesses.size())});
  return rows;
}

std::vector<Row> balanceTable(std::span<const RankedKernel> kernels, uint64_t ranks) {
  std::vector<Row> rows{{"Work per rank", "Ranks", "Least/mean", "Most/mean", "Busiest"}};
  for (const auto &[kernel, total, name, share] : kernels) {
    const std::optional<Balance> &balance = kernel->balance;
    const double mean = work(total) / ranks;
    if (ranks > 1 && balance && mean > 0)
      rows.push_back({name, fmt::to_string(std::min(balance->ranks, ranks)),
                      fmt::format("{:.2f}", balance->ranks < ranks ? 0 : balance->leastWork / mean),
                      fmt::format("{:.2f}", balance->mostWork / mean),
                      std::filesystem::path(balance->busiest).filename()});
  }
  return rows;
}

std::vector<std::string> launchShapes(const Kernel &kernel) {
  std::vector<std::string> lines;
  uint64_t unlisted = kernel.launches;
  for (const Shape &shape : kernel.shapes) {
    lines.push_back(fmt::format("{} x <<<({}), ({}), {}>>>", shape.launches,
                                fmt::join(shape.grid, ", "), fmt::join(shape.block, ", "),
                                shape.dynamicSharedBytes));
    unlisted -= std::min(unlisted, shape.launches);
  }
  if (unlisted != 0)
    lines.push_back(fmt::format("{} x shapes that were not recorded", unlisted));
  return lines;
}

std::vector<Row> lineTable(const Kernel &kernel, const Sources &sources) {
  std::vector<Row> lines{withCostHeadings({"Line", "Warps", "Divergent"})};
  for (const auto &[chain, figures] : withLibrariesFolded(kernel, sources)) {
    Row row{location(chain[0]) + (chain.size() > 1 ? " from " + location(chain[1]) : "")};
    for (const Metric metric : {Metric::WarpExecutions, Metric::DivergentBranches})
      row.push_back(kernel.policies.contains(Policy::Count) ? abbreviated(figures[metric]) : "-");
    lines.push_back(withCosts(std::move(row), kernel, figures));
  }
  return lines;
}

std::vector<Row> functionTable(const Kernel &kernel) {
  std::vector<Row> functions{withCostHeadings({"Function", "Calls"})};
  const Function *function = kernel.functions.data();
  for (const Figures &total : functionTotals(kernel)) {
    functions.push_back(withCosts(
        {shortName(function->position.function), atLeast(function->calls, function->exact)}, kernel,
        total));
    ++function;
  }
  return functions;
}

std::vector<Row> loopTable(const Kernel &kernel) {
  std::vector<Row> loops{{"Loop", "Entries", "Trips", "Mean trips"}};
  for (const Loop &loop : kernel.loops) {
    const std::optional<double> mean = meanTrips(loop);
    loops.push_back({fmt::format("{}:{}", location(loop.position), loop.column),
                     atLeast(loop.entries, loop.exact), atLeast(loop.trips, loop.exact),
                     mean ? decimal(*mean) : "unknown"});
  }
  return loops;
}

} // namespace gpuinst
