#include "runtime-host/Timelines.h"

#include "report/Wording.h"
#include "runtime-host/ProfileBuilder.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpuinst {
namespace {

constexpr size_t mostHostLaunches = 10'000;
/// A kernel's first launches keep their SMs and warps, while it and the process are under these.
constexpr size_t detailedLaunches = 32, mostKernelWarps = 16'384;
constexpr size_t mostWarps = 500'000, mostSpans = 200'000;
/// A slow warp in the middle of a sampled grid is not awaited, but gets some hundred launches'
/// time.
constexpr uint64_t graceWords = 1 << 17;

struct Opened {
  explicit Opened(Message message)
      : header(message.take<MessageHeader>()), launch(message.take<LaunchMessage>()),
        shape(unpackShape(launch.grid, launch.block)), rest(message) {}

  uint64_t blocks() const { return uint64_t{shape.grid[0]} * shape.grid[1] * shape.grid[2]; }
  uint64_t threadsPerBlock() const { return shape.block[0] * shape.block[1] * shape.block[2]; }
  uint64_t warpsPerBlock() const { return (threadsPerBlock() + 31) / 32; }
  bool isSampled() const { return launch.endThreads != blocks() * threadsPerBlock(); }

  SmRecord takeSm() {
    const auto record = rest.take<SmRecord>();
    for (uint32_t unused = 1; unused < launch.smSpacing; ++unused)
      rest.take<SmRecord>();
    return record;
  }

  MessageHeader header;
  LaunchMessage launch;
  Shape shape;
  Message rest;
};

/// Returns the threads that reported their end, or 0 if their durations are wrong.
uint64_t readSms(Opened &message, const Timelines::Device &device, TimedLaunch &launch) {
  uint64_t threads = 0, firstEnd = UINT64_MAX, lastEnd = 0;
  const double warpsPerThread = double(message.warpsPerBlock()) / message.threadsPerBlock();
  Usage &usage = launch.usage;
  launch.start = UINT64_MAX;
  launch.sms.reserve(device.sms);
  for (unsigned sm = 0; sm < message.launch.sms; ++sm) {
    const auto record = message.takeSm();
    const uint64_t start = ~record.invertedStart;
    threads += record.endThreads;
    if (record.end < start)
      continue;
    launch.sms.push_back(
        {sm, start, record.end - start, uint64_t(record.threadTime * warpsPerThread)});
    launch.start = std::min(launch.start, start);
    firstEnd = std::min(firstEnd, record.end);
    lastEnd = std::max(lastEnd, record.end);
  }
  // No warp can start so long after the first, unless the durations of the first have wrapped.
  if (!launch.sms.empty() &&
      launch.start > message.launch.opened + (uint64_t{1} << (30 + tickBits))) {
    launch.start = message.launch.opened;
    for (SmSpan &span : launch.sms)
      span = {span.sm, launch.start, span.start + span.duration - launch.start, span.warpTime};
    threads = 0;
  }
  for (SmSpan &span : launch.sms) {
    span.start -= launch.start;
    usage.busyTime += span.duration;
    usage.warpTime += span.warpTime;
  }
  usage.time = lastEnd - launch.start;
  usage.tail = lastEnd - firstEnd;
  usage.smTime = usage.time * device.sms;
  usage.slotTime = usage.busyTime * device.warpsPerSm;
  return threads;
}

void readWarps(Opened &message, TimedLaunch &launch) {
  const uint64_t perBlock = message.warpsPerBlock();
  const uint64_t skipped = message.blocks() - message.launch.warpRecords / perBlock;
  for (uint64_t index = 0; index < message.launch.warpRecords; ++index) {
    const auto [start, packed] = message.rest.take<WarpRecord>();
    const uint64_t block = index / perBlock;
    if (start >= launch.start)
      launch.warps.push_back({block < message.launch.firstBlocks ? block : block + skipped,
                              index % perBlock, packed & 0xffff, start - launch.start,
                              packed >> 16});
  }
}

} // namespace

bool Timelines::isFinished(Message message, uint64_t wordsAfter) {
  Opened opened(message);
  uint64_t threads = 0;
  for (uint64_t sm = 0; sm < opened.launch.sms; ++sm)
    threads += opened.takeSm().endThreads;
  return opened.launch.endThreads != 0 && threads >= opened.launch.endThreads &&
         (!opened.isSampled() || wordsAfter >= graceWords);
}

void Timelines::book(Message message, const Device &device) {
  Opened opened(message);
  Record &record = kernels[opened.header.kernelId];
  Timeline &timeline = record.timeline;
  TimedLaunch launch{.number = timeline.usage.launches,
                     .device = device.ordinal,
                     .grid = opened.shape.grid,
                     .block = opened.shape.block,
                     .usage = {1, opened.blocks() * opened.warpsPerBlock()}};
  const uint64_t threads = readSms(opened, device, launch);
  if (launch.sms.empty())
    return;
  record.partLaunches += threads != opened.launch.endThreads;
  timeline.usage += launch.usage;
  timeline.sampledLaunches += opened.isSampled();
  add(timeline.launchDurations, launch.usage.time);
  timeline.smBusyTimes.resize(std::max<size_t>(timeline.smBusyTimes.size(), opened.launch.sms));
  for (const SmSpan &span : launch.sms)
    timeline.smBusyTimes[span.sm] += span.duration;
  timeline.offer(launch);
  record.isOnSeveralDevices |= !timeline.first.empty() && timeline.first[0].device != launch.device;

  if (timeline.first.size() == Timeline::mostFirst)
    return;
  if (timeline.first.size() >= detailedLaunches || keptSpans >= mostSpans)
    launch.sms = std::vector<SmSpan>();
  else if (record.keptWarps < mostKernelWarps && keptWarps < mostWarps)
    readWarps(opened, launch);
  record.keptWarps += launch.warps.size();
  keptWarps += launch.warps.size();
  keptSpans += launch.sms.size();
  timeline.first.push_back(std::move(launch));
}

void Timelines::noteCall(uint32_t kernelId, const std::string &name, uint64_t thread,
                         uint64_t time) {
  Record &record = kernels[kernelId];
  if (record.calls++ < Timeline::mostFirst)
    record.callTimes.push_back(time);
  if (hostLaunches.size() < mostHostLaunches)
    hostLaunches.push_back({name, thread, time});
}

/// No launch starts before its call, so the least offset that keeps this true is taken. A kernel's
/// calls match its launches, in order, when there are as many of each and all are on one device.
std::map<unsigned, int64_t> Timelines::clockOffsets() const {
  std::map<unsigned, int64_t> matched, earliest;
  auto raise = [](int64_t &offset, int64_t bound) { offset = std::max(offset, bound); };
  const uint64_t firstCall = hostLaunches.empty() ? 0 : hostLaunches.front().time;
  for (const auto &[id, record] : kernels)
    for (const TimedLaunch &launch : record.timeline.first) {
      raise(earliest.try_emplace(launch.device, INT64_MIN).first->second, firstCall - launch.start);
      if (record.calls == record.timeline.usage.launches && !record.isOnSeveralDevices)
        raise(matched.try_emplace(launch.device, INT64_MIN).first->second,
              record.callTimes[launch.number] - launch.start);
    }
  for (const auto &[device, offset] : matched)
    raise(earliest[device], offset);
  return earliest;
}

void Timelines::addTo(Profile &profile, const std::map<std::string, uint32_t> &kernelIds) const {
  const uint64_t origin = hostLaunches.empty() ? 0 : hostLaunches.front().time;
  profile.hostLaunches = hostLaunches;
  for (HostLaunch &call : profile.hostLaunches)
    call.time -= origin;
  std::map<unsigned, int64_t> offsets = clockOffsets();

  for (Kernel &kernel : profile.kernels) {
    const auto id = kernelIds.find(kernel.mangledName);
    if (!kernel.policies.contains(Policy::Timeline) || id == kernelIds.end())
      continue;
    const auto known = kernels.find(id->second);
    Record record = known == kernels.end() ? Record() : known->second;
    Timeline &timeline = record.timeline;
    if (kernel.timeline)
      timeline.warpDurations = std::move(kernel.timeline->warpDurations);
    for (Bucket &bucket : timeline.warpDurations)
      bucket.most = std::clamp(percentile(timeline.launchDurations, 1), bucket.least, bucket.most);
    for (std::vector<TimedLaunch> *launches : {&timeline.first, &timeline.slowest})
      for (TimedLaunch &launch : *launches)
        launch.start = std::max<int64_t>(0, launch.start + offsets[launch.device] - origin);

    const size_t notes = profile.notes.size();
    if (timeline.usage.launches < kernel.launches)
      profile.notes.push_back(fmt::format(
          "The timeline of {} lacks {} of {}: gpuinst saw no launch from its file before them, "
          "they outran the channel, or they had not ended.",
          shortName(kernel.name), kernel.launches - timeline.usage.launches, kernel.launches));
    if (record.partLaunches != 0)
      profile.notes.push_back(fmt::format(
          "Some warps of {} reported no end or ran for over 68 s, in {} of its launches.",
          shortName(kernel.name), record.partLaunches));
    profile.complete &= profile.notes.size() == notes;
    kernel.timeline = std::move(timeline);
  }
}

} // namespace gpuinst
