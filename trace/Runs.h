// Turns an event of accesses into runs, from the values that Trace.td describes.
#pragma once

#include "trace/Format.h"

#include <functional>

namespace gpuinst::trace {

/// Used for one event after another, to keep its memory.
class RunDecoder {
public:
  /// Where the lanes make different numbers of trips, there is a run for each number.
  void decode(const Event &event, const EventType &type, const Launch &launch,
              const std::function<void(const Run &)> &consume);

private:
  struct Value {
    std::array<uint64_t, 32> numbers;
    bool isStrided;
    int64_t stride;
  };

  void readValues(const Event &event);
  /// By one more than its index. Value 0 is zero.
  const Value &value(uint32_t number) const;

  std::vector<Value> values{{{}, true, 0}};
  size_t count = 0;
  Run run;
};

} // namespace gpuinst::trace
