// The arrays of a trace, with their maps. Past its limits it keeps less detail, not more memory.
#pragma once

#include "arrays/Heat.h"
#include "arrays/History.h"
#include "arrays/Regions.h"

#include <deque>

namespace gpuinst {

class Catalogue {
public:
  struct Maps {
    Heat heat;
    History history;
  };
  struct Entry {
    Array array;
    std::array<std::optional<Maps>, 2> maps; ///< Of reads and of writes.
  };

  /// The first stands for memory outside every region.
  Catalogue();

  Entry &operator[](size_t index) { return entries[index]; }
  size_t indexOf(Region &region);
  /// Null where there is no room for them.
  Maps *mapsOf(Entry &entry, bool isWrite);

  Touched &touchedOf(Region &region);
  bool isShortOfRoom() const;
  /// Adds an allocation that no further access can reach to its array.
  void close(Region &region);

  void halveSlices();
  /// In the order of their indices. Only the busiest have maps.
  std::vector<Array> arrays(unsigned slices);

private:
  using Key = std::tuple<std::string, std::string, Position, std::string, uint64_t,
                         std::vector<uint64_t>, uint64_t>;
  std::deque<Entry> entries;
  std::map<Key, size_t> indices;
  size_t mapMemory = 0, touchedMemory = 0;
};

} // namespace gpuinst
