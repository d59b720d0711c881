#include "report/Arrays.h"

#include <algorithm>

namespace gpuinst {

Series seriesOf(std::span<const uint64_t> values) {
  Series series;
  uint64_t step = 0;
  for (const uint64_t value : values) {
    if (series.empty() || (series.back().length > 1 && value - series.back().last != step)) {
      series.push_back({1, value, value});
      continue;
    }
    step = value - series.back().last;
    series.back().last = value;
    ++series.back().length;
  }
  return series;
}

Traffic &Traffic::operator+=(const Traffic &part) {
  requests += part.requests;
  sectors += part.sectors;
  bytes += part.bytes;
  return *this;
}

Traffic Array::traffic() const { return (Traffic(loads) += stores) += atomics; }

void TraceAnalysis::sortArrays() {
  std::ranges::sort(arrays, {}, [](const Array &array) {
    return std::tuple(~array.traffic().sectors, ~array.allocatedBytes, std::string_view(array.name),
                      array.position.line);
  });
}

} // namespace gpuinst
