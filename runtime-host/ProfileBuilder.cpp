#include "runtime-host/ProfileBuilder.h"

#include "runtime-host/FrameTree.h"
#include "runtime-host/Patterns.h"

#include <boost/core/demangle.hpp>
#include <gpuinst/Buckets.h>

#include <algorithm>
#include <tuple>

namespace gpuinst {
namespace {

using Chain = std::vector<Position>;

/// A kernel while the rows of all modules are added to it.
struct Draft {
  Kernel kernel;
  std::map<std::tuple<Position, Chain>, Figures> lines;
  std::map<std::tuple<Position, Chain>, std::map<std::string, Figures>> patterns;
  std::map<Position, Figures> functions;
  std::map<std::tuple<Position, unsigned>, Figures> loops;
  std::map<std::tuple<Position, Chain, std::string>, Figures> unmeasured;
  /// By their own spot and their loop's, or their load's.
  std::map<std::pair<Spot, std::optional<Spot>>, Load> loads;
  std::map<std::pair<Spot, std::optional<Spot>>, Figures> uses;
  std::map<Spot, Prefetch> prefetches;
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> shapes;
  FrameTree frames;
  /// A template kernel can be in several modules. The one that launched it most describes it.
  uint64_t mostLaunches = 0;
};

/// A value that was read while kernels ran can be negative for a moment.
uint64_t clamped(uint64_t value) { return static_cast<int64_t>(value) < 0 ? 0 : value; }

/// What one row of values contributes to each place.
std::map<std::pair<uint32_t, Metric>, uint64_t> evaluate(const Manifest &manifest,
                                                         const FunctionRecord &function,
                                                         std::span<const uint64_t> values) {
  std::map<std::pair<uint32_t, Metric>, uint64_t> amounts;
  for (const FigureRecord &figure :
       std::span(manifest.figures).subspan(function.firstFigure, function.figures)) {
    const uint64_t amount = (clamped(values[figure.value]) >> figure.shift) * figure.factor;
    const auto metric = static_cast<Metric>(figure.metric);
    if (amount == 0 || info(metric).isHistogram || info(metric).scope == Scope::Cell)
      continue;
    uint64_t &sum = amounts[{figure.place, metric}];
    sum = info(metric).isPeak ? std::max(sum, amount) : sum + amount;
  }
  return amounts;
}

void addResources(Kernel &kernel, const Footprint &footprint) {
  kernel.instrumented = Resources{unsigned(footprint.registers), unsigned(footprint.stackBytes)};
  kernel.memorySystem = footprint.memorySystem;
  for (std::optional<Resources> *resources : {&kernel.plain, &kernel.instrumented})
    if (*resources && !kernel.shapes.empty())
      (*resources)->occupancy = occupancy(footprint, (*resources)->registers, kernel.shapes[0]);
}

Kernel finish(Draft &draft) {
  Kernel kernel = std::move(draft.kernel);
  for (const auto &[key, figures] : draft.lines) {
    kernel.lines.push_back({std::get<Position>(key), std::get<Chain>(key), figures});
    for (const auto &[description, counts] : draft.patterns[key])
      addPattern(kernel.lines.back(), description, counts);
  }
  for (const auto &[position, figures] : draft.functions)
    kernel.functions.push_back(
        {position, figures[Metric::FunctionCalls], figures[Metric::UncountedCalls] == 0});
  for (const auto &[key, figures] : draft.loops)
    kernel.loops.push_back({std::get<Position>(key), std::get<unsigned>(key),
                            figures[Metric::LoopEntries], figures[Metric::LoopTrips],
                            figures[Metric::UncountedTrips] == 0});
  for (const auto &[key, figures] : draft.unmeasured)
    kernel.unmeasured.push_back({std::get<Position>(key), std::get<Chain>(key),
                                 std::get<std::string>(key), figures[Metric::UnmeasuredRequests]});
  for (auto &[key, load] : draft.loads) {
    std::tie(load.spot, load.loop) = key;
    // A load that never ran has figures too, of its loop.
    if (load.figures[Metric::LoadRequests] != 0)
      kernel.loads.push_back(std::move(load));
  }
  for (const auto &[key, figures] : draft.uses)
    draft.prefetches[key.first].uses.push_back(
        {key.second.value_or(Spot()), figures[Metric::ServedLines]});
  for (auto &[spot, prefetch] : draft.prefetches)
    kernel.prefetches.emplace_back(std::move(prefetch)).spot = spot;
  for (const auto &[packed, launches] : draft.shapes)
    kernel.shapes.push_back(unpackShape(packed.first, packed.second, launches));
  std::ranges::sort(kernel.shapes, std::greater{}, &Shape::launches);
  draft.frames.addTo(kernel);
  return kernel;
}

class Builder {
public:
  Profile build(std::span<const ModuleCounts> modules, const Footprints &footprints) {
    // Under -fgpu-rdc a row can belong to a kernel of another module.
    for (const auto &[manifest, counts] : modules)
      for (const FunctionRecord &function : manifest->functions)
        if (function.isKernel)
          kernelNames[function.kernelId] = manifest->text(function.name);
    for (const auto &[manifest, counts] : modules) {
      addLaunches(*manifest, counts);
      for (const auto &[row, values] : counts.values(*manifest))
        addRow(*manifest, row, values);
      for (const SkipRecord &skip : manifest->skips)
        skips.emplace(demangle(manifest->text(skip.name)), manifest->text(skip.reason));
    }

    Profile profile;
    for (auto &[name, draft] : drafts) {
      Kernel &kernel = profile.kernels.emplace_back(finish(draft));
      if (auto footprint = footprints.find(name); footprint != footprints.end())
        addResources(kernel, footprint->second);
      profile.complete &= kernel.unmeasured.empty();
    }
    if (!profile.complete)
      profile.notes.emplace_back("Some operations could not be measured; they are listed with "
                                 "their kernels.");
    for (const auto &[path, file] : files)
      profile.files.push_back(file);
    for (const auto &[name, reason] : skips)
      profile.skipped.push_back({name, reason});
    return profile;
  }

private:
  Draft &draftFor(const Manifest &manifest, uint32_t kernelId) {
    const auto known = kernelNames.find(kernelId);
    const std::string name = known == kernelNames.end() ? unknownKernelName : known->second;
    auto [entry, isNew] = drafts.try_emplace(name);
    Kernel &kernel = entry->second.kernel;
    if (isNew) {
      kernel.mangledName = name;
      kernel.name = demangle(name);
    }
    for (const PolicyInfo &policy : policyTable)
      if (manifest.has(policy.policy))
        kernel.policies.insert(policy.policy);
    if (kernel.policies.contains(Policy::Latency))
      kernel.samplePeriod = manifest.header.samplePeriod;
    return entry->second;
  }

  void addLaunches(const Manifest &manifest, const Counts &counts) {
    for (const auto &[index, launches] : counts.launches) {
      if (clamped(launches) == 0)
        continue;
      const FunctionRecord &function = manifest.functions[index];
      Draft &draft = draftFor(manifest, function.kernelId);
      draft.kernel.launches += launches;
      if (launches <= draft.mostLaunches)
        continue;
      draft.mostLaunches = launches;
      draft.kernel.plainInstructions = function.plainInstructions;
      draft.kernel.instrumentedInstructions = function.instructions;
      if (function.plainRegisters != 0)
        draft.kernel.plain =
            Resources{function.plainRegisters, function.plainStackBytes, function.plainSpillBytes};
    }
    for (const auto &[shape, launches] : counts.shapes)
      if (clamped(launches) != 0)
        draftFor(manifest, manifest.functions[shape.function].kernelId)
            .shapes[{shape.grid, shape.block}] += launches;
  }

  void addRow(const Manifest &manifest, Counts::Row row, std::span<const uint64_t> values) {
    const FunctionRecord &function = manifest.functions[row.function];
    addHistograms(manifest, row, values);
    const auto amounts = evaluate(manifest, function, values);
    if (amounts.empty())
      return;
    Draft &draft = draftFor(manifest, row.kernelId);
    for (const auto &[key, amount] : amounts) {
      const auto [place, metric] = key;
      const PlaceRecord &at = manifest.places[place];
      if (at.frame == fixedTripsFrame) {
        add(frameAt(draft, manifest, at).frame.histogram, at.column, amount);
        continue;
      }
      uint64_t &figure = figuresAt(draft, manifest, at, info(metric).scope)[metric];
      figure = info(metric).isMaximum ? std::max(figure, amount) : figure + amount;
    }
  }

  void addHistograms(const Manifest &manifest, Counts::Row row,
                     std::span<const uint64_t> counters) {
    const FunctionRecord &function = manifest.functions[row.function];
    for (const FigureRecord &figure :
         std::span(manifest.figures).subspan(function.firstFigure, function.figures)) {
      if (!metricTable[figure.metric].isHistogram || Metric(figure.metric) == Metric::CellBuckets)
        continue;
      const Histogram histogram = histogramOf(counters.subspan(figure.value, histogramBuckets));
      if (!histogram.empty())
        add(histogramAt(draftFor(manifest, row.kernelId), manifest, figure), histogram);
    }
  }

  Histogram &histogramAt(Draft &draft, const Manifest &manifest, const FigureRecord &figure) {
    const PlaceRecord &place = manifest.places[figure.place];
    std::optional<Timeline> &timeline = draft.kernel.timeline;
    switch (static_cast<Metric>(figure.metric)) {
    case Metric::LatencyHistogram:
      return draft.loads[spots(manifest, place)].latency;
    case Metric::WarpDurations:
      return (timeline ? *timeline : timeline.emplace()).warpDurations;
    default:
      return frameAt(draft, manifest, place).frame.histogram;
    }
  }

  FrameTree::Node &frameAt(Draft &draft, const Manifest &manifest, const PlaceRecord &place) {
    const PlaceRecord *caller = place.caller ? &manifest.places[place.caller - 1] : nullptr;
    FrameTree::Node &parent = caller ? frameAt(draft, manifest, *caller) : draft.frames.top;
    return parent.child(place.frame,
                        {.name = manifest.text(place.note),
                         .position = position(manifest, place),
                         .column = place.column,
                         .callLine = caller && caller->frame == siteFrame ? caller->line : 0});
  }

  Figures &figuresAt(Draft &draft, const Manifest &manifest, const PlaceRecord &place,
                     Scope scope) {
    const Position here = position(manifest, place);
    switch (scope) {
    case Scope::Line:
      return draft.lines[{here, chain(manifest, place)}];
    case Scope::Pattern:
      return draft.patterns[{here, chain(manifest, place)}][manifest.text(place.note)];
    case Scope::Function:
      return draft.functions[here];
    case Scope::Loop:
      return draft.loops[{here, place.column}];
    case Scope::Unmeasured:
      return draft.unmeasured[{here, chain(manifest, place), manifest.text(place.note)}];
    case Scope::Load:
      return draft.loads[spots(manifest, place)].figures;
    case Scope::Prefetch:
      return draft.prefetches[spots(manifest, place).first].figures;
    case Scope::Use:
      return draft.uses[spots(manifest, place)];
    case Scope::Frame:
      return frameAt(draft, manifest, place).figures;
    case Scope::Cell:
      break;
    }
    __builtin_unreachable();
  }

  Position position(const Manifest &manifest, const PlaceRecord &place) {
    const FileRecord &file = manifest.files[place.file];
    const std::string path = manifest.text(file.path);
    files.try_emplace(path, SourceFile{path, file.checksum, file.isLibrary != 0});
    auto [name, isNew] = demangled.try_emplace(manifest.text(place.function));
    if (isNew)
      name->second = demangle(name->first);
    return {path, place.line, name->second};
  }

  /// The place's own, and that of the one it is related to.
  std::pair<Spot, std::optional<Spot>> spots(const Manifest &manifest, const PlaceRecord &place) {
    auto spot = [&](const PlaceRecord &of) {
      return Spot{position(manifest, of), chain(manifest, of), of.column};
    };
    return {spot(place), place.related == 0
                             ? std::nullopt
                             : std::optional(spot(manifest.places[place.related - 1]))};
  }

  Chain chain(const Manifest &manifest, const PlaceRecord &place) {
    Chain calls;
    for (uint32_t caller = place.caller; caller != 0; caller = manifest.places[caller - 1].caller)
      calls.push_back(position(manifest, manifest.places[caller - 1]));
    return calls;
  }

  std::map<uint32_t, std::string> kernelNames;
  std::map<std::string, std::string> demangled;
  std::map<std::string, Draft> drafts;
  std::map<std::string, SourceFile> files;
  std::set<std::pair<std::string, std::string>> skips;
};

} // namespace

Profile buildProfile(std::span<const ModuleCounts> modules, const Footprints &footprints) {
  return Builder().build(modules, footprints);
}

Shape unpackShape(uint64_t grid, uint64_t block, uint64_t launches) {
  auto bits = [](uint64_t word, unsigned first, unsigned count) {
    return static_cast<unsigned>(word >> first & ((uint64_t{1} << count) - 1));
  };
  return {{bits(grid, 0, 32), bits(grid, 32, 16), bits(grid, 48, 16)},
          {bits(block, 0, 12), bits(block, 12, 12), bits(block, 24, 8)},
          bits(block, 32, 32),
          launches};
}

std::string demangle(const std::string &name) {
  // Without the prefix, a function named `f` would be read as the type float.
  return name.starts_with("_Z") ? boost::core::demangle(name.c_str()) : name;
}

} // namespace gpuinst
