// What a simulated run cannot tell.
#pragma once

#include "report/Profile.h"

namespace gpuinst {

/// Leaves only what the simulator's ticks do not enter into.
void eraseTimes(Profile &profile);

} // namespace gpuinst
