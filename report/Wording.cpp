// Writes numbers, names and places for people.
#include "report/Wording.h"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

namespace gpuinst {
namespace {

constexpr size_t longestName = 48;

void eraseAll(std::string &text, std::string_view part) {
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos;)
    text.erase(at, part.size());
}

/// The index of the bracket that opens the one at `close`, or npos.
size_t opening(std::string_view text, size_t close, char opener) {
  int depth = 0;
  for (size_t at = close + 1; at-- > 0;) {
    depth += (text[at] == text[close]) - (text[at] == opener);
    if (depth == 0)
      return at;
  }
  return std::string_view::npos;
}

/// Replaces the outermost template arguments with "...".
std::string withoutArguments(std::string_view name) {
  std::string result;
  int depth = 0;
  for (const char character : name) {
    if (character == '>' && depth == 1)
      result += "...";
    if (character == '>' && depth > 0)
      --depth;
    if (depth == 0)
      result += character;
    if (character == '<')
      ++depth;
  }
  return depth == 0 ? result : std::string(name);
}

} // namespace

std::string abbreviated(uint64_t count) {
  if (count < 100'000)
    return fmt::to_string(count);
  double value = count / 1e3;
  const char *prefix = "kMGTPE";
  while (value >= 999.5) {
    value /= 1e3;
    ++prefix;
  }
  return fmt::format("{:.3g}{}", value, *prefix);
}

std::string decimal(double value) {
  std::string text = fmt::format("{:.1f}", value);
  if (text.ends_with(".0"))
    text.resize(text.size() - 2);
  return text;
}

std::string atLeast(uint64_t count, bool exact) { return (exact ? "" : ">=") + abbreviated(count); }

std::string byteSize(uint64_t bytes) {
  double value = bytes;
  const char *unit = "B";
  for (const char *larger : {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"})
    if (value >= 1024)
      value /= 1024, unit = larger;
  return fmt::format("{:.{}g} {}", value, value >= 999.5 ? 4 : 3, unit);
}

std::string percent(std::optional<double> share) {
  if (!share)
    return "-";
  if (share > 0 && share < 0.01)
    return "<1%";
  if (share > 0.99 && share < 1)
    return ">99%";
  return fmt::format("{:.0f}%", 100 * *share);
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", abbreviated(count), noun, count == 1 ? "" : "s");
}

std::string growth(double before, double after) {
  if (before == after)
    return "same";
  if (before == 0 || after == 0)
    return before == 0 ? "new" : "gone";
  const double change = 100 * (after - before) / before;
  return fmt::format("{:+.{}f}%", change, std::abs(change) < 10 ? 2 : 0);
}

std::string transition(uint64_t before, uint64_t after, std::string (*shown)(uint64_t)) {
  return before == after ? shown(before) : shown(before) + " -> " + shown(after);
}

std::string duration(double nanoseconds) {
  const char *unit = "ns";
  for (const char *larger : {"us", "ms", "s"})
    if (nanoseconds >= 999.5)
      nanoseconds /= 1000, unit = larger;
  return fmt::format("{:.{}f} {}", nanoseconds,
                     nanoseconds >= 99.95 || *unit == 'n' ? 0
                     : nanoseconds >= 9.995               ? 1
                                                          : 2,
                     unit);
}

std::string shortName(std::string_view name) {
  if (name.starts_with("void "))
    name.remove_prefix(5);
  if (name.ends_with(") const"))
    name.remove_suffix(6);
  if (name.ends_with(')') && !name.ends_with("operator()"))
    name = name.substr(0, opening(name, name.size() - 1, '('));
  std::string result(name);
  eraseAll(result, "(anonymous namespace)::");
  if (result.size() > longestName)
    result = withoutArguments(result);
  // The outermost namespace names the library, and those inside it are mostly its versioning.
  const size_t first = result.find("::"), last = result.rfind("::");
  if (result.size() > longestName && first != last)
    result.replace(first, last - first, "::...");
  return result;
}

std::string_view shownPath(std::string_view file) {
  // Never destroyed, since the runtime reports after the program's static objects are.
  static const std::string &folder = *[] {
    std::error_code error;
    return new std::string(std::filesystem::current_path(error) / "");
  }();
  if (folder != "/" && file.starts_with(folder))
    file.remove_prefix(folder.size());
  return file;
}

std::string location(const Position &position) {
  return fmt::format("{}:{}", shownPath(position.file), position.line);
}

} // namespace gpuinst
