// What the environment asks of the runtime.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <regex.h>
#include <string>

namespace gpuinst {

struct Settings {
  using Seconds = std::chrono::duration<double>;

  enum class Buffer { Device, Mapped, Managed };
  struct Range {
    uint64_t first = 0, last = UINT64_MAX;
    bool contains(uint64_t number) const { return first <= number && number <= last; }
    bool operator==(const Range &) const = default;
  };

  /// Reads the environment. A bad value gets a line on stderr and its default.
  Settings();

  /// Where this process writes its profile. A forked child never gets its parent's path.
  std::string profilePath(bool isForked) const;
  /// Beside the profile. Empty when that goes to no file.
  std::string tracePath(bool isForked) const;
  bool filtersTrace() const {
    return tracedKernels || tracedLaunches != Range() || tracedBlocks != Range();
  }
  bool tracesKernel(const std::string &demangledName) const;
  /// How long one of the runtime's own steps may take before it counts as stuck.
  Seconds stuckAfter() const { return std::max(timeout, Seconds(2)); }

  std::string output;              ///< GPUINST_OUTPUT
  std::string comparison;          ///< GPUINST_COMPARISON
  std::optional<Seconds> interval; ///< GPUINST_INTERVAL
  Seconds timeout;                 ///< GPUINST_TIMEOUT
  std::filesystem::path directory; ///< Where the program started.

  Buffer buffer;                        ///< GPUINST_BUFFER
  std::optional<uint64_t> bufferBytes;  ///< GPUINST_BUFFER_SIZE
  uint64_t traceLimit;                  ///< GPUINST_TRACE_LIMIT
  std::optional<regex_t> tracedKernels; ///< GPUINST_TRACE_KERNELS
  Range tracedLaunches, tracedBlocks;   ///< GPUINST_TRACE_LAUNCHES and GPUINST_TRACE_BLOCKS
  bool analysesTrace;                   ///< GPUINST_ANALYSES
};

/// Prints one line on stderr.
void warn(const std::string &message);

} // namespace gpuinst
