// A module's manifest, read from its bytes and checked so that every index in it can be trusted.
#pragma once

#include <gpuinst/Records.h>
#include <gpuinst/Schema.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuinst {

struct Manifest {
  /// Throws std::runtime_error when the bytes are damaged or of another version.
  explicit Manifest(std::string_view bytes);

  std::string text(uint32_t offset) const { return strings.c_str() + offset; }

  bool has(Policy policy) const { return header.policies >> static_cast<unsigned>(policy) & 1; }

  /// The size of a block with so many shards.
  size_t blockWords(size_t shards) const {
    return header.tableWords + shards * header.counterWords;
  }

  ManifestHeader header;
  std::vector<TermRecord> terms;
  std::vector<FigureRecord> figures;
  std::vector<CalleeRecord> callees;
  std::vector<FunctionRecord> functions;
  std::vector<PlaceRecord> places;
  std::vector<FileRecord> files;
  std::vector<SkipRecord> skips;
  std::vector<EventRecord> events;
  std::vector<SiteRecord> sites;
  std::vector<MapRecord> maps;
  std::vector<FieldRecord> mapFields;
  std::string strings;
  size_t mapWords = 0; ///< Of each kernel's memory for maps.
  /// For each word of a block with one shard: whether it holds a maximum and not a sum.
  std::vector<char> isMaximum;
};

/// The size of a kernel's LaunchTable with its ShapeSlots.
inline constexpr size_t launchTableWords =
    (sizeof(LaunchTable) + shapeSlots * sizeof(ShapeSlot)) / sizeof(uint64_t);

} // namespace gpuinst
