#include "report/LoadTables.h"

#include "report/Advice.h"
#include "report/Loads.h"
#include "report/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace gpuinst {
namespace {

/// Times differ by less than this from run to run.
constexpr double leastChange = 0.1;

std::string cell(std::string_view key, Estimate value) {
  return !value                    ? "-"
         : key.ends_with("share")  ? percent(value)
         : std::abs(*value) >= 100 ? fmt::format("{:.0f}", *value)
                                   : decimal(*value);
}

Row withHeadings(Row row, const auto &estimators) {
  for (const auto &estimator : estimators)
    row.emplace_back(estimator.heading);
  return row;
}

Row withEstimates(Row row, const auto &estimators, const auto &subject) {
  for (const auto &estimator : estimators)
    row.push_back(cell(estimator.key, estimator.of(subject)));
  return row;
}

class Description {
public:
  Description(std::span<const RankedKernel> kernels, const Sources &sources, size_t limit,
              Outline &page)
      : kernels(kernels), sources(sources), limit(limit), page(page) {}

  void loads() {
    std::vector<Entry<Load>> all = gather(&Kernel::loads, [](const Entry<Load> &entry) {
      const std::optional<Advice> advice = advise(*entry.kernel->kernel, *entry.item);
      return std::pair(advice && advice->distance, waiting(*entry.item));
    });
    if (all.empty())
      return;
    std::vector<Row> rows{withHeadings({"Load", "Kernel", "Samples"}, loadEstimators)};
    for (const auto &[kernel, load] : shown(all))
      rows.push_back(withEstimates({where(load->spot, sources), kernel->name,
                                    abbreviated(load->figures[Metric::LoadSamples])},
                                   loadEstimators, *load));
    page.table(rows);
    leftOut(all.size(), "load");
    method(all);

    bool hasDistance = false;
    for (const auto &[kernel, load] : shown(all))
      if (const std::optional<Advice> advice = advise(*kernel->kernel, *load)) {
        hasDistance |= advice->distance.has_value();
        page.paragraph(
            fmt::format("{} in {}: {}.", where(load->spot, sources), kernel->name, advice->text),
            advice->distance ? Style::Warning : Style::Plain);
      }
    if (hasDistance)
      page.paragraph("To apply the advice, build with -mllvm -gpuinst-prefetch=<this profile>.");
    page.gap();
  }

  void prefetches() {
    std::vector<Entry<Prefetch>> all = gather(&Kernel::prefetches, [](const auto &entry) {
      return entry.item->figures[Metric::PrefetchRequests];
    });
    std::vector<Row> rows{withHeadings({"Prefetch", "Serves", "Lines"}, prefetchEstimators)};
    std::vector<std::string> notes;
    for (const auto &[kernel, prefetch] : shown(all)) {
      const Figures &figures = prefetch->figures;
      if (figures[Metric::WatchedLines] == 0) {
        notes.push_back(fmt::format(
            "{} in {}: {}.", where(prefetch->spot, sources), kernel->name,
            figures[Metric::DroppedRequests]
                ? "__builtin_prefetch emits nothing on this target; use gpuinst::prefetch_l2"
                : "not graded: none of its lines was sampled, its address cannot be followed, or "
                  "its function has over 256 loads"));
        continue;
      }
      const Spot *served = servedLoad(*prefetch);
      rows.push_back(
          withEstimates({where(prefetch->spot, sources), served ? where(*served, sources) : "-",
                         abbreviated(figures[Metric::WatchedLines])},
                        prefetchEstimators, *prefetch));
    }
    page.table(rows);
    leftOut(all.size(), "prefetch site");
    if (rows.size() > 1)
      page.paragraph(fmt::format(
          "One cache line in {} is followed from its prefetch to its first "
          "load in the same launch. That slows the loop, so the cycles are an upper bound.",
          all.front().kernel->kernel->samplePeriod));
    for (const std::string &note : notes)
      page.paragraph(note, Style::Warning);
    if (!all.empty())
      page.gap();
  }

private:
  template <typename T> struct Entry {
    const RankedKernel *kernel;
    const T *item;
  };

  template <typename T> std::vector<Entry<T>> gather(std::vector<T> Kernel::*items, auto weight) {
    std::multimap<decltype(weight(Entry<T>())), Entry<T>, std::greater<>> sorted;
    for (const RankedKernel &kernel : kernels)
      for (const T &item : kernel.kernel->*items)
        sorted.emplace(weight(Entry<T>{&kernel, &item}), Entry<T>{&kernel, &item});
    const auto entries = std::views::values(sorted);
    return {entries.begin(), entries.end()};
  }

  template <typename T> std::span<const T> shown(const std::vector<T> &all) const {
    return std::span(all).first(std::min(all.size(), limit));
  }

  void leftOut(size_t all, std::string_view noun) {
    if (all > limit)
      page.paragraph(fmt::format("`gpuinst report --full` shows all {}.", counted(all, noun)));
  }

  void method(const std::vector<Entry<Load>> &all) {
    uint64_t samples = 0, requests = 0, cycles = 0;
    for (const Entry<Load> &entry : all) {
      samples += entry.item->figures[Metric::LoadSamples];
      requests += entry.item->figures[Metric::LoadRequests];
      cycles += entry.item->figures[Metric::LatencyCycles];
    }
    page.paragraph(fmt::format(
        "Sampled {} of {} requests, aiming at one in {}, and at fewer in launches of over 1,024 "
        "warps. Lanes and Step are the strides in bytes across lanes and iterations. {}",
        abbreviated(samples), abbreviated(requests), all.front().kernel->kernel->samplePeriod,
        cycles == 0 && samples != 0
            ? "The simulator has no times."
            : "Times are in cycles: a sampled load runs alone between two reads of the clock, and "
              "an iteration is timed when none of its loads is."));
  }

  std::span<const RankedKernel> kernels;
  const Sources &sources;
  size_t limit;
  Outline &page;
};

} // namespace

const Position &shownPosition(const Spot &spot, const Sources &sources) {
  const auto user = std::ranges::find_if_not(
      spot.inlinedAt, [&](const Position &call) { return sources.isLibrary(call); });
  return sources.isLibrary(spot.position) && user != spot.inlinedAt.end() ? *user : spot.position;
}

std::string where(const Spot &spot, const Sources &sources) {
  const Position &position = shownPosition(spot, sources);
  return fmt::format("{}:{}:{}", position.file.substr(position.file.rfind('/') + 1), position.line,
                     spot.column);
}

void describeLoads(std::span<const RankedKernel> kernels, const Sources &sources, size_t limit,
                   Outline &page) {
  Description description(kernels, sources, limit, page);
  description.loads();
  description.prefetches();
}

std::vector<Row> loadChangeTable(const Kernel &before, const Kernel &after,
                                 const Sources &sources) {
  // A line's text survives edits that move it.
  auto key = [](const Spot &spot) {
    const Position &at = spot.position;
    return std::tuple(at.function, at.textChecksum ? at.textChecksum : at.line, spot.column,
                      spot.inlinedAt.size());
  };
  std::multimap<decltype(key(Spot())), const Load *> old;
  for (const Load &load : before.loads)
    old.emplace(key(load.spot), &load);

  std::vector<Row> rows{
      {"Loads of " + shortName(after.name), "Median cycles", "Cycles per iteration"}};
  for (const Load &load : after.loads) {
    const auto [match, end] = old.equal_range(key(load.spot));
    if (match == end)
      continue;
    Row row{where(load.spot, sources)};
    bool hasChanged = false;
    for (const auto of : {+[](const Load &l) { return latencyAt(l, 0.5); }, cyclesPerIteration}) {
      const Estimate from = of(*match->second), to = of(load);
      hasChanged |= from && to && std::abs(*to - *from) > leastChange * *from;
      row.push_back(cell({}, from) + " -> " + cell({}, to));
    }
    old.erase(match);
    if (hasChanged)
      rows.push_back(std::move(row));
  }
  return rows;
}

} // namespace gpuinst
