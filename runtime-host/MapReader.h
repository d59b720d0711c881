// Turns the words that probes have written into the maps of a profile.
#pragma once

#include "report/Profile.h"
#include "runtime-host/Counts.h"

namespace gpuinst {

/// One kernel's maps with a capacity, as they stood on one device.
struct MapReading {
  uint32_t function; ///< Index of the kernel's FunctionRecord.
  unsigned device;
  std::vector<ProbeMap> maps;
};

/// `memory` has the manifest's `mapWords`.
std::vector<ProbeMap> readMaps(const Manifest &manifest, std::span<const uint64_t> memory);

struct ModuleMaps {
  const Manifest &manifest;
  const Counts &counts;
  std::vector<MapReading> readings; ///< The later last.
};

/// Gives the profile's kernels their maps, and notes those that overflowed. `kernelIds` are by
/// mangled name.
void addMaps(Profile &profile, std::vector<ModuleMaps> modules,
             const std::map<std::string, uint32_t> &kernelIds);

} // namespace gpuinst
