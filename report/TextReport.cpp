// Renders the summary and the full report.
#include "report/TextReport.h"

#include "report/ArrayTables.h"
#include "report/Caveats.h"
#include "report/Derived.h"
#include "report/Findings.h"
#include "report/LoadTables.h"
#include "report/MapTables.h"
#include "report/Tables.h"
#include "report/TimeTables.h"
#include "report/Wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace gpuinst {
namespace {

/// How many entries of each list a report shows.
struct Limits {
  size_t kernels, findings, caveats, mapRows;
};

class Report {
public:
  Report(const Profile &profile, const TextOptions &options, Limits limits)
      : profile(profile), limits(limits), page(options), sources(profile), ranked(rank(profile)),
        missing(caveatsOf(profile, ranked, sources)) {
    for (const RankedKernel &entry : ranked)
      names[entry.kernel] = entry.name;
  }

  void summary() {
    title();
    if (!ranked.empty()) {
      const auto shown = std::span(ranked).first(std::min(ranked.size(), limits.kernels));
      const bool hasPolicies = std::ranges::any_of(
          profile.kernels, [](const Kernel &kernel) { return !kernel.policies.empty(); });
      if (hasPolicies)
        page.table(costTable(shown));
      leftOut(ranked.size(), limits.kernels, "kernel");
      page.table(disturbanceTable(shown));
      page.table(nvccTable(shown));
      page.table(balanceTable(shown, profile.ranks));
      addTimeSummary(page, profile, limits.kernels);
      describeLoads(ranked, sources, limits.kernels, page);
      if (profile.trace)
        describeArrays(*profile.trace, limits.kernels, page);
      describeMaps(ranked, sources, limits.mapRows, page);
      if (hasPolicies)
        worstLines();
    }
    caveats();
  }

  void details() {
    for (const RankedKernel &entry : ranked)
      kernelDetails(entry);
  }

  std::string take() { return page.take(); }

private:
  void title() {
    page.paragraph(titleOf(profile), Style::Heading);
    for (const std::string &warning : missing.warnings)
      page.paragraph(warning, Style::Warning);
  }

  void leftOut(size_t all, size_t limit, std::string_view noun) {
    if (all > limit)
      page.paragraph(fmt::format("`gpuinst report --full` shows {}.",
                                 counted(all - limit, fmt::format("more {}", noun))));
  }

  void worstLines() {
    const std::vector<Finding> all = findings(profile, sources);
    if (all.empty())
      page.paragraph("No findings.");
    std::map<std::string_view, size_t> remedies;
    for (size_t index = 0; index < std::min(all.size(), limits.findings); ++index) {
      const Finding &finding = all[index];
      page.paragraph(fmt::format("{}. {}{} {}", index + 1,
                                 finding.position ? location(finding.shownPosition()) + " " : "",
                                 verdict(finding), names[finding.kernel]),
                     Style::Heading);
      if (finding.position) {
        page.line(sources.text(finding.shownPosition()), Style::Source, 5);
        page.paragraph(inlinedPlace(finding), Style::Plain, 5);
      }
      page.paragraph(finding.problem, Style::Warning, 3);
      const auto [first, isNew] = remedies.try_emplace(finding.remedy, index + 1);
      page.paragraph(isNew ? finding.remedy : fmt::format("The fix is as for {}.", first->second),
                     Style::Plain, 3);
      page.gap();
    }
    leftOut(all.size(), limits.findings, "finding");
  }

  void caveats() {
    const auto list = [&](const std::vector<std::string> &entries, std::string_view noun) {
      for (size_t index = 0; index < std::min(entries.size(), limits.caveats); ++index)
        page.paragraph(entries[index]);
      leftOut(entries.size(), limits.caveats, noun);
    };
    list(missing.unmeasured, "unmeasured operation");
    list(missing.skipped, "skipped function");
    for (const std::string &remark : missing.remarks)
      page.paragraph(remark);
  }

  void kernelDetails(const RankedKernel &entry) {
    const Kernel &kernel = *entry.kernel;
    page.gap();
    page.paragraph("Kernel " + entry.name, Style::Heading);
    page.paragraph(kernel.name, Style::Plain, 2);
    for (const std::string &shape : launchShapes(kernel))
      page.paragraph(shape, Style::Plain, 2);
    if (const std::optional<double> intensity = arithmeticIntensity(entry.total))
      page.paragraph(fmt::format("{:.3g} floating-point operations per global byte", *intensity),
                     Style::Plain, 2);

    page.table(lineTable(kernel, sources));
    page.table(functionTable(kernel));
    page.table(loopTable(kernel));
    addTimeDetails(page, kernel);
  }

  const Profile &profile;
  Limits limits;
  TextPage page;
  Sources sources;
  std::vector<RankedKernel> ranked;
  Caveats missing;
  std::map<const Kernel *, std::string_view> names;
};

} // namespace

std::string renderSummary(const Profile &profile, const TextOptions &options) {
  Report report(profile, options, {.kernels = 10, .findings = 5, .caveats = 3, .mapRows = 16});
  report.summary();
  return report.take();
}

std::string renderFullReport(const Profile &profile, const TextOptions &options) {
  Report report(profile, options, {SIZE_MAX, SIZE_MAX, SIZE_MAX, 1000});
  report.summary();
  report.details();
  return report.take();
}

} // namespace gpuinst
