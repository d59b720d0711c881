// The JSON key of each member of a profile, listed once for both the writer and the reader.
#pragma once

#include "report/ArrayKeys.h"
#include "report/Profile.h"

namespace gpuinst {

void keys(auto &io, Is<Step> auto &step) {
  io.required("axis", step.axis);
  io.optional("divisor", step.divisor);
  io.optional("modulus", step.modulus);
  io.optional("bytes", step.bytes);
  io.optional("sampled", step.sampled);
}

void keys(auto &io, Is<Pattern> auto &pattern) {
  io.required("access", pattern.access);
  io.required("shared", pattern.shared);
  io.optional("indirect", pattern.indirect);
  io.required("width", pattern.width);
  io.optional("offset", pattern.offset);
  io.optional("steps", pattern.steps);
  io.optional("requests", pattern.requests);
}

void keys(auto &io, Is<Line> auto &line) {
  keys(io, line.position);
  io.optional("inlined_at", line.inlinedAt);
  io.figures(line.figures);
  io.optional("patterns", line.patterns);
}

void keys(auto &io, Is<Function> auto &function) {
  keys(io, function.position);
  io.required("calls", function.calls);
  io.optional("exact", function.exact);
}

void keys(auto &io, Is<Loop> auto &loop) {
  keys(io, loop.position);
  io.optional("column", loop.column);
  io.required("entries", loop.entries);
  io.required("trips", loop.trips);
  io.optional("exact", loop.exact);
}

void keys(auto &io, Is<Unmeasured> auto &operation) {
  keys(io, operation.position);
  io.optional("inlined_at", operation.inlinedAt);
  io.required("what", operation.what);
  io.required("requests", operation.requests);
}

void metricKeys(auto &io, auto &figures, Scope scope) {
  for (const MetricInfo &metric : metricTable)
    if (metric.scope == scope && !metric.isHistogram)
      io.optional(metric.name, figures[metric.metric]);
}

void keys(auto &io, Is<Load> auto &load) {
  keys(io, load.spot);
  io.optional("loop", load.loop);
  metricKeys(io, load.figures, Scope::Load);
  io.optional(info(Metric::LatencyHistogram).name, load.latency);
}

void keys(auto &io, Is<Prefetch::Use> auto &use) {
  keys(io, use.load);
  io.required(info(Metric::ServedLines).name, use.lines);
}

void keys(auto &io, Is<Prefetch> auto &prefetch) {
  keys(io, prefetch.spot);
  metricKeys(io, prefetch.figures, Scope::Prefetch);
  io.optional("serves", prefetch.uses);
}

void keys(auto &io, Is<MemorySystem> auto &device) {
  io.required("multiprocessors", device.multiprocessors);
  io.required("warps_per_multiprocessor", device.warpsPerMultiprocessor);
  io.required("l2_bytes", device.l2Bytes);
  io.required("architecture", device.architecture);
  io.required("clock_khz", device.clockKilohertz);
  io.required("bytes_per_cycle", device.bytesPerCycle);
}

void keys(auto &io, Is<Frame> auto &frame) {
  io.required("kind", frame.kind);
  io.required("depth", frame.depth);
  io.optional("name", frame.name);
  keys(io, frame.position);
  io.optional("column", frame.column);
  io.optional("call_line", frame.callLine);
  io.optional("entries", frame.entries);
  io.optional("warp_entries", frame.warpEntries);
  io.optional("trips", frame.trips);
  io.optional("warp_trips", frame.warpTrips);
  io.optional("exact", frame.exact);
  io.optional("cycles", frame.cycles);
  io.optional("histogram", frame.histogram);
}

void keys(auto &io, Is<Caller> auto &caller) {
  io.required("stack", caller.stack);
  io.required("launches", caller.launches);
  io.optional("frames", caller.frames);
  io.optional("lines", caller.lines);
}

void keys(auto &io, Is<Usage> auto &usage) {
  io.required("launches", usage.launches);
  io.required("warps", usage.warps);
  io.required("time_ns", usage.time);
  io.required("tail_ns", usage.tail);
  io.required("sm_ns", usage.smTime);
  io.required("busy_ns", usage.busyTime);
  io.required("slot_ns", usage.slotTime);
  io.required("warp_ns", usage.warpTime);
}

void keys(auto &io, Is<SmSpan> auto &span) {
  io.required("sm", span.sm);
  io.required("start_ns", span.start);
  io.required("duration_ns", span.duration);
  io.required("warp_ns", span.warpTime);
}

/// There are many of these, so each is a list.
auto members(Is<WarpSpan> auto &span) {
  return std::array{&span.block, &span.warp, &span.sm, &span.start, &span.duration};
}

void keys(auto &io, Is<TimedLaunch> auto &launch) {
  io.required("number", launch.number);
  io.optional("rank", launch.rank);
  io.optional("device", launch.device);
  io.required("grid", launch.grid);
  io.required("block", launch.block);
  io.required("start_ns", launch.start);
  keys(io, launch.usage);
  io.optional("sms", launch.sms);
  io.optional("warp_spans", launch.warps);
}

void keys(auto &io, Is<Timeline> auto &timeline) {
  keys(io, timeline.usage);
  io.optional("sampled_launches", timeline.sampledLaunches);
  io.optional("launch_durations", timeline.launchDurations);
  io.optional("warp_durations", timeline.warpDurations);
  io.optional("sm_busy_ns", timeline.smBusyTimes);
  io.optional("first", timeline.first);
  io.optional("slowest", timeline.slowest);
}

void keys(auto &io, Is<HostLaunch> auto &launch) {
  io.required("name", launch.name);
  io.required("thread", launch.thread);
  io.required("time_ns", launch.time);
}

void keys(auto &io, Is<Shape> auto &shape) {
  io.required("grid", shape.grid);
  io.required("block", shape.block);
  io.optional("dynamic_shared_bytes", shape.dynamicSharedBytes);
  io.required("launches", shape.launches);
}

void keys(auto &io, Is<Resources> auto &resources) {
  io.required("registers", resources.registers);
  io.required("stack_bytes", resources.stackBytes);
  io.optional("spill_bytes", resources.spillBytes);
  io.optional("occupancy", resources.occupancy);
}

void keys(auto &io, Is<NarrowAccess> auto &access) {
  keys(io, access.position);
  io.required("shared", access.shared);
  io.required("bytes", access.bytes);
  io.required("nvcc_bytes", access.nvccBytes);
}

void keys(auto &io, Is<NvccComparison> auto &comparison) {
  io.required("clang", comparison.clang);
  io.required("nvcc", comparison.nvcc);
  io.optional("narrow_accesses", comparison.narrowAccesses);
}

void keys(auto &io, Is<Balance> auto &balance) {
  io.required("ranks", balance.ranks);
  io.required("least_work", balance.leastWork);
  io.required("most_work", balance.mostWork);
  io.required("busiest", balance.busiest);
}

void keys(auto &io, Is<Distribution> auto &distribution) {
  io.required("sum", distribution.sum);
  io.required("buckets", distribution.buckets);
}

void keys(auto &io, Is<MapColumn> auto &column) {
  io.required("name", column.name);
  io.required("rule", column.rule);
  io.required("type", column.type);
}

void keys(auto &io, Is<ProbeMap> auto &map) {
  io.required("probe", map.probe);
  io.required("name", map.name);
  io.required("kind", map.kind);
  io.optional("capacity", map.capacity);
  io.optional("overflow", map.overflow);
  io.required("columns", map.columns);
  io.required("rows", map.rows);
}

void keys(auto &io, Is<Kernel> auto &kernel) {
  io.required("name", kernel.name);
  io.optional("mangled_name", kernel.mangledName);
  io.required("policies", kernel.policies);
  io.required("launches", kernel.launches);
  io.optional("shapes", kernel.shapes);
  io.optional("plain", kernel.plain);
  io.optional("instrumented", kernel.instrumented);
  io.optional("plain_instructions", kernel.plainInstructions);
  io.optional("instrumented_instructions", kernel.instrumentedInstructions);
  io.optional("balance", kernel.balance);
  io.optional("nvcc", kernel.nvcc);
  io.required("lines", kernel.lines);
  io.optional("functions", kernel.functions);
  io.optional("loops", kernel.loops);
  io.optional("unmeasured", kernel.unmeasured);
  io.optional("sample_period", kernel.samplePeriod);
  io.optional("memory_system", kernel.memorySystem);
  io.optional("loads", kernel.loads);
  io.optional("prefetches", kernel.prefetches);
  io.optional("frames", kernel.frames);
  io.optional("regions", kernel.regions);
  io.optional("callers", kernel.callers);
  io.optional("hook_cycles", kernel.hookCycles);
  io.optional("timeline", kernel.timeline);
  io.optional("maps", kernel.maps);
}

void keys(auto &io, Is<SourceFile> auto &file) {
  io.required("path", file.path);
  io.optional("crc32", file.checksum);
  io.optional("library", file.isLibrary);
}

void keys(auto &io, Is<Skipped> auto &skipped) {
  io.required("name", skipped.name);
  io.required("reason", skipped.reason);
}

void keys(auto &io, Is<Profile> auto &profile) {
  io.optional("program", profile.program);
  io.optional("devices", profile.devices);
  io.required("simulated", profile.simulated);
  io.required("complete", profile.complete);
  io.optional("ranks", profile.ranks);
  io.optional("notes", profile.notes);
  io.optional("skipped", profile.skipped);
  io.optional("files", profile.files);
  io.optional("host_launches", profile.hostLaunches);
  io.optional("trace", profile.trace);
  io.required("kernels", profile.kernels);
}

} // namespace gpuinst
