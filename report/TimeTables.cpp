#include "report/TimeTables.h"

#include "report/Frames.h"
#include "report/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace gpuinst {
namespace {

/// The summary shows the frames with this share of a kernel's cycles, up to so many.
constexpr double leastShare = 0.02;
constexpr size_t mostFrames = 12, mostCallers = 3, deepestIndent = 24;

uint64_t cyclesOf(const std::vector<Frame> &frames) {
  return frames.empty() ? 0 : frames.front().cycles.value_or(0);
}

std::string indented(const Frame &frame) {
  return std::string(2 * std::min<size_t>(frame.depth, deepestIndent), ' ') + label(frame);
}

std::string per(std::optional<uint64_t> cycles, uint64_t count) {
  return cycles && count ? abbreviated((*cycles + count / 2) / count) : "-";
}

Row usageCells(Row row, const Usage &usage) {
  row.insert(row.end(),
             {percent(usage.occupancy()), percent(usage.idleShare()), percent(usage.tailShare())});
  return row;
}

std::vector<Row> timelineTable(std::span<const Kernel *const> kernels) {
  std::vector<Row> rows{{"Timeline", "Launches", "Time", "Median", "Slowest", "Occupancy",
                         "SMs idle", "Tail", "Warp median", "Warp p99"}};
  for (const Kernel *kernel : kernels) {
    if (!kernel->timeline || kernel->timeline->usage.time == 0)
      continue;
    const Timeline &timeline = *kernel->timeline;
    Row &row = rows.emplace_back(usageCells(
        {shortName(kernel->name), abbreviated(timeline.usage.launches),
         duration(timeline.usage.time), duration(percentile(timeline.launchDurations, 0.5)),
         duration(percentile(timeline.launchDurations, 1))},
        timeline.usage));
    for (const double share : {0.5, 0.99})
      row.push_back(duration(percentile(timeline.warpDurations, share)));
  }
  return rows;
}

std::vector<Row> frameTable(const Kernel &kernel, bool isWhole) {
  const double all = cyclesOf(kernel.frames);
  std::vector<Row> rows{{"Call path", "Entries", "Trips"}};
  if (all != 0)
    rows[0].insert(rows[0].end(), {"Cycles", "Share", "Self", "Per entry", "Per trip"});
  const std::vector<std::optional<uint64_t>> own = selfCycles(kernel.frames);
  for (size_t index = 0; index < kernel.frames.size(); ++index) {
    const Frame &frame = kernel.frames[index];
    if (!isWhole && (rows.size() > mostFrames || frame.cycles.value_or(0) < leastShare * all))
      continue;
    Row &row =
        rows.emplace_back(Row{indented(frame), atLeast(frame.entries, frame.exact),
                              frame.kind == "loop" ? atLeast(frame.trips, frame.exact) : ""});
    if (all != 0 && frame.cycles)
      row.insert(row.end(),
                 {abbreviated(*frame.cycles), percent(*frame.cycles / all),
                  percent(*own[index] / all), per(frame.cycles, frame.exact * frame.warpEntries),
                  frame.kind == "loop" ? per(frame.cycles, frame.exact * frame.warpTrips) : ""});
    else if (all != 0)
      row.emplace_back(frame.kind == "recursion" ? "see above" : "too short");
    row.resize(rows[0].size());
  }
  return rows;
}

std::vector<Row> regionTable(const Kernel &kernel) {
  std::vector<Row> rows{{"Regions of " + shortName(kernel.name), "Warp entries"}};
  if (cyclesOf(kernel.regions) != 0)
    rows[0].insert(rows[0].end(), {"Cycles", "Mean", "Minimum", "Median", "p90", "p99", "Maximum"});
  for (const Frame &region : kernel.regions) {
    Row &row = rows.emplace_back(Row{indented(region), abbreviated(region.warpEntries),
                                     abbreviated(region.cycles.value_or(0)),
                                     per(region.cycles, region.warpEntries)});
    for (const double share : {0., 0.5, 0.9, 0.99, 1.})
      row.push_back(abbreviated(percentile(region.histogram, share)));
    row.resize(rows[0].size());
  }
  return rows;
}

void listCallers(TextPage &page, const Kernel &kernel, size_t limit) {
  std::vector<const Caller *> callers;
  callers.reserve(kernel.callers.size());
  for (const Caller &caller : kernel.callers)
    callers.push_back(&caller);
  std::ranges::sort(callers, std::greater(),
                    [](const Caller *caller) { return cyclesOf(caller->frames); });
  const double all = cyclesOf(kernel.frames);
  for (const Caller *caller : std::span(callers).first(std::min(limit, callers.size()))) {
    std::vector<std::string> names;
    names.reserve(caller->stack.size());
    for (const Position &position : caller->stack)
      names.push_back(shortName(position.function));
    if (names.empty())
      names.emplace_back("an unknown stack");
    else if (caller->stack.back().line != 0)
      names.back() += " at " + location(caller->stack.back());
    page.paragraph(
        fmt::format("{} x from {}{}", caller->launches, fmt::join(names, " > "),
                    all == 0 ? ""
                             : ": " + percent(cyclesOf(caller->frames) / all) + " of the cycles"),
        Style::Plain, 2);
  }
}

std::vector<Row> slowestTable(const Timeline &timeline) {
  std::vector<Row> rows{
      {"Slowest launches", "Start", "Time", "Warps", "Occupancy", "SMs idle", "Tail"}};
  for (const TimedLaunch &launch : timeline.slowest)
    rows.push_back(usageCells(
        {fmt::format("#{}{}", launch.number,
                     launch.rank ? fmt::format(" of rank {}", launch.rank) : ""),
         duration(launch.start), duration(launch.usage.time), abbreviated(launch.usage.warps)},
        launch.usage));
  return rows;
}

/// The blocks are those of the first launch, where all of them were kept.
std::vector<Row> smTable(const Timeline &timeline) {
  std::map<uint64_t, std::vector<uint64_t>> blocks;
  if (!timeline.first.empty() && timeline.first[0].warps.size() == timeline.first[0].usage.warps) {
    std::vector<BlockSpan> schedule = blocksOf(timeline.first[0]);
    std::ranges::sort(schedule, {}, &BlockSpan::start);
    for (const BlockSpan &block : schedule)
      blocks[block.sm].push_back(block.block);
  }
  std::vector<Row> rows{{"SM", "Busy", "Idle", "Blocks of launch #0", "The first to start"}};
  for (size_t sm = 0; sm < timeline.smBusyTimes.size(); ++sm) {
    const uint64_t busy = timeline.smBusyTimes[sm];
    rows.push_back({fmt::to_string(sm), duration(busy),
                    duration(timeline.usage.time - std::min(busy, timeline.usage.time))});
    if (const bool isKept = !blocks.empty(); isKept) {
      const std::span own = blocks[sm];
      rows.back().push_back(fmt::to_string(own.size()));
      rows.back().push_back(
          fmt::format("{}", fmt::join(own.first(std::min<size_t>(own.size(), 6)), " ")));
    }
  }
  rows[0].resize(rows.back().size());
  return rows;
}

void listTrips(TextPage &page, const Kernel &kernel) {
  const std::vector<size_t> parents = parentsOf(kernel.frames);
  for (size_t index = 0; index < parents.size(); ++index) {
    const Frame &loop = kernel.frames[index];
    std::vector<std::string> buckets;
    for (const auto &[least, most, count] : loop.histogram)
      buckets.push_back(fmt::format(
          "{}{} x {}", least, most == least ? "" : fmt::format("-{}", most), abbreviated(count)));
    if (!buckets.empty())
      page.paragraph(fmt::format("Trips of {} in {}: {}", label(loop),
                                 label(kernel.frames[parents[index]]), fmt::join(buckets, ", ")),
                     Style::Plain, 2);
  }
}

} // namespace

void addTimeSummary(TextPage &page, const Profile &profile, size_t mostKernels) {
  std::vector<const Kernel *> kernels;
  size_t sampled = 0;
  for (const Kernel &kernel : profile.kernels) {
    if (kernel.timeline || !kernel.frames.empty() || !kernel.regions.empty())
      kernels.push_back(&kernel);
    sampled += kernel.timeline && kernel.timeline->sampledLaunches != 0;
  }
  std::ranges::sort(kernels, std::greater(), [](const Kernel *kernel) {
    return std::tuple(kernel->timeline ? kernel->timeline->usage.time : 0, cyclesOf(kernel->frames),
                      cyclesOf(kernel->regions));
  });
  kernels.resize(std::min(kernels.size(), mostKernels));

  page.table(timelineTable(kernels));
  if (sampled != 0)
    page.paragraph(
        fmt::format("In {}, occupancy and warp times are estimates: in the middle of a large "
                    "grid, warps under 16 us are timed in one block of 128.",
                    counted(sampled, "kernel")));
  for (const Kernel *kernel : kernels) {
    page.table(frameTable(*kernel, /*isWhole=*/false));
    listCallers(page, *kernel, mostCallers);
    page.table(regionTable(*kernel));
  }
  if (profile.simulated && !kernels.empty())
    page.paragraph("The simulator measures no time.");
}

void addTimeDetails(TextPage &page, const Kernel &kernel) {
  if (kernel.timeline) {
    page.table(slowestTable(*kernel.timeline));
    page.table(smTable(*kernel.timeline));
  }
  page.table(frameTable(kernel, /*isWhole=*/true));
  if (kernel.hookCycles)
    page.paragraph(
        fmt::format("Timing a frame cost {:.0f} cycles, which are taken off. The cycles of a "
                    "frame that is too short to time are its parent's own.",
                    *kernel.hookCycles),
        Style::Plain, 2);
  listTrips(page, kernel);
  listCallers(page, kernel, SIZE_MAX);
}

} // namespace gpuinst
