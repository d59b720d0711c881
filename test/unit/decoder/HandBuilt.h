// Builds manifests by hand, in the bytes that the device pass would leave.
#pragma once

#include "runtime-host/Manifest.h"

#include <gpuinst/Schema.h>

namespace gpuinst {

struct HandBuilt {
  static constexpr uint32_t tableWords = 128, counterWords = 16;

  uint32_t text(const std::string &value) {
    const uint32_t offset = strings.size();
    strings += value + '\0';
    return offset;
  }

  /// Returns its index. `caller` is one more than another's.
  uint32_t place(uint32_t line, uint32_t caller = 0, uint32_t column = 0) {
    places.push_back({.line = line, .column = column, .function = text("f"), .caller = caller});
    return places.size() - 1;
  }

  /// The terms and figures that follow are the new function's.
  FunctionRecord &function(const std::string &name, FunctionRecord record) {
    record.name = text(name);
    record.firstTerm = terms.size();
    record.firstFigure = figures.size();
    return functions.emplace_back(record);
  }

  /// A kernel whose table opens the block and whose four counters open the shard.
  FunctionRecord &kernel(const std::string &name, uint32_t id) {
    return function(name, {.isKernel = 1, .kernelId = id, .rows = 1, .counters = 4, .values = 6});
  }

  void term(uint32_t target, uint32_t source, int64_t coefficient) {
    terms.push_back({target, source, coefficient});
    ++functions.back().terms;
  }

  void figure(uint32_t at, Metric metric, uint32_t value, uint32_t shift = 0, uint32_t factor = 1) {
    figures.push_back({at, static_cast<uint32_t>(metric), value, shift, factor});
    ++functions.back().figures;
  }

  std::string bytes() const {
    auto count = [](const auto &array) { return static_cast<uint32_t>(array.size()); };
    const std::array header = {
        ManifestHeader{manifestMagic, abi, 1u << static_cast<unsigned>(Policy::Count), 90,
                       tableWords, counterWords, count(terms), count(figures), 0, count(functions),
                       count(places), count(files), count(skips), count(strings)}};
    std::string result;
    auto append = [&](const auto &...arrays) {
      (result.append(reinterpret_cast<const char *>(arrays.data()),
                     arrays.size() * sizeof arrays[0]),
       ...);
    };
    append(header, terms, figures, functions, places, files, skips, strings);
    return result;
  }

  uint32_t abi = abiVersion;
  std::string strings = std::string(1, '\0');
  std::vector<TermRecord> terms;
  std::vector<FigureRecord> figures;
  std::vector<FunctionRecord> functions;
  std::vector<PlaceRecord> places;
  std::vector<FileRecord> files = {{text("/app.cu"), 77, 0}};
  std::vector<SkipRecord> skips;
};

} // namespace gpuinst
