#include "report/Timeline.h"

#include "report/Ratio.h"

#include <algorithm>

namespace gpuinst {

Usage &Usage::operator+=(const Usage &part) {
  for (const auto member : {&Usage::launches, &Usage::warps, &Usage::time, &Usage::tail,
                            &Usage::smTime, &Usage::busyTime, &Usage::slotTime, &Usage::warpTime})
    this->*member += part.*member;
  return *this;
}

std::optional<double> Usage::occupancy() const {
  return ratio(std::min(warpTime, slotTime), slotTime);
}
std::optional<double> Usage::idleShare() const {
  return ratio(smTime - std::min(busyTime, smTime), smTime);
}
std::optional<double> Usage::tailShare() const { return ratio(std::min(tail, time), time); }

void Timeline::offer(const TimedLaunch &launch) {
  const auto faster = std::ranges::find_if(
      slowest, [&](const TimedLaunch &kept) { return kept.usage.time < launch.usage.time; });
  if (size_t(faster - slowest.begin()) >= mostSlowest)
    return;
  slowest.insert(faster, launch)->warps = std::vector<WarpSpan>();
  slowest.resize(std::min(slowest.size(), mostSlowest));
}

void add(Timeline &sum, const Timeline &part) {
  sum.usage += part.usage;
  sum.sampledLaunches += part.sampledLaunches;
  add(sum.launchDurations, part.launchDurations);
  add(sum.warpDurations, part.warpDurations);
  sum.smBusyTimes.resize(std::max(sum.smBusyTimes.size(), part.smBusyTimes.size()));
  for (size_t sm = 0; sm < part.smBusyTimes.size(); ++sm)
    sum.smBusyTimes[sm] += part.smBusyTimes[sm];
  for (const TimedLaunch &launch : part.slowest)
    sum.offer(launch);
}

std::vector<BlockSpan> blocksOf(const TimedLaunch &launch) {
  std::vector<BlockSpan> blocks;
  for (const WarpSpan &warp : launch.warps) {
    if (blocks.empty() || blocks.back().block != warp.block)
      blocks.push_back({warp.block, warp.sm, warp.start});
    BlockSpan &block = blocks.back();
    block.start = std::min(block.start, warp.start);
    block.end = std::max(block.end, warp.start + warp.duration);
    ++block.warps;
  }
  return blocks;
}

} // namespace gpuinst
