// Division of figures that may be zero.
#pragma once

#include <optional>

namespace gpuinst {

inline std::optional<double> ratio(double dividend, double divisor) {
  return divisor == 0 ? std::nullopt : std::optional(dividend / divisor);
}

} // namespace gpuinst
