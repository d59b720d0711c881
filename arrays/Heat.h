// Counts the bytes accessed in each cell of an array, and remembers two of the threads behind each.
#pragma once

#include "report/Arrays.h"

namespace gpuinst {

/// An origin's index above a thread's number.
using ThreadKey = uint64_t;
inline constexpr unsigned threadBits = 44;

/// What one piece covers of an allocation over its trips.
struct Track {
  uint64_t offset = 0, trips = 0;
  int64_t step = 0;
  uint32_t bytes = 0, width = 0, lanes = 0;
  bool operator==(const Track &) const = default;

  /// Calls `visit(offset, length, times)` for ranges that together are the track.
  void forEachRange(auto visit) const {
    const uint64_t distance = step < 0 ? -uint64_t(step) : step;
    if (step == 0)
      visit(offset, uint64_t{bytes}, trips);
    else if (distance == bytes)
      visit(step < 0 ? offset - (trips - 1) * distance : offset, trips * bytes, uint64_t{1});
    else
      for (uint64_t trip = 0; trip < trips; ++trip)
        visit(offset + trip * step, uint64_t{bytes}, uint64_t{1});
  }
};

/// Who followed a track: how many times, and the least and the greatest key of its first lane.
struct Visitors {
  uint64_t count = 0;
  ThreadKey first = UINT64_MAX, last = 0;

  Visitors &operator+=(const Visitors &more);
};

class Heat {
public:
  Heat(uint64_t bytes, uint64_t elementBytes);

  void add(const Track &track, const Visitors &visitors);

  size_t memory() const { return cells.size() * sizeof cells[0]; }
  uint64_t cellBytes() const { return size; }
  /// Joins the cells in pairs.
  void coarsen();
  /// Without its history.
  HeatMap map() const;

private:
  uint64_t bytes, size;
  std::vector<Visitors> cells; ///< Here a count is of bytes, and a key is of the lane itself.
};

/// Loops make many warps follow the same tracks. This adds each to its heat once, with a count.
class Tracks {
public:
  /// Returns false only for a track of the region that it has had before.
  bool add(uint64_t region, Heat *heat, const Track &track, ThreadKey thread);
  void flush();

private:
  struct Slot {
    uint64_t region = 0;
    Heat *heat = nullptr;
    Track track;
    Visitors visitors;

    void flush();
  };
  std::vector<Slot> slots = std::vector<Slot>(1 << 16);
};

} // namespace gpuinst
