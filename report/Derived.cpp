// Computes totals, ratios and the estimate of work.
#include "report/Derived.h"

#include "report/Ratio.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace gpuinst {
namespace {

constexpr double lanesPerWarp = 32, instructionsPerCycle = 4, sectorBytes = 32;

uint64_t excess(uint64_t actual, uint64_t ideal) { return actual - std::min(actual, ideal); }

} // namespace

void accumulate(Figures &total, const Figures &part) {
  for (const MetricInfo &metric : metricTable)
    if (!metric.isPeak)
      total[metric.metric] += part[metric.metric];
}

Figures totals(const Kernel &kernel) {
  Figures total;
  for (const Line &line : kernel.lines)
    accumulate(total, line.figures);
  return total;
}

std::vector<Figures> functionTotals(const Kernel &kernel) {
  // Overloads and lambdas can share a name, so a line goes to the nearest definition above it.
  using Name = std::pair<std::string_view, std::string_view>;
  std::map<Name, std::map<unsigned, size_t, std::greater<>>> definitions;
  for (size_t index = 0; index < kernel.functions.size(); ++index) {
    const Position &position = kernel.functions[index].position;
    definitions[{position.file, position.function}].emplace(position.line, index);
  }

  std::vector<Figures> result(kernel.functions.size());
  for (const Line &line : kernel.lines) {
    const auto named = definitions.find({line.position.file, line.position.function});
    if (named == definitions.end())
      continue;
    auto nearest = named->second.lower_bound(line.position.line);
    if (nearest == named->second.end())
      --nearest;
    accumulate(result[nearest->second], line.figures);
  }
  return result;
}

uint64_t globalSectors(const Figures &figures) {
  uint64_t sectors = 0;
  for (const GlobalAccess &access : globalAccesses)
    sectors += figures[access.sectors];
  return sectors;
}

uint64_t wastedSectors(const Figures &figures) {
  uint64_t sectors = 0;
  for (const GlobalAccess &access : globalAccesses)
    sectors += excess(figures[access.sectors], figures[access.idealSectors]);
  return sectors;
}

uint64_t sharedRequests(const Figures &figures) {
  return figures[Metric::SharedLoadRequests] + figures[Metric::SharedStoreRequests] +
         figures[Metric::SharedAtomicRequests];
}

uint64_t bankConflicts(const Figures &figures) {
  return excess(figures[Metric::SharedWavefronts], figures[Metric::SharedIdealWavefronts]);
}

uint64_t localRequests(const Figures &figures) {
  return figures[Metric::LocalLoadRequests] + figures[Metric::LocalStoreRequests];
}

uint64_t floatOperations(const Figures &figures) {
  return figures[Metric::Fp16Operations] + figures[Metric::Fp32Operations] +
         figures[Metric::Fp64Operations];
}

std::optional<double> activeLaneShare(const Figures &figures) {
  return ratio(figures[Metric::ThreadInstructions],
               lanesPerWarp * figures[Metric::WarpInstructions]);
}

std::optional<double> arithmeticIntensity(const Figures &figures) {
  return ratio(floatOperations(figures), figures[Metric::GlobalLoadBytes] +
                                             figures[Metric::GlobalStoreBytes] +
                                             figures[Metric::GlobalAtomicBytes]);
}

std::optional<double> meanTrips(const Loop &loop) {
  return loop.exact ? ratio(loop.trips, loop.entries) : std::nullopt;
}

double localWork(const Figures &figures) {
  const double bytes = figures[Metric::LocalLoadBytes] + figures[Metric::LocalStoreBytes];
  return std::max<double>(localRequests(figures), bytes / sectorBytes);
}

double idleWork(const Figures &figures) {
  return (1 - activeLaneShare(figures).value_or(1)) * figures[Metric::WarpInstructions] /
         instructionsPerCycle;
}

double traffic(const Figures &figures) {
  return globalSectors(figures) + figures[Metric::SharedWavefronts] + localWork(figures);
}

double work(const Figures &figures) {
  return traffic(figures) + figures[Metric::WarpInstructions] / instructionsPerCycle;
}

} // namespace gpuinst
