#include "report/Loads.h"

#include <algorithm>

namespace gpuinst {
namespace {

using enum Metric;

Estimate stride(const Figures &figures, Metric samples, Metric up, Metric down) {
  if (2 * figures[samples] <= figures[LoadSamples])
    return std::nullopt;
  return (double(figures[up]) - double(figures[down])) / double(figures[samples]);
}

/// A profile that was read while kernels ran may have a line's use without its prefetch.
uint64_t followed(const Figures &figures) {
  return std::max(figures[WatchedLines], figures[UsedLines]);
}

Estimate grade(const Figures &figures, Metric lines) {
  const bool isUntimed = figures[UsedLines] != 0 &&
                         figures[TimelyLines] + figures[LateLines] + figures[EvictedLines] == 0;
  return isUntimed ? std::nullopt : ratio(figures[lines], followed(figures));
}

} // namespace

Estimate latencyAt(const Load &load, double share) {
  return load.latency.empty() ? std::nullopt : Estimate(percentile(load.latency, share));
}

Estimate meanLatency(const Load &load) {
  return ratio(load.figures[LatencyCycles], population(load.latency));
}

double waiting(const Load &load) {
  return meanLatency(load).value_or(0) * double(load.figures[Metric::LoadRequests]);
}

Estimate missShare(const Load &load) {
  return load.figures[LatencyCycles] == 0
             ? std::nullopt
             : ratio(load.figures[MissedSamples], load.figures[LoadSamples]);
}

Estimate laneStride(const Load &load) {
  return stride(load.figures, LaneStrideSamples, LaneStrideUp, LaneStrideDown);
}

Estimate iterationStride(const Load &load) {
  return stride(load.figures, IterationStrideSamples, IterationStrideUp, IterationStrideDown);
}

Estimate cyclesPerIteration(const Load &load) {
  return ratio(load.figures[IterationCycles], load.figures[TimedIterations]);
}

Estimate timelyShare(const Prefetch &prefetch) { return grade(prefetch.figures, TimelyLines); }
Estimate lateShare(const Prefetch &prefetch) { return grade(prefetch.figures, LateLines); }
Estimate evictedShare(const Prefetch &prefetch) { return grade(prefetch.figures, EvictedLines); }

Estimate unusedShare(const Prefetch &prefetch) {
  const uint64_t lines = followed(prefetch.figures);
  return ratio(lines - prefetch.figures[UsedLines], lines);
}

Estimate iterationsAhead(const Prefetch &prefetch) {
  const Figures &figures = prefetch.figures;
  return 2 * figures[DistanceSamples] > figures[UsedLines]
             ? ratio(figures[DistanceIterations], figures[DistanceSamples])
             : std::nullopt;
}

Estimate bytesAhead(const Prefetch &prefetch) {
  const Figures &figures = prefetch.figures;
  const Estimate iterations = iterationsAhead(prefetch);
  if (!iterations || 2 * figures[AdvanceSamples] <= figures[WatchedLines])
    return std::nullopt;
  return *iterations * double(figures[AdvanceBytes]) / double(figures[AdvanceSamples]);
}

Estimate cyclesAhead(const Prefetch &prefetch) {
  return ratio(prefetch.figures[LeadCycles], prefetch.figures[LeadSamples]);
}

const Spot *servedLoad(const Prefetch &prefetch) {
  return prefetch.uses.empty()
             ? nullptr
             : &std::ranges::max_element(prefetch.uses, {}, &Prefetch::Use::lines)->load;
}

} // namespace gpuinst
