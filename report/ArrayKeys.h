// The JSON keys of what a trace says about arrays.
#pragma once

#include "report/Arrays.h"
#include "report/Keys.h"

namespace gpuinst {

/// There are many of these, so each is a list.
auto members(Is<Ramp> auto &ramp) { return std::array{&ramp.length, &ramp.first, &ramp.last}; }

void keys(auto &io, Is<Traffic> auto &traffic) {
  io.required("requests", traffic.requests);
  io.required("sectors", traffic.sectors);
  io.required("bytes", traffic.bytes);
}

void keys(auto &io, Is<Origin> auto &origin) {
  io.required("kernel", origin.kernel);
  keys(io, origin.spot);
  io.required("grid", origin.grid);
  io.required("block", origin.block);
}

void keys(auto &io, Is<HeatMap> auto &map) {
  io.required("bytes", map.bytes);
  io.optional("first_origins", map.first.origins);
  io.optional("first_threads", map.first.threads);
  io.optional("last_origins", map.last.origins);
  io.optional("last_threads", map.last.threads);
  io.optional("history", map.history);
}

void keys(auto &io, Is<Array> auto &array) {
  io.required("name", array.name);
  io.required("kind", array.kind);
  keys(io, array.position);
  io.optional("element_type", array.elementType);
  io.optional("element_bytes", array.elementBytes);
  io.optional("shape", array.shape);
  io.required("bytes", array.bytes);
  io.required("allocations", array.allocations);
  io.required("allocated_bytes", array.allocatedBytes);
  io.required("untouched_bytes", array.untouchedBytes);
  io.optional("granule_bytes", array.granuleBytes);
  io.required("loads", array.loads);
  io.required("stores", array.stores);
  io.required("atomics", array.atomics);
  io.optional("first_uses", array.firstUses);
  io.optional("reuse_distances", array.reuse);
  io.optional("cell_bytes", array.cellBytes);
  io.optional("band_bytes", array.bandBytes);
  io.optional("request_period", array.requestPeriod);
  io.optional("reads", array.reads);
  io.optional("writes", array.writes);
}

void keys(auto &io, Is<LaunchMark> auto &launch) {
  io.required("kernel", launch.kernel);
  io.required("slice", launch.slice);
}

void keys(auto &io, Is<TraceAnalysis> auto &analysis) {
  io.optional("line_period", analysis.linePeriod);
  io.optional("working_set_bytes", analysis.workingSetBytes);
  io.optional("working_sets", analysis.workingSets);
  io.optional("slice_ns", analysis.sliceTime);
  io.optional("launches", analysis.launches);
  io.optional("origins", analysis.origins);
  io.required("arrays", analysis.arrays);
}

} // namespace gpuinst
