// Reads benchmark output, recorded counters and Nsight Compute's CSV.
#include "bench/Results.h"

#include "report/Files.h"
#include "report/Wording.h"

#include <boost/tokenizer.hpp>
#include <fmt/format.h>

#include <sstream>

namespace gpuinst::bench {
namespace {

constexpr size_t sizeLimitMiB = 256;

using Cells = std::vector<std::string>;

std::vector<Cells> readRows(const std::string &path, char separator) {
  std::istringstream text(normalisedText(readFile(path, sizeLimitMiB)));
  std::vector<Cells> rows;
  for (std::string line; std::getline(text, line);) {
    if (line.empty() || line.starts_with("==")) // ncu's own messages
      continue;
    const boost::tokenizer<boost::escaped_list_separator<char>> cells(
        line, boost::escaped_list_separator<char>('\0', separator));
    rows.emplace_back(cells.begin(), cells.end());
  }
  return rows;
}

double number(std::string text, const std::string &path) {
  std::erase(text, ',');
  char *end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0')
    throw std::runtime_error(fmt::format("{}: '{}' is not a number", path, text));
  return value;
}

/// Calls `visit` for each row below the header, with a function that gives a column's cell.
void forEachRecord(const std::string &path, char separator, auto visit) {
  const std::vector<Cells> rows = readRows(path, separator);
  for (size_t row = 1; row < rows.size(); ++row)
    visit([&](std::string_view name) {
      const size_t column = std::ranges::find(rows[0], name) - rows[0].begin();
      if (column >= std::min(rows[0].size(), rows[row].size()))
        throw std::runtime_error(fmt::format("{}: row {} has no '{}'", path, row, name));
      return rows[row][column];
    });
}

} // namespace

std::string bareName(std::string_view kernel) {
  std::string name = shortName(kernel);
  name.resize(std::min(name.find('<'), name.size()));
  return name.substr(name.rfind(':') + 1);
}

std::vector<Timing> readTimings(const std::string &path) {
  std::vector<Timing> timings;
  for (const Cells &cells : readRows(path, ' ')) {
    if (cells.size() != 3)
      throw std::runtime_error(
          fmt::format("{}: '{}' is not 'kernel ms checksum'", path, fmt::join(cells, " ")));
    timings.push_back({cells[0], number(cells[1], path), cells[2]});
  }
  return timings;
}

CountsByKernel readRecordedCounts(const std::string &tsvPath) {
  CountsByKernel result;
  forEachRecord(tsvPath, '\t', [&](auto cell) {
    Counts &counts = result[cell("kernel")];
    counts.globalTolerance = number(cell("global_tolerance_percent"), tsvPath) / 100;
    for (const Counter &counter : counters)
      counts.values[counter.metric] = number(cell(info(counter.metric).name), tsvPath);
  });
  return result;
}

CountsByKernel readNcuCounts(const std::string &csvPath) {
  CountsByKernel result;
  forEachRecord(csvPath, ',', [&](auto cell) {
    for (const Counter &counter : counters)
      if (cell("Metric Name") == counter.ncuName)
        result[bareName(cell("Kernel Name"))].values[counter.metric] =
            number(cell("Metric Value"), csvPath);
  });
  return result;
}

} // namespace gpuinst::bench
