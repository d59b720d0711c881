// Gives each access of a trace its time, with the pauses between launches cut out, and its origin.
#pragma once

#include "arrays/Heat.h"

#include <gpuinst/trace.h>

#include <map>

namespace gpuinst {

Position positionOf(const trace::SourceLine &source);

class Launches {
public:
  uint64_t timeOf(const trace::Access &access);
  /// Of the access's lane 0.
  ThreadKey threadOf(const trace::Access &access);

  uint64_t latestTime() const { return latest; }
  void describe(TraceAnalysis &analysis, uint64_t sliceTime) const;

private:
  struct Running {
    uint64_t index = UINT64_MAX, start = 0;
    uint32_t shape = 0;
  };
  using Extent = std::array<unsigned, 3>;

  const Running &find(const trace::Launch &launch);

  /// By their indices' last bits, since far fewer launches than this overlap.
  std::vector<Running> running = std::vector<Running>(1 << 12);
  uint64_t latest = 0;
  std::vector<std::pair<std::string, uint64_t>> starts;
  std::map<std::tuple<std::string, Extent, Extent>, uint32_t> shapes;
  std::map<std::pair<uint32_t, Spot>, uint32_t> indices;
  /// By site: the shape that it last ran in, and its origin there.
  std::vector<std::pair<uint32_t, uint32_t>> recent;
  /// The first stands for all that there was no room for.
  std::vector<Origin> origins{Origin{}};
};

} // namespace gpuinst
