// Reads a profile from JSON. Keys that it does not know are ignored, and derived figures with them.
#include "report/Files.h"
#include "report/JsonParser.h"
#include "report/ProfileJson.h"
#include "report/ProfileKeys.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace gpuinst {
namespace {

using Json = JsonValue;
using enum JsonValue::Container;

constexpr size_t sizeLimitMiB = 1024;

/// What is wrong with a value. The path to it grows as the exception leaves each level.
struct BadValue {
  std::string problem, path;
};

void expect(bool holds, const char *kind) {
  if (!holds)
    throw BadValue{fmt::format("is not {}", kind)};
}

size_t sizeOf(const Json &list) {
  size_t size = 0;
  for (auto next = list.begin(); next != list.end(); ++next)
    ++size;
  return size;
}

template <typename T> void read(const Json &json, T &value);
void read(const Json &json, Cell &cell);

template <typename T> void read(const Json &json, std::optional<T> &value) {
  read(json, value.emplace());
}

template <typename T> void read(const Json &json, std::vector<T> &values) {
  expect(json.is(List), "a list");
  // Growing would copy all the lines' figures again. The limit is for a long list of junk.
  values.reserve(values.size() + std::min<size_t>(sizeOf(json), 1 << 12));
  for (const Json &element : json) {
    try {
      read(element, values.emplace_back());
    } catch (BadValue &bad) {
      bad.path.insert(0, fmt::format("[{}]", values.size() - 1));
      throw;
    }
  }
}

void read(const Json &json, std::array<unsigned, 3> &extent) {
  std::vector<unsigned> values;
  read(json, values);
  expect(values.size() == extent.size(), "a list of three numbers");
  std::ranges::copy(values, extent.begin());
}

void read(const Json &json, Cell &cell) {
  std::visit(
      [&]<class T>(const T &value) {
        if constexpr (std::is_same_v<T, std::string_view>)
          cell = std::string(value);
        else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, Json::Container>)
          read(json, cell.emplace<Distribution>());
        else if constexpr (std::is_arithmetic_v<T>)
          cell = value;
      },
      json.value);
}

void read(const Json &json, std::set<Policy> &policies) {
  std::vector<std::string> names;
  read(json, names);
  for (const PolicyInfo &policy : policyTable)
    if (std::ranges::count(names, policy.name) != 0)
      policies.insert(policy.policy);
}

/// Reads the members of one JSON object. Null counts as absent.
struct Reader {
  const Json &object;

  bool optional(std::string_view key, auto &value) const {
    for (const Json &json : object)
      if (json.key == key)
        return member(key, json, value);
    return false;
  }

  static bool member(std::string_view key, const Json &json, auto &value) {
    if (json.as<std::nullptr_t>())
      return false;
    try {
      read(json, value);
    } catch (BadValue &bad) {
      bad.path.insert(0, fmt::format(".{}", key));
      throw;
    }
    return true;
  }

  void required(std::string_view key, auto &value) const {
    if (!optional(key, value))
      throw BadValue{"is missing", fmt::format(".{}", key)};
  }

  void textChecksum(std::string_view key, Position &position) const {
    optional(key, position.textChecksum);
  }

  void figures(Figures &figures) const {
    // A line has few of the metrics, so its keys are looked up among them and not the reverse.
    // The map is never destroyed, since the runtime reads files while the program exits.
    static const auto &metrics = *[] {
      auto *byName = new std::unordered_map<std::string_view, Metric>;
      for (const MetricInfo &metric : metricTable)
        if (metric.scope == Scope::Line)
          byName->emplace(metric.name, metric.metric);
      return byName;
    }();
    for (const Json &json : object)
      if (const auto metric = metrics.find(json.key); metric != metrics.end())
        member(json.key, json, figures[metric->second]);
  }
};

/// Reports compute with these, so they are held to what the compiler can write.
void check(const Step &step) {
  expect(step.axis < 3 && step.divisor != 0 && step.modulus != 0, "a possible step");
}
void check(const Pattern &pattern) {
  constexpr unsigned widest = 128, mostSteps = 64;
  expect(pattern.width != 0 && pattern.width <= widest && pattern.steps.size() <= mostSteps,
         "a possible pattern");
}
void check(const HeatMap &map) {
  for (const Series *series : {&map.bytes, &map.first.origins, &map.first.threads,
                               &map.last.origins, &map.last.threads, &map.history})
    for (uint64_t left = mostHeatCells; const Ramp &ramp : *series) {
      expect(ramp.length <= left, "a map within the limit of 65536 cells");
      left -= ramp.length;
    }
}
void check(const Array &array) {
  expect((!array.reads && !array.writes) ||
             std::min({array.bytes, array.elementBytes, array.cellBytes, array.bandBytes}) != 0,
         "an array with the sizes that its maps need");
}
void check(ProbeMap &map) { expect(conform(map), "a map whose rows fit its columns"); }
void check(const auto &) {}

template <typename T> void read(const Json &json, T &value) {
  const auto *count = json.as<uint64_t>();
  const auto *negative = json.as<int64_t>();
  if constexpr (std::is_same_v<T, bool>) {
    expect(json.as<bool>(), "true or false");
    value = *json.as<bool>();
  } else if constexpr (std::is_unsigned_v<T>) {
    expect(count && std::in_range<T>(*count), "a count in plain digits, or is out of range");
    value = *count;
  } else if constexpr (std::is_integral_v<T>) {
    expect(count ? std::in_range<T>(*count) : negative && std::in_range<T>(*negative),
           "a whole number, or is out of range");
    value = count ? T(*count) : T(*negative);
  } else if constexpr (std::is_same_v<T, double>) {
    expect(count || negative || json.as<double>(), "a number");
    value = count ? double(*count) : negative ? double(*negative) : *json.as<double>();
  } else if constexpr (std::is_same_v<T, std::string>) {
    expect(json.as<std::string_view>(), "text");
    value = *json.as<std::string_view>();
  } else if constexpr (Listed<T>) {
    expect(json.is(List) && sizeOf(json) >= members(value).size(), "a list of enough numbers");
    for (auto next = json.begin(); auto *number : members(value)) {
      read(*next, *number);
      ++next;
    }
  } else {
    expect(json.is(Object), "an object");
    const Reader reader{json};
    keys(reader, value);
    check(value);
  }
}

} // namespace

Pattern parsePattern(std::string text) {
  Pattern pattern;
  try {
    read(parseJson(text, "a module's pattern").front(), pattern);
  } catch (const BadValue &bad) {
    throw std::runtime_error(fmt::format("a module's pattern{} {}", bad.path, bad.problem));
  }
  return pattern;
}

Profile loadProfile(const std::string &path) {
  Profile profile;
  // A bad kernel stays in the tree, as do those after it, until the version is known to be ours.
  bool foundBad = false;
  std::string text = readFile(path, sizeLimitMiB);
  const std::vector<Json> tree = parseJson(text, path, "kernels", [&](const Json &kernel) {
    try {
      if (!foundBad)
        read(kernel, profile.kernels.emplace_back());
    } catch (const BadValue &) {
      profile.kernels.pop_back();
      foundBad = true;
    }
    return !foundBad;
  });
  try {
    unsigned version = 0;
    Reader{tree.front()}.required("format_version", version);
    if (version == 0)
      throw BadValue{"is 0", ".format_version"};
    if (version > profileFormatVersion)
      throw std::runtime_error(fmt::format(
          "{} has format version {}, and needs a newer gpuinst: this one reads up to {}", path,
          version, profileFormatVersion));
    read(tree.front(), profile);
    return profile;
  } catch (const BadValue &bad) {
    throw std::runtime_error(
        fmt::format("{} is not a gpuinst profile: {} {}", path, bad.path.substr(1), bad.problem));
  }
}

} // namespace gpuinst
