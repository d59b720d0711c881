// The figures that follow from the samples of a load or a prefetch. Each is empty where nothing
// was measured for it, as all times are on the simulator.
#pragma once

#include "report/Profile.h"
#include "report/Ratio.h"

namespace gpuinst {

using Estimate = std::optional<double>;

/// The latency in cycles that this share of the samples does not exceed.
Estimate latencyAt(const Load &load, double share);
Estimate meanLatency(const Load &load);
/// The cycles that all its requests took, by which loads are ranked.
double waiting(const Load &load);
Estimate missShare(const Load &load);
/// In bytes. Empty unless most samples had one stride.
Estimate laneStride(const Load &load);
Estimate iterationStride(const Load &load);
Estimate cyclesPerIteration(const Load &load);

// Shares of the lines that were followed.
Estimate timelyShare(const Prefetch &prefetch);
Estimate lateShare(const Prefetch &prefetch);
Estimate evictedShare(const Prefetch &prefetch);
Estimate unusedShare(const Prefetch &prefetch);

// From a prefetch to the first load of its line.
Estimate iterationsAhead(const Prefetch &prefetch);
Estimate bytesAhead(const Prefetch &prefetch);
Estimate cyclesAhead(const Prefetch &prefetch);

/// A figure that the profile, the CSV and the text report all show.
template <typename Subject> struct Estimator {
  std::string_view key, heading;
  Estimate (*of)(const Subject &);
};
inline constexpr std::array<Estimator<Load>, 7> loadEstimators = {
    {{"mean_cycles", "Mean", meanLatency},
     {"median_cycles", "Median", [](const Load &load) { return latencyAt(load, 0.5); }},
     {"p99_cycles", "p99", [](const Load &load) { return latencyAt(load, 0.99); }},
     {"miss_share", "Missed", missShare},
     {"lane_stride_bytes", "Lanes", laneStride},
     {"iteration_stride_bytes", "Step", iterationStride},
     {"cycles_per_iteration", "Iteration", cyclesPerIteration}}};
inline constexpr std::array<Estimator<Prefetch>, 7> prefetchEstimators = {
    {{"iterations_ahead", "Iterations", iterationsAhead},
     {"bytes_ahead", "Bytes", bytesAhead},
     {"cycles_ahead", "Cycles", cyclesAhead},
     {"timely_share", "Timely", timelyShare},
     {"late_share", "Late", lateShare},
     {"evicted_share", "Evicted", evictedShare},
     {"unused_share", "Never used", unusedShare}}};

/// The load that first touches the most of its lines, or null.
const Spot *servedLoad(const Prefetch &prefetch);

} // namespace gpuinst
