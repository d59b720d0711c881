// Decodes one map's columns and rows, by its description in a manifest.
#pragma once

#include "report/Maps.h"
#include "runtime-host/Manifest.h"

#include <gpuinst/probe/Abi.h>

namespace gpuinst {

/// With its columns, and no rows.
ProbeMap emptyMap(const Manifest &manifest, uint32_t index);

/// Adds a row of `keys`, which are those that the map's kind implies, and the cells in `words`.
void addRow(ProbeMap &map, const Manifest &manifest, uint32_t index, std::vector<Cell> keys,
            std::span<const uint64_t> words);

} // namespace gpuinst
