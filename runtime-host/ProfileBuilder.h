// Turns raw counts into a profile, by the recipes in the modules' manifests.
#pragma once

#include "report/Profile.h"
#include "runtime-host/Counts.h"
#include "runtime-host/Footprint.h"

namespace gpuinst {

struct ModuleCounts {
  const Manifest *manifest;
  Counts counts;
};

/// By mangled kernel name.
using Footprints = std::map<std::string, Footprint>;

/// Fills in the kernels, files and skips, and notes what the counts show to be missing.
Profile buildProfile(std::span<const ModuleCounts> modules, const Footprints &footprints);

inline constexpr const char *unknownKernelName = "<unknown kernel>";

/// From the words of a ShapeSlot.
Shape unpackShape(uint64_t grid, uint64_t block, uint64_t launches = 1);

/// Leaves a name that is not mangled as it is.
std::string demangle(const std::string &name);

} // namespace gpuinst
