// Writes a profile as JSON, with the derived figures that spare its other readers the arithmetic.
#include "report/Advice.h"
#include "report/Derived.h"
#include "report/Files.h"
#include "report/Frames.h"
#include "report/Loads.h"
#include "report/MapTables.h"
#include "report/ProfileJson.h"
#include "report/ProfileKeys.h"
#include "report/Sources.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace gpuinst {
namespace {

using Json = nlohmann::ordered_json;

/// Scripts rely on these, so they are written even when zero or not measured.
constexpr std::array alwaysWritten = {Metric::GlobalLoadRequests, Metric::GlobalLoadSectors,
                                      Metric::GlobalStoreRequests, Metric::GlobalStoreSectors,
                                      Metric::SharedWavefronts};

/// Builds one JSON object.
struct Writer {
  Sources &sources;
  const Kernel *kernel = nullptr; ///< The one that the object is part of.
  Json object = Json::object();

  /// An object that grows by itself copies all that is below it, since its keys cannot be moved.
  void makeRoom() {
    auto &members = object.get_ref<Json::object_t &>();
    if (members.size() < members.capacity())
      return;
    Json::object_t larger;
    larger.reserve(2 * members.size() + 8);
    for (auto &[key, value] : members)
      larger.emplace_back(key, std::move(value));
    members.swap(larger);
  }

  void required(std::string_view key, const auto &value) {
    makeRoom();
    object[std::string(key)] = json(value);
  }
  void optional(std::string_view key, const auto &value) { required(key, value); }

  void textChecksum(std::string_view key, const Position &position) {
    if (position.textChecksum != 0)
      required(key, position.textChecksum);
    else if (const uint32_t checksum =
                 sources.isLibrary(position) ? 0 : sources.textChecksum(position))
      required(key, checksum);
  }

  void figures(const Figures &figures) {
    for (const MetricInfo &metric : metricTable) {
      const uint64_t value = figures[metric.metric];
      if (value != 0 || std::ranges::count(alwaysWritten, metric.metric) != 0)
        required(metric.name,
                 kernel->policies.contains(metric.policy) ? std::optional(value) : std::nullopt);
    }
    for (const auto &derived : derivedCounts)
      if (const uint64_t value = derived.of(figures))
        required(derived.name, value);
    for (const auto &derived : derivedRatios)
      if (const std::optional<double> value = derived.of(figures))
        required(derived.name, value);
  }

  template <typename T> Json json(const std::optional<T> &value) const {
    return value ? json(*value) : Json();
  }

  Json json(const Cell &cell) const {
    // JSON has no numbers that are not finite.
    if (const auto *real = std::get_if<double>(&cell); real && !std::isfinite(*real))
      return exactText(cell);
    return std::visit([&](const auto &value) { return json(value); }, cell);
  }
  static Json json(std::monostate) { return {}; }

  Json json(const std::vector<Frame> &frames) const {
    Json array = Json::array();
    for (const std::optional<uint64_t> &own : selfCycles(frames)) {
      array.push_back(json(frames[array.size()]));
      array.back()["self_cycles"] = json(own);
    }
    return array;
  }

  template <typename T> Json json(const T &value) const {
    if constexpr (std::is_same_v<T, Policy>) {
      return info(value).name;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_convertible_v<T, std::string_view>) {
      return value;
    } else if constexpr (std::ranges::range<T>) {
      Json array = Json::array();
      for (const auto &element : value)
        array.push_back(json(element));
      return array;
    } else if constexpr (Listed<T>) {
      return std::apply([](const auto *...numbers) { return Json::array_t{*numbers...}; },
                        members(value));
    } else {
      Writer writer{sources, kernel};
      writer.record(value);
      return std::move(writer.object);
    }
  }

  void record(const auto &value) { keys(*this, value); }
  void record(const Figures &value) { figures(value); }

  void record(const Loop &loop) {
    keys(*this, loop);
    required("mean_trips", meanTrips(loop));
  }

  void record(const Load &load) {
    keys(*this, load);
    for (const auto &estimator : loadEstimators)
      required(estimator.key, estimator.of(load));
    required("advice", advise(*kernel, load));
  }

  void record(const Advice &advice) {
    required("distance", advice.distance);
    required("batch", advice.isBatch);
    required("reason", advice.reason);
    required("text", advice.text);
  }

  void record(const Prefetch &prefetch) {
    keys(*this, prefetch);
    for (const auto &estimator : prefetchEstimators)
      required(estimator.key, estimator.of(prefetch));
  }

  void record(const Timeline &timeline) {
    keys(*this, timeline);
    required("occupancy", timeline.usage.occupancy());
    required("idle_share", timeline.usage.idleShare());
    required("tail_share", timeline.usage.tailShare());
  }

  void record(const Kernel &value) {
    kernel = &value;
    keys(*this, value);
    required("totals", totals(value));
    size_t index = 0;
    for (const Figures &total : functionTotals(value))
      object["functions"][index++]["totals"] = json(total);
  }
};

} // namespace

void saveProfile(const Profile &profile, const std::string &path) {
  Sources sources(profile);
  Writer writer{sources};
  writer.required("format_version", profileFormatVersion);
  writer.required("gpuinst_version", GPUINST_VERSION);
  // Lets a later release tell a metric that was zero from one that did not exist yet.
  std::vector<std::string_view> metrics;
  for (const MetricInfo &metric : metricTable)
    if (metric.scope == Scope::Line)
      metrics.push_back(metric.name);
  writer.required("metrics", metrics);
  writer.record(profile);
  writeFile(path, writer.object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

} // namespace gpuinst
