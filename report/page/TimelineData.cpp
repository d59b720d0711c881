// The page's data from policy `timeline`: the launches whose SMs were kept, and the roofline.
#include "report/Derived.h"
#include "report/Wording.h"
#include "report/page/Data.h"

#include <fmt/format.h>

namespace gpuinst {
namespace {

constexpr size_t mostFirstLaunches = 8;

bool isDrawable(const TimedLaunch &launch) { return !launch.sms.empty() && launch.usage.time != 0; }

Json launchData(const TimedLaunch &launch, std::string_view remark) {
  const Usage &usage = launch.usage;
  Json sms = Json::array(), blocks = Json::array();
  for (const SmSpan &span : launch.sms)
    sms.push_back({span.sm, span.start, span.start + span.duration});
  for (const BlockSpan &span : blocksOf(launch))
    blocks.push_back({span.sm, span.start, span.end, span.block});
  return {
      {"label", fmt::format("#{}{}, {}{}", launch.number,
                            launch.rank ? fmt::format(" of rank {}", launch.rank) : "",
                            duration(usage.time), remark)},
      {"facts", fmt::format("<<<({}), ({})>>> took {}, at an occupancy of {}. SMs were idle for "
                            "{} of their time, and the tail is {} of the launch.",
                            fmt::join(launch.grid, ", "), fmt::join(launch.block, ", "),
                            duration(usage.time), percent(usage.occupancy()),
                            percent(usage.idleShare()), percent(usage.tailShare()))},
      {"time", usage.time},
      {"smCount", usage.smTime / usage.time},
      {"sms", std::move(sms)},
      {"blocks", std::move(blocks)},
      {"hasAllBlocks", launch.warps.size() == usage.warps}};
}

/// Fused multiply-adds of floats that an SM starts in a cycle.
unsigned floatLanes(unsigned architecture) { return architecture <= 80 ? 64 : 128; }

} // namespace

void addTimeline(Json &data, const Kernel &kernel) {
  if (!kernel.timeline || kernel.timeline->usage.time == 0)
    return;
  const Timeline &timeline = *kernel.timeline;
  Json launches = Json::array();
  for (const TimedLaunch &launch : timeline.first)
    if (isDrawable(launch) && launches.size() < mostFirstLaunches)
      launches.push_back(launchData(launch, ""));
  for (const TimedLaunch &launch : timeline.slowest)
    if (isDrawable(launch) && timeline.usage.launches > 1)
      launches.push_back(launchData(launch, ", among the slowest"));
  Json spreads = Json::array();
  for (const auto &[of, buckets] : {std::pair("warps", &timeline.warpDurations),
                                    std::pair("launches", &timeline.launchDurations)})
    if (population(*buckets) > 1)
      spreads.push_back({{"title", fmt::format("How long {} took", of)},
                         {"unit", "ns"},
                         {"of", of},
                         {"buckets", *buckets}});
  data["timeline"] = {{"launches", std::move(launches)}, {"spreads", std::move(spreads)}};
}

Json rooflinesData(std::span<const RankedKernel> ranked) {
  std::map<std::pair<double, double>, Json> devices;
  for (const RankedKernel &entry : ranked) {
    const Kernel &kernel = *entry.kernel;
    const double intensity = arithmeticIntensity(entry.total).value_or(0);
    if (intensity == 0 || !kernel.memorySystem || !kernel.timeline ||
        kernel.timeline->usage.time == 0 || kernel.launches == 0)
      continue;
    const MemorySystem &device = *kernel.memorySystem;
    const Usage &usage = kernel.timeline->usage;
    // Launches that were not timed are taken to be like those that were.
    const double seconds = 1e-9 * usage.time * kernel.launches / usage.launches,
                 hertz = 1e3 * device.clockKilohertz,
                 peak = 2 * hertz * floatLanes(device.architecture) * device.multiprocessors;
    if (peak > 0 && device.bytesPerCycle > 0 && usage.launches != 0)
      devices[{peak, hertz * device.bytesPerCycle}].push_back(
          {{"index", &entry - ranked.data()},
           {"intensity", intensity},
           {"rate", floatOperations(entry.total) / seconds}});
  }
  Json result = Json::array();
  for (auto &[limits, kernels] : devices)
    result.push_back(
        {{"peak", limits.first}, {"bandwidth", limits.second}, {"kernels", std::move(kernels)}});
  return result;
}

} // namespace gpuinst
