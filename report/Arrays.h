// What a memory trace says about each of the program's arrays: a part of the profile's model.
#pragma once

#include "report/Histogram.h"
#include "report/Position.h"

#include <array>
#include <optional>

namespace gpuinst {

/// So many values that go from `first` to `last` in equal steps.
struct Ramp {
  uint64_t length = 0, first = 0, last = 0;
};
/// A long list of numbers, which is short where they are regular.
using Series = std::vector<Ramp>;
Series seriesOf(std::span<const uint64_t> values);

inline constexpr uint64_t cacheLineBytes = 128, mostHeatCells = 1 << 16;
inline constexpr unsigned timeSlices = 128, addressBands = 64;

struct Traffic {
  uint64_t requests = 0, sectors = 0;
  uint64_t bytes = 0; ///< That the lanes asked for.

  Traffic &operator+=(const Traffic &part);
};

/// A source line in launches of one shape, which gives a thread's number its meaning.
struct Origin {
  std::string kernel;
  Spot spot;
  std::array<unsigned, 3> grid{}, block{};
};

/// For each cell of a heat map, one of the threads that accessed it.
struct Witnesses {
  Series origins; ///< Indices of TraceAnalysis::origins.
  Series threads; ///< Counted through the grid, block by block.
};

/// Of an array's reads, or of its writes. An atomic is both.
struct HeatMap {
  Series bytes;          ///< Accessed in each cell.
  Witnesses first, last; ///< By origin and then by thread. `last` is empty where it equals `first`.
  Series history;        ///< For each time slice, the bytes accessed in each address band.
};

/// The allocations that have one name, type, size and call site.
struct Array {
  std::string name, kind;
  Position position;
  std::string elementType;
  uint64_t elementBytes = 0; ///< Where the type is unknown, the width of the first access.
  std::vector<uint64_t> shape;
  uint64_t bytes = 0; ///< Of each allocation, or of those in the maps. Else 0.
  uint64_t allocations = 0, allocatedBytes = 0, untouchedBytes = 0;
  uint64_t granuleBytes = 1; ///< So many count as touched when one of them is.
  Traffic loads, stores, atomics;
  Histogram reuse;                       ///< The other cache lines used between two uses of one.
  uint64_t firstUses = 0;                ///< Of a cache line, which are not in `reuse`.
  uint64_t cellBytes = 0, bandBytes = 0; ///< Of its maps.
  uint64_t requestPeriod = 1; ///< Their histories ended up taking one request in so many.
  std::optional<HeatMap> reads, writes;

  Traffic traffic() const;
};

struct LaunchMark {
  std::string kernel;
  double slice = 0; ///< Where it starts.
};

struct TraceAnalysis {
  std::vector<Array> arrays; ///< The busiest first.
  std::vector<Origin> origins;
  uint64_t linePeriod = 1; ///< Reuse and working sets follow one cache line in so many.
  uint64_t workingSetBytes = 0;
  std::vector<uint64_t> workingSets; ///< In bytes, for each time slice.
  std::optional<uint64_t> sliceTime; ///< In nanoseconds. Empty when simulated.
  std::vector<LaunchMark> launches;  ///< The first few.

  void sortArrays();
};

} // namespace gpuinst
