// The commands of gpuinst. Each returns its exit status, and throws on bad usage or input.
#pragma once

#include "tools/toolchain/Process.h"

#include <optional>

namespace gpuinst {

inline constexpr int statusDone = 0, statusGateFailed = 1, statusBadInput = 2;

struct BuildOptions {
  bool simulate = false, plain = false;
  std::string policies, output;
  std::vector<std::string> probes;
  Command compilerArguments; ///< Inputs and flags.
};
int buildProgram(const BuildOptions &options);

struct RunOptions {
  BuildOptions build;
  std::string profile;
  Command programArguments;
  bool compareWithNvcc = false;
};
int runProgram(const RunOptions &options);

struct ReportOptions {
  std::string profile, format = "text", output, rowKind = "line", weight;
  std::vector<std::string> columns;
  std::optional<std::string> map; ///< Of a probe, for CSV.
  bool full = false;
};
int printReport(const ReportOptions &options);

struct TraceOptions {
  std::string trace, format = "text", output;
  std::optional<uint64_t> launch;
};
int printTrace(const TraceOptions &options);

struct WatchOptions {
  std::string profile;
  double interval = 1; ///< Seconds.
  Command program;     ///< Empty when it is started elsewhere.
};
int watchProfile(const WatchOptions &options);

struct DiffOptions {
  std::string before, after;
  std::optional<double> failAbovePercent;
};
int printDiff(const DiffOptions &options);

struct MergeOptions {
  std::vector<std::string> inputs;
  std::string output;
};
int mergeProfiles(const MergeOptions &options);

} // namespace gpuinst
