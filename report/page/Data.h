// The page's data, a part for each view. All that is derived or worded is so here, by the code that
// the text report uses, and the scripts only draw it.
#pragma once

#include "report/Tables.h"

#include <nlohmann/json.hpp>

namespace gpuinst {

using Json = nlohmann::json;

template <typename T> Json orNull(const std::optional<T> &value) {
  return value ? Json(*value) : Json();
}

inline void to_json(Json &json, const Bucket &bucket) {
  json = {bucket.least, bucket.most, bucket.count};
}

/// Takes a part of the text report as a list of tables and paragraphs.
struct Blocks : Outline {
  void paragraph(std::string_view text, Style style, size_t) override {
    list.push_back({{"text", text}, {"isWarning", style == Style::Warning}});
  }
  void table(const std::vector<Row> &rows) override {
    if (rows.size() > 1)
      list.push_back({{"rows", rows}});
  }
  Json list = Json::array();
};

/// The cells for `costHeadings`: numbers, or null where the policy was not run.
void appendCosts(Json &row, const Kernel &kernel, const Figures &figures);

/// A kernel is referred to by its index in `ranked`.
Json findingsData(const Profile &profile, std::span<const RankedKernel> ranked, Sources &sources);
Json flamesData(const Profile &profile);
/// Null without a trace.
Json traceData(const Profile &profile, Sources &sources);
Json rooflinesData(std::span<const RankedKernel> ranked);

// Each adds its key to a kernel's data, if there is something to show.
void addTimeline(Json &data, const Kernel &kernel);
void addSpreads(Json &data, const Kernel &kernel, Sources &sources);
void addLoads(Json &data, const RankedKernel &entry, Sources &sources);
void addMaps(Json &data, const RankedKernel &entry, Sources &sources);

/// The files that have measured lines, with the text around those lines.
class Listings {
public:
  explicit Listings(Sources &sources) : sources(sources) {}

  /// For each file: its index here, and a row of figures for each of its measured lines.
  Json linesOf(const Kernel &kernel);
  /// The text is in runs of consecutive lines, each after the number of its first.
  Json files() const;

private:
  struct File {
    size_t index;
    std::set<unsigned> lines;
  };
  Sources &sources;
  std::map<std::string, File> known;
};

} // namespace gpuinst
