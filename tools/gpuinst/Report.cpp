// The commands that read profiles and traces.
#include "arrays/Analyser.h"
#include "arrays/Exports.h"
#include "report/ArrayTables.h"
#include "report/Csv.h"
#include "report/Diff.h"
#include "report/Files.h"
#include "report/Folded.h"
#include "report/Merge.h"
#include "report/Perfetto.h"
#include "report/ProfileJson.h"
#include "report/TextReport.h"
#include "report/Wording.h"
#include "report/page/Page.h"
#include "tools/gpuinst/Commands.h"

#include <fmt/format.h>

#include <cstdio>
#include <system_error>
#include <unistd.h>

namespace gpuinst {
namespace {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
}

void requireDistinct(const std::string &input, const std::string &output) {
  if (std::error_code error; std::filesystem::equivalent(input, output, error))
    throw std::runtime_error("the output would overwrite the input " + input);
}

TextOptions layoutFor(const std::string &output) {
  return output.empty() ? TextOptions::forDescriptor(STDOUT_FILENO) : TextOptions();
}

std::string summarise(const TraceOptions &options) {
  Analyser analyser;
  const trace::Summary summary = trace::read(options.trace, analyser);
  TextPage page(layoutFor(options.output));
  page.paragraph(fmt::format("Launches: {}. Requests: {}. Accesses by threads: {}.",
                             summary.launches, summary.requests, summary.threadAccesses),
                 Style::Heading);
  for (const std::string &note : summary.notes)
    page.paragraph(note, Style::Warning);
  describeArrays(analyser.take(), SIZE_MAX, page);
  return page.take();
}

std::string render(const Profile &profile, const ReportOptions &options) {
  if (options.map)
    return renderMapCsv(profile, *options.map, options.columns);
  if (options.format == "csv")
    return renderCsv(profile, options.rowKind, options.columns);
  if (options.format == "html")
    return renderPage(profile);
  if (options.format == "folded")
    return renderFolded(profile, options.weight);
  if (options.format == "perfetto")
    return renderPerfetto(profile);
  const TextOptions layout = layoutFor(options.output);
  return options.full ? renderFullReport(profile, layout) : renderSummary(profile, layout);
}

} // namespace

int printReport(const ReportOptions &options) {
  requireDistinct(options.profile, options.output);
  if (options.format == "html" && options.output.empty() && isatty(STDOUT_FILENO))
    throw std::runtime_error("the page is not for a terminal: name a file, as in -o report.html");
  const std::string text = render(loadProfile(options.profile), options);
  if (options.output.empty())
    print(text);
  else
    writeFile(options.output, text);
  return statusDone;
}

int printTrace(const TraceOptions &options) {
  requireDistinct(options.trace, options.output);
  const auto produce = [&](const Sink &sink) {
    if (options.format == "text")
      return sink(summarise(options));
    const auto write = options.format == "csv" ? exportCsv : exportCudaMav;
    for (const std::string &note : write({options.trace, options.launch}, sink))
      fmt::print(stderr, "gpuinst: {}\n", printable(note));
  };
  if (options.output.empty())
    produce(print);
  else
    writeFile(options.output, produce);
  return statusDone;
}

int printDiff(const DiffOptions &options) {
  const Profile before = loadProfile(options.before), after = loadProfile(options.after);
  const Diff diff =
      compare(before, after, options.failAbovePercent, TextOptions::forDescriptor(STDOUT_FILENO));
  print(diff.text);
  return diff.gateFailed ? statusGateFailed : statusDone;
}

int mergeProfiles(const MergeOptions &options) {
  // Running `merge *.json -o all.json` twice would otherwise count every rank twice.
  for (const std::string &input : options.inputs)
    requireDistinct(input, options.output);
  std::optional<Profile> sum;
  for (const std::string &input : options.inputs)
    merge(sum, loadProfile(input), input);
  saveProfile(*sum, options.output);
  print(renderSummary(*sum, TextOptions::forDescriptor(STDOUT_FILENO)));
  return statusDone;
}

} // namespace gpuinst
