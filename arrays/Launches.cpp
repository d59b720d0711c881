#include "arrays/Launches.h"

#include <algorithm>
#include <utility>

namespace gpuinst {
namespace {

constexpr size_t mostStarts = 256, mostOrigins = 1 << 12;
constexpr uint64_t longestTime = uint64_t{1} << 60;

} // namespace

Position positionOf(const trace::SourceLine &source) {
  return {source.file, source.line, source.function};
}

const Launches::Running &Launches::find(const trace::Launch &launch) {
  Running &entry = running[launch.index % running.size()];
  if (entry.index == launch.index)
    return entry;
  const std::tuple shape(launch.kernel, launch.grid, launch.block);
  if (shapes.size() < mostOrigins)
    shapes.try_emplace(shape, shapes.size() + 1);
  const auto known = shapes.find(shape);
  entry = {launch.index, starts.empty() ? 0 : ++latest, known == shapes.end() ? 0 : known->second};
  if (starts.size() < mostStarts)
    starts.emplace_back(launch.kernel, entry.start);
  return entry;
}

uint64_t Launches::timeOf(const trace::Access &access) {
  const uint64_t start = find(*access.launch).start, launched = access.launch->time,
                 since = launched == 0 ? 0 : access.time - std::min(access.time, launched),
                 time = std::min(start + std::min(since, longestTime), longestTime);
  latest = std::max(latest, time);
  return time;
}

ThreadKey Launches::threadOf(const trace::Access &access) {
  const trace::Launch &launch = *access.launch;
  const trace::Site &site = *access.site;
  const uint32_t shape = find(launch).shape;
  if (recent.size() <= site.index)
    recent.resize(site.index + 1);
  auto &[recentShape, origin] = recent[site.index];
  if (std::exchange(recentShape, shape) != shape) {
    std::pair key(shape, Spot{positionOf(site.source)});
    for (const trace::SourceLine &call : site.inlinedAt)
      key.second.inlinedAt.push_back(positionOf(call));
    if (shape != 0 && origins.size() < mostOrigins &&
        indices.try_emplace(key, origins.size()).second)
      origins.push_back({launch.kernel, key.second, launch.grid, launch.block});
    const auto known = indices.find(key);
    origin = known == indices.end() ? 0 : known->second;
  }
  const uint64_t thread = access.block * launch.block[0] * launch.block[1] * launch.block[2] +
                          uint64_t{32} * access.warp;
  return ThreadKey{origin} << threadBits | thread % (ThreadKey{1} << threadBits);
}

void Launches::describe(TraceAnalysis &analysis, uint64_t sliceTime) const {
  analysis.origins = origins;
  analysis.sliceTime = sliceTime;
  for (const auto &[kernel, start] : starts)
    analysis.launches.push_back({kernel, double(start) / double(sliceTime)});
}

} // namespace gpuinst
