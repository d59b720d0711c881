// Prints one benchmark's time ratios, registers and checksums, and its figures against the
// hardware's. Exits with 1 if a checksum or figure is wrong; times never fail it.
#include "bench/Results.h"
#include "report/Derived.h"
#include "report/ProfileJson.h"
#include "report/TextPage.h"
#include "report/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace fs = std::filesystem;
using namespace gpuinst;
using namespace gpuinst::bench;

namespace {

constexpr double wavefrontTolerance = 0.02;

const Kernel *findKernel(const Profile &profile, const std::string &name) {
  const auto kernel = std::ranges::find(profile.kernels, name,
                                        [](const Kernel &each) { return bareName(each.name); });
  return kernel == profile.kernels.end() ? nullptr : &*kernel;
}

std::string registers(const std::optional<Resources> &resources) {
  if (!resources)
    return "?";
  return resources->stackBytes == 0
             ? fmt::to_string(resources->registers)
             : fmt::format("{}+{}B", resources->registers, resources->stackBytes);
}

class Comparison {
public:
  explicit Comparison(const fs::path &folder)
      : folder(folder), plain(readTimings(folder / "plain.txt")),
        counted(loadProfile(folder / "count.json")),
        measured(loadProfile(folder / "default.json")) {
    if (plain.empty())
      failures.emplace_back("the plain program ran no kernel");
    for (const Profile *profile : {&counted, &measured})
      if (!profile->complete)
        failures.push_back(fmt::format("incomplete profile: {}", fmt::join(profile->notes, " ")));
  }

  /// Returns whether all was right.
  bool print() {
    page.paragraph(
        fmt::format("{} on {}", folder.filename().string(), fmt::join(measured.devices, ", ")));
    times();
    CountsByKernel recorded;
    if (const fs::path path = folder / "counters.tsv"; fs::exists(path))
      figures("Against recorded", recorded = readRecordedCounts(path));
    if (const fs::path path = folder / "ncu-counters.csv"; fs::exists(path)) {
      CountsByKernel live = readNcuCounts(path);
      for (auto &[kernel, counts] : live)
        counts.globalTolerance = recorded[kernel].globalTolerance;
      figures("Against ncu", live);
    }
    for (const std::string &failure : failures)
      page.paragraph("FAILED: " + failure);
    fmt::print("{}", page.take());
    return failures.empty();
  }

private:
  /// The columns that the ratios are added to.
  std::vector<Row> plainTimes() const {
    std::vector<Row> rows{{"Kernel", "Plain ms"}};
    for (const Timing &timing : plain)
      rows.push_back({timing.kernel, fmt::format("{:.3f}", timing.milliseconds)});
    rows.push_back({"geometric mean", ""});
    rows.push_back({"worst", ""});
    return rows;
  }

  void probeTimes() {
    std::set<std::string> variants;
    for (const fs::path &path : fs::directory_iterator(folder))
      if (path.extension() == ".txt" && path.stem().string().starts_with("probe-"))
        variants.insert(path.stem());
    std::vector<Row> rows = plainTimes();
    for (const std::string &variant : variants)
      addRatios(variant, rows);
    if (!variants.empty())
      page.table(rows);
  }

  void times() {
    std::vector<Row> rows = plainTimes();
    const size_t failuresBefore = failures.size();
    for (const char *variant : {"count", "default"})
      addRatios(variant, rows);
    for (const std::string variant : {"timeline", "calls", "latency", "ncu"})
      if (fs::exists(folder / (variant + ".txt")))
        addRatios(variant, rows);

    rows[0].insert(rows[0].end(), {"Registers plain", "count", "default", "Checksum"});
    for (size_t index = 0; index < plain.size(); ++index) {
      const std::string &name = plain[index].kernel;
      const Kernel *count = findKernel(counted, name), *both = findKernel(measured, name);
      if (!count || !both)
        failures.push_back(name + " is missing from a profile");
      Row &row = rows[index + 1];
      row.insert(row.end(),
                 {registers(both ? both->plain : std::nullopt),
                  registers(count ? count->instrumented : std::nullopt),
                  registers(both ? both->instrumented : std::nullopt), plain[index].checksum});
    }
    for (Row &row : rows)
      row.resize(rows[0].size());
    page.table(rows);
    probeTimes();
    if (failures.size() == failuresBefore)
      page.paragraph("Every checksum equals the plain program's.");
  }

  /// Adds a column of the variant's times over the plain ones, and checks its checksums.
  void addRatios(const std::string &variant, std::vector<Row> &rows) {
    const std::vector<Timing> timings = readTimings(folder / (variant + ".txt"));
    auto row = rows.begin();
    (row++)->push_back(variant);
    double logSum = 0, worst = 0;
    bool allRan = true;
    for (const Timing &base : plain) {
      const auto timing = std::ranges::find(timings, base.kernel, &Timing::kernel);
      if (timing == timings.end()) {
        failures.push_back(fmt::format("{} did not run under {}", base.kernel, variant));
        (row++)->emplace_back("-");
        allRan = false;
        continue;
      }
      if (timing->checksum != base.checksum)
        failures.push_back(fmt::format("{} has checksum {} under {}, not {}", base.kernel,
                                       timing->checksum, variant, base.checksum));
      const double ratio = timing->milliseconds / base.milliseconds;
      logSum += std::log(ratio);
      worst = std::max(worst, ratio);
      (row++)->push_back(fmt::format("{:.3f}", ratio));
    }
    for (const double summary : {std::exp(logSum / plain.size()), worst})
      (row++)->push_back(allRan ? fmt::format("{:.3f}", summary) : "-");
  }

  void figures(const char *title, const CountsByKernel &hardware) {
    std::vector<Row> rows{{title}};
    for (const Counter &counter : counters)
      rows[0].emplace_back(counter.heading);
    for (const Timing &timing : plain) {
      const Kernel *kernel = findKernel(measured, timing.kernel);
      const auto counts = hardware.find(timing.kernel);
      if (!kernel || kernel->launches == 0 || counts == hardware.end() ||
          counts->second.values.size() != counters.size()) {
        failures.push_back(fmt::format("{}: {} has no figures to compare", title, timing.kernel));
        continue;
      }
      const Figures total = totals(*kernel);
      Row &row = rows.emplace_back(Row{timing.kernel});
      for (const Counter &counter : counters) {
        const double ours = double(total[counter.metric]) / kernel->launches,
                     theirs = counts->second.values.at(counter.metric);
        const double tolerance = counter.metric == Metric::SharedWavefronts
                                     ? wavefrontTolerance
                                     : counts->second.globalTolerance;
        row.push_back(ours == theirs ? "equal"
                                     : fmt::format("{:+.3g}%", 100 * (ours - theirs) / theirs));
        if (std::abs(ours - theirs) > tolerance * theirs)
          failures.push_back(fmt::format("{}: {} has {} {} a launch, not {}", title, timing.kernel,
                                         decimal(ours), info(counter.metric).name,
                                         decimal(theirs)));
      }
    }
    page.table(rows);
  }

  fs::path folder;
  std::vector<Timing> plain;
  Profile counted, measured;
  TextPage page{TextOptions()};
  std::vector<std::string> failures;
};

} // namespace

int main(int argc, char **argv) {
  try {
    if (argc != 2)
      throw std::runtime_error("give the folder of one benchmark's results");
    return Comparison(argv[1]).print() ? 0 : 1;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "table: %s\n", error.what());
    return 2;
  }
}
