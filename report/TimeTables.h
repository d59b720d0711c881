// The parts of the text report that show timelines, call paths and regions.
#pragma once

#include "report/Profile.h"
#include "report/TextPage.h"

namespace gpuinst {

/// The slowest kernels' timelines, and their regions and busiest call paths.
void addTimeSummary(TextPage &page, const Profile &profile, size_t mostKernels);
/// One kernel's slowest launches, SMs, block schedule, CPU stacks, call paths and trip counts.
void addTimeDetails(TextPage &page, const Kernel &kernel);

} // namespace gpuinst
