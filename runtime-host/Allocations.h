// Follows the program's allocations, names them, and notes them in the trace.
#pragma once

#include "runtime-host/AllocationSites.h"
#include "runtime-host/Context.h"
#include "runtime-host/TraceWriter.h"

#include <map>

namespace gpuinst {

/// Each thread has a stack of the calls that it is in. This returns what to give to leaveSite.
uint64_t enterSite(const AllocationSite &site);
void leaveSite(uint64_t depth);

/// The caller serialises all calls.
class Allocations {
public:
  explicit Allocations(TraceWriter &trace) : trace(trace) {}

  /// Takes the events of CUDA calls that succeeded or are yet to be made.
  void follow(MemoryEvent event, MemoryKind kind, const uint64_t (&numbers)[4]);
  /// Needs a Visit.
  void addVariables(Context &context, CUmodule module, const std::string &unitId);
  /// For gpuinst_name_array.
  void name(uint64_t address, const char *name, uint64_t elementBytes,
            std::span<const size_t> shape);

private:
  using Layer = std::map<uint64_t, trace::Allocation>; ///< By address, without overlaps.

  void allocated(MemoryKind kind, uint64_t address, uint64_t bytes, uint64_t pitch = 0);
  void add(Layer &layer, trace::Allocation allocation);
  void clear(Layer &layer, uint64_t address, uint64_t bytes);

  TraceWriter &trace;
  Layer wholes, parts;
  uint64_t lastId = 0;
};

} // namespace gpuinst
