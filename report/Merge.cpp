// Sums profiles, and keeps track of how evenly the ranks shared each kernel's work.
#include "report/Merge.h"

#include "report/Derived.h"
#include "report/Frames.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace gpuinst {
namespace {

/// Ranks may differ in these without end, as when each has its own share of the data.
constexpr size_t mostShapes = 32, mostPatterns = 64, mostNotes = 100;

/// Adds each of `parts` to the element of `sums` that has its key, or else appends it.
template <typename T>
void mergeBy(std::vector<T> &sums, std::vector<T> &parts, auto key, auto add) {
  // Keys refer to the elements, which therefore must not move.
  sums.reserve(sums.size() + parts.size());
  std::map<decltype(key(sums[0])), T *> index;
  for (T &sum : sums)
    index.emplace(key(sum), &sum);
  for (T &part : parts) {
    if (const auto match = index.find(key(part)); match != index.end()) {
      add(*match->second, part);
    } else {
      T &added = sums.emplace_back(std::move(part));
      index.emplace(key(added), &added);
    }
  }
}

template <typename T> void unite(std::vector<T> &sums, std::vector<T> &parts, auto key) {
  mergeBy(sums, parts, key, [](T &, T &) {});
}

/// Keeps the worse of each figure, since ranks may have run on different devices.
void mergeResources(std::optional<Resources> &sum, const std::optional<Resources> &part) {
  if (!sum || !part) {
    sum.reset();
    return;
  }
  sum->registers = std::max(sum->registers, part->registers);
  sum->stackBytes = std::max(sum->stackBytes, part->stackBytes);
  sum->spillBytes = std::max(sum->spillBytes, part->spillBytes);
  sum->occupancy = std::min(sum->occupancy, part->occupancy);
}

/// Peaks too: a line's busiest operation ran in each of the ranks.
void addFigures(Figures &sum, const Figures &part) {
  for (const MetricInfo &metric : metricTable)
    sum[metric.metric] += part[metric.metric];
}

void mergeLoads(Kernel &sum, Kernel &part) {
  if (sum.samplePeriod != part.samplePeriod)
    throw std::runtime_error(fmt::format("it samples {} with another period", part.name));
  mergeBy(
      sum.loads, part.loads, [](const Load &load) { return std::tie(load.spot, load.loop); },
      [](Load &to, const Load &from) {
        addFigures(to.figures, from.figures);
        add(to.latency, from.latency);
      });
  mergeBy(
      sum.prefetches, part.prefetches, [](const Prefetch &each) { return std::tie(each.spot); },
      [](Prefetch &to, Prefetch &from) {
        addFigures(to.figures, from.figures);
        mergeBy(
            to.uses, from.uses, [](const Prefetch::Use &use) { return std::tie(use.load); },
            [](Prefetch::Use &all, const Prefetch::Use &use) { all.lines += use.lines; });
      });
}

void mergeLines(std::vector<Line> &sums, std::vector<Line> &parts) {
  mergeBy(
      sums, parts, [](const Line &line) { return std::tie(line.position, line.inlinedAt); },
      [](Line &to, Line &from) {
        addFigures(to.figures, from.figures);
        mergeBy(
            to.patterns, from.patterns,
            [](const Pattern &each) {
              return std::tie(each.access, each.shared, each.indirect, each.width, each.offset,
                              each.steps);
            },
            [](Pattern &sum, const Pattern &part) { sum.requests += part.requests; });
        to.patterns.resize(std::min(to.patterns.size(), mostPatterns));
      });
}

void mergeTimes(Kernel &sum, Kernel &part) {
  add(sum.frames, part.frames);
  add(sum.regions, part.regions);
  mergeBy(
      sum.callers, part.callers, [](const Caller &caller) { return std::tie(caller.stack); },
      [](Caller &to, Caller &from) {
        to.launches += from.launches;
        add(to.frames, from.frames);
        mergeLines(to.lines, from.lines);
      });
  sum.hookCycles = std::max(sum.hookCycles, part.hookCycles);
  if (part.timeline)
    add(sum.timeline ? *sum.timeline : sum.timeline.emplace(), *part.timeline);
}

void mergeKernel(Kernel &sum, Kernel &part) {
  if (sum.policies != part.policies)
    throw std::runtime_error(fmt::format("it measures {} with other policies", part.name));
  sum.launches += part.launches;
  mergeResources(sum.plain, part.plain);
  mergeResources(sum.instrumented, part.instrumented);

  sum.balance->ranks += part.balance->ranks;
  sum.balance->leastWork = std::min(sum.balance->leastWork, part.balance->leastWork);
  if (part.balance->mostWork > sum.balance->mostWork) {
    sum.balance->mostWork = part.balance->mostWork;
    sum.balance->busiest = part.balance->busiest;
  }

  mergeBy(
      sum.shapes, part.shapes,
      [](const Shape &shape) {
        return std::tie(shape.grid, shape.block, shape.dynamicSharedBytes);
      },
      [](Shape &to, const Shape &from) { to.launches += from.launches; });
  std::ranges::sort(sum.shapes, std::greater(), &Shape::launches);
  sum.shapes.resize(std::min(sum.shapes.size(), mostShapes));

  mergeLines(sum.lines, part.lines);
  mergeTimes(sum, part);
  mergeLoads(sum, part);
  for (ProbeMap &map : part.maps)
    add(sum.maps, std::move(map));
  mergeBy(
      sum.functions, part.functions,
      [](const Function &function) { return std::tie(function.position); },
      [](Function &to, const Function &from) {
        to.calls += from.calls;
        to.exact &= from.exact;
      });
  mergeBy(
      sum.loops, part.loops, [](const Loop &loop) { return std::tie(loop.position, loop.column); },
      [](Loop &to, const Loop &from) {
        to.entries += from.entries;
        to.trips += from.trips;
        to.exact &= from.exact;
      });
  mergeBy(
      sum.unmeasured, part.unmeasured,
      [](const Unmeasured &each) { return std::tie(each.position, each.inlinedAt, each.what); },
      [](Unmeasured &to, const Unmeasured &from) { to.requests += from.requests; });
}

/// The maps and the working sets over time stay those of the first rank.
void mergeTrace(TraceAnalysis &sum, TraceAnalysis &part) {
  for (Array &array : part.arrays)
    array.reads = array.writes = std::nullopt;
  mergeBy(
      sum.arrays, part.arrays,
      [](const Array &array) {
        return std::tie(array.name, array.kind, array.position, array.elementType);
      },
      [](Array &to, const Array &from) {
        if (to.bytes != from.bytes && !to.reads && !to.writes) {
          to.bytes = 0;
          to.shape.clear();
        }
        to.allocations += from.allocations;
        to.allocatedBytes += from.allocatedBytes;
        to.untouchedBytes += from.untouchedBytes;
        to.granuleBytes = std::max(to.granuleBytes, from.granuleBytes);
        to.loads += from.loads;
        to.stores += from.stores;
        to.atomics += from.atomics;
        to.firstUses += from.firstUses;
        add(to.reuse, from.reuse);
      });
  sum.sortArrays();
  sum.workingSetBytes = std::max(sum.workingSetBytes, part.workingSetBytes);
  sum.linePeriod = std::max(sum.linePeriod, part.linePeriod);
}

void mergeProfile(Profile &sum, Profile &part) {
  if (sum.simulated != part.simulated)
    throw std::runtime_error("only one of them is simulated");
  for (Kernel &kernel : part.kernels)
    if (kernel.timeline) {
      kernel.timeline->first.clear();
      for (TimedLaunch &launch : kernel.timeline->slowest)
        launch.rank += sum.ranks;
    }
  if (part.trace)
    mergeTrace(sum.trace ? *sum.trace : sum.trace.emplace(), *part.trace);
  for (Profile *profile : {&sum, &part})
    for (Kernel &kernel : profile->kernels)
      for (ProbeMap &map : kernel.maps)
        keepApart(map, "rank", profile == &sum ? 0 : sum.ranks);
  sum.ranks += part.ranks;
  sum.complete &= part.complete;
  const auto itself = [](const std::string &text) { return std::string_view(text); };
  unite(sum.devices, part.devices, itself);
  unite(sum.notes, part.notes, itself);
  if (sum.notes.size() > mostNotes) {
    sum.notes.resize(mostNotes);
    sum.notes.emplace_back("The ranks' own profiles have further notes.");
  }
  unite(sum.skipped, part.skipped,
        [](const Skipped &skipped) { return std::tie(skipped.name, skipped.reason); });
  mergeBy(
      sum.files, part.files, [](const SourceFile &file) { return std::tie(file.path); },
      [](const SourceFile &to, const SourceFile &from) {
        if (to.checksum != from.checksum)
          throw std::runtime_error(fmt::format("it was built from another version of {}", to.path));
      });
  mergeBy(
      sum.kernels, part.kernels,
      [](const Kernel &kernel) { return std::tie(kernel.name, kernel.mangledName); }, mergeKernel);
}

} // namespace

void merge(std::optional<Profile> &sum, Profile part, const std::string &origin) {
  for (Kernel &kernel : part.kernels)
    if (!kernel.balance) {
      const double kernelWork = work(totals(kernel));
      kernel.balance = {1, kernelWork, kernelWork, origin};
    }
  if (!sum) {
    sum = std::move(part);
    return;
  }
  try {
    mergeProfile(*sum, part);
  } catch (const std::runtime_error &error) {
    throw std::runtime_error(
        fmt::format("cannot add {} to the profiles before it: {}", origin, error.what()));
  }
}

} // namespace gpuinst
