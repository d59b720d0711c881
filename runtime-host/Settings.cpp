#include "runtime-host/Settings.h"

#include <fmt/format.h>

#include <cerrno>
#include <charconv>
#include <climits>
#include <unistd.h>

namespace gpuinst {
namespace {

std::string_view variable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

/// Nothing when the variable is empty, or `parse` gives nothing for it.
template <class Parse> auto setting(const char *name, const char *expected, Parse parse) {
  const std::string_view text = variable(name);
  const auto value = text.empty() ? std::nullopt : parse(text);
  if (!text.empty() && !value)
    warn(fmt::format("ignoring {}={}: expected {}", name, text, expected));
  return value;
}

template <class Number> std::optional<Number> parse(std::string_view text) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<Settings::Seconds> seconds(const char *name) {
  return setting(name, "seconds, from 0.001 to 1000000", [](std::string_view text) {
    const double value = parse<double>(text).value_or(0);
    return value >= 0.001 && value <= 1e6 ? std::optional(Settings::Seconds(value)) : std::nullopt;
  });
}

std::optional<uint64_t> bytes(const char *name) {
  return setting(name, "a size, such as 65536, 512M or 2G", [](std::string_view text) {
    const size_t unit = std::string_view("KMGT").find(text.back()) + 1;
    const uint64_t count = parse<uint64_t>(text.substr(0, text.size() - (unit != 0))).value_or(0);
    return count != 0 && count <= UINT64_MAX >> 10 * unit ? std::optional(count << 10 * unit)
                                                          : std::nullopt;
  });
}

Settings::Range range(const char *name) {
  auto read = [](std::string_view text) -> std::optional<Settings::Range> {
    const size_t dash = text.find('-');
    const std::optional<uint64_t> first = parse<uint64_t>(text.substr(0, dash)),
                                  last = dash == text.size() - 1
                                             ? UINT64_MAX
                                             : parse<uint64_t>(text.substr(dash + 1));
    return first && first <= last ? std::optional(Settings::Range{*first, *last}) : std::nullopt;
  };
  return setting(name, "a range from 0, such as 3, 3-7 or 3-", read).value_or(Settings::Range());
}

std::optional<Settings::Buffer> bufferKind(std::string_view text) {
  using enum Settings::Buffer;
  for (const auto &[name, kind] :
       {std::pair("device", Device), {"mapped", Mapped}, {"managed", Managed}})
    if (text == name)
      return kind;
  return std::nullopt;
}

std::optional<regex_t> pattern(std::string_view text) {
  regex_t compiled;
  const int error = regcomp(&compiled, std::string(text).c_str(), REG_EXTENDED | REG_NOSUB);
  return error == 0 ? std::optional(compiled) : std::nullopt;
}

std::string hostName() {
  char name[HOST_NAME_MAX + 1] = {};
  gethostname(name, HOST_NAME_MAX);
  return name;
}

struct Rank {
  unsigned index = 0;
  bool hasPeers = false;
};

Rank rank() {
  // The inner launchers come first, since torchrun and mpirun are themselves started by Slurm.
  // PMIx has no variable for the size, so there rank 0 cannot tell that it has peers.
  constexpr std::pair<const char *, const char *> launchers[] = {
      {"RANK", "WORLD_SIZE"},
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
  for (const auto &[indexName, sizeName] : launchers)
    if (const std::optional<unsigned> index = parse<unsigned>(variable(indexName)))
      return {*index, *index != 0 || parse<unsigned>(variable(sizeName)) > 1};
  return {};
}

} // namespace

Settings::Settings()
    : output(variable("GPUINST_OUTPUT")), comparison(variable("GPUINST_COMPARISON")),
      interval(seconds("GPUINST_INTERVAL")),
      timeout(seconds("GPUINST_TIMEOUT").value_or(Seconds(10))),
      buffer(setting("GPUINST_BUFFER", "device, mapped or managed", bufferKind)
                 .value_or(Buffer::Device)),
      bufferBytes(bytes("GPUINST_BUFFER_SIZE")),
      traceLimit(bytes("GPUINST_TRACE_LIMIT").value_or(uint64_t{16} << 30)),
      tracedKernels(setting("GPUINST_TRACE_KERNELS", "an extended regular expression", pattern)),
      tracedLaunches(range("GPUINST_TRACE_LAUNCHES")), tracedBlocks(range("GPUINST_TRACE_BLOCKS")),
      analysesTrace(setting("GPUINST_ANALYSES", "0 or 1", parse<unsigned>) != 0U) {
  std::error_code removed;
  directory = std::filesystem::current_path(removed);
}

std::string Settings::profilePath(bool isForked) const {
  const std::string pid = std::to_string(getpid());
  const auto [rankIndex, hasPeers] = rank();

  std::string expanded;
  if (output.empty())
    expanded = fmt::format("gpuinst-{}-{}.json", program_invocation_short_name, pid);
  bool hasPid = output.empty(), hasRank = false;
  for (size_t i = 0; i < output.size(); ++i) {
    const std::string_view code = std::string_view(output).substr(i, 2);
    if (code == "%p")
      expanded += pid;
    else if (code == "%h")
      expanded += hostName();
    else if (code == "%r")
      expanded += std::to_string(rankIndex);
    else if (code == "%%")
      expanded += '%';
    else {
      expanded += output[i];
      continue;
    }
    hasPid |= code == "%p";
    hasRank |= code == "%r";
    ++i;
  }
  std::filesystem::path path = directory / expanded;
  const auto append = [&](const std::string &suffix) {
    // There is no file to lose in /dev/null or a pipe.
    if (std::error_code error; !std::filesystem::is_other(path, error))
      path.replace_filename(path.stem().string() + suffix + path.extension().string());
  };
  // A process id will not do: those of different hosts or containers can be equal.
  if (hasPeers && !hasRank)
    append(fmt::format("-rank{}", rankIndex));
  if (isForked && !hasPid)
    append("-" + pid);
  return path;
}

std::string Settings::tracePath(bool isForked) const {
  std::filesystem::path path = profilePath(isForked);
  if (std::error_code error; std::filesystem::is_other(path, error) || path.parent_path() == "/dev")
    return "";
  return path.extension() == ".json" ? path.replace_extension(".trace") : path += ".trace";
}

bool Settings::tracesKernel(const std::string &demangledName) const {
  return !tracedKernels || regexec(&*tracedKernels, demangledName.c_str(), 0, nullptr, 0) == 0;
}

void warn(const std::string &message) { std::fprintf(stderr, "gpuinst: %s\n", message.c_str()); }

} // namespace gpuinst
