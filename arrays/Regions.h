// Tells which allocation an address belonged to when a kernel was launched.
#pragma once

#include "arrays/Touched.h"

#include <gpuinst/trace.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>

namespace gpuinst {

/// Of a range that the program named, which may lie inside another allocation.
inline constexpr char partKind[] = "part";

struct Region {
  trace::Allocation allocation;
  /// It is there for the launches that come after more notes than `born`, and at most `died`.
  uint64_t born = 0, died = UINT64_MAX;
  std::optional<size_t> entry; ///< Its place in a table of whoever reads the trace.
  Touched touched;

  uint64_t begin() const { return allocation.address; }
  uint64_t end() const { return allocation.address + allocation.bytes; }
  bool isPart() const { return allocation.kind == partKind; }
};

/// Addresses that all belong to one region, or all to none.
struct Span {
  Region *region = nullptr;
  uint64_t begin = 0, end = UINT64_MAX;
};

class Regions {
public:
  /// `forgotten` is told of each region once no access can reach it.
  explicit Regions(std::function<void(Region &)> forgotten = [](Region &) {})
      : forgotten(std::move(forgotten)) {}

  void add(const trace::Allocation &allocation);
  void free(uint64_t id);

  Span find(uint64_t address, const trace::Launch &launch) const;
  /// The live allocation that a part at this address would belong to.
  Region *wholeAt(uint64_t address) const;

  /// Forgets the freed regions, oldest first, for as long as `isNeeded`.
  void forgetFreed(const std::function<bool()> &isNeeded);
  void forEachLive(const std::function<void(Region &)> &action);

private:
  using Layer = std::map<uint64_t, std::unique_ptr<Region>>;
  static void narrow(Span &span, uint64_t address, Region &region);
  static Span findIn(const Layer &layer, uint64_t address);
  Layer::iterator bury(Layer &layer, Layer::iterator region);

  std::function<void(Region &)> forgotten;
  Layer wholes, parts; ///< By address. Those of one layer do not overlap.
  std::map<uint64_t, Region *> byId;
  /// A kernel may start after another stream's, which was launched after these were freed.
  std::deque<std::unique_ptr<Region>> freed;
  uint64_t notes = 0;
};

} // namespace gpuinst
