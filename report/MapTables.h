// The maps of probes as tables, with the rows of all kernels together.
#pragma once

#include "report/Tables.h"

#include <functional>

namespace gpuinst {

/// Visits a row's figures with their names and types. A histogram has several.
void forEachFigure(
    const ProbeMap &map, const std::vector<Cell> &row,
    const std::function<void(const std::string &, const std::string &, const Cell &)> &visit);

/// A cell in all its digits. Nothing for an empty one.
std::string exactText(const Cell &cell);

/// The one map that is called `name` or "probe.name", or that is of the probe `name`. Throws a
/// std::runtime_error that lists the maps otherwise.
const ProbeMap &findMap(const Profile &profile, const std::string &name);

/// Shows up to `limit` rows of each map.
void describeMaps(std::span<const RankedKernel> kernels, Sources &sources, size_t limit,
                  Outline &page);

} // namespace gpuinst
