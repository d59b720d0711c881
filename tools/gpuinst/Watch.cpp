// `gpuinst watch`.
#include "report/ProfileJson.h"
#include "report/TextReport.h"
#include "tools/gpuinst/Commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <thread>
#include <unistd.h>
#include <utility>

namespace fs = std::filesystem;

namespace gpuinst {
namespace {

constexpr std::chrono::milliseconds pause(50);

/// Shows a profile each time that its file is replaced.
class Viewer {
public:
  explicit Viewer(std::string path) : path(std::move(path)) {}

  /// Returns whether the file holds a program's last profile, which this does not show.
  bool refresh() {
    std::error_code missing;
    const fs::file_time_type written = fs::last_write_time(path, missing);
    if (missing || std::exchange(shown, written) == written)
      return false;
    profile = loadProfile(path);
    if (std::ranges::count(profile.notes, snapshotNote) == 0)
      return true;
    show();
    return false;
  }

  void show() const {
    constexpr const char *clearScreen = "\x1b[H\x1b[2J";
    fmt::print("{}{}\n", isatty(STDOUT_FILENO) ? clearScreen : "",
               renderSummary(profile, TextOptions::forDescriptor(STDOUT_FILENO)));
    std::fflush(stdout);
  }

private:
  std::string path;
  std::optional<fs::file_time_type> shown;
  Profile profile;
};

} // namespace

int watchProfile(const WatchOptions &options) {
  Viewer viewer(options.profile);
  if (options.program.empty()) {
    if (!fs::exists(options.profile))
      fmt::print(stderr, "gpuinst: waiting for a program with GPUINST_INTERVAL to write {}\n",
                 options.profile);
    while (!viewer.refresh())
      std::this_thread::sleep_for(pause);
    viewer.show();
    return statusDone;
  }

  // The program prints its own last summary.
  std::string output;
  for (const char character : options.profile)
    output.append(character == '%' ? 2 : 1, character);
  auto status = std::async(std::launch::async, runCommand, options.program,
                           Environment{{"GPUINST_OUTPUT", output},
                                       {"GPUINST_INTERVAL", fmt::to_string(options.interval)}});
  std::error_code missing;
  const fs::file_time_type old = fs::last_write_time(options.profile, missing);
  while (status.wait_for(pause) != std::future_status::ready)
    if (fs::last_write_time(options.profile, missing) != old)
      viewer.refresh();
  return status.get();
}

} // namespace gpuinst
