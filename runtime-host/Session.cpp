#include "runtime-host/Session.h"

#include "arrays/Analyser.h"
#include "report/Comparisons.h"
#include "report/ProfileJson.h"
#include "report/Simulated.h"
#include "report/TextReport.h"
#include "runtime-host/LaunchCache.h"
#include "runtime-host/Threads.h"

#include <fmt/format.h>

#include <cerrno>
#include <cxxabi.h>
#include <unistd.h>
#include <utility>

namespace gpuinst {
namespace {

/// A channel holds the launches of some tens of milliseconds, at their fastest.
constexpr Settings::Seconds pumpPause(0.004);

} // namespace

Session &Session::get() {
  static auto *const session = new Session;
  return *session;
}

Session::Session() : process(std::make_unique<Process>(*this)) {
  pthread_atfork([] { get().mutex.lock(); }, [] { get().mutex.unlock(); }, [] { get().forked(); });
}

void Session::guarded(const std::function<void()> &action) {
  std::unique_lock lock(mutex);
  try {
    if (!isOver)
      action();
  } catch (const std::exception &error) {
    lock.unlock();
    abandon(error.what());
  }
}

void Session::abandon(const std::string &cause) {
  const std::lock_guard lock(mutex);
  if (!std::exchange(isOver, true))
    warn("nothing is measured: " + cause);
}

void Session::loaded(const Image &image) {
  // When we see no launch, no handler of ours is newer than CUDA's. But exit() destroys the calling
  // thread's objects before it runs any handler, which is a last chance to add one.
  struct LastChance {
    ~LastChance() {
      get().guarded([] { get().armAll(); });
    }
  };
  if (gettid() == getpid())
    thread_local const LastChance lastChance;

  guarded([&] {
    images.insert(&image);
    abi::__cxa_atexit(onUnload, const_cast<Image *>(&image), image.dsoHandle);
  });
}

/// Handlers run newest first, at exit or when their image is closed, and CUDA adds its own when it
/// starts. So one that is added at a launch runs while CUDA still works.
void Session::arm(const Image &image) {
  images.insert(&image);
  if (armed.insert(&image).second)
    abi::__cxa_atexit(onUnload, const_cast<Image *>(&image), image.dsoHandle);
}

void Session::armAll() {
  for (const Image *image : images)
    arm(*image);
}

void Session::onUnload(void *image) { get().unload(*static_cast<const Image *>(image)); }

/// A static destructor that launches after this brings the image back, with a new handler.
void Session::unload(const Image &image) {
  guarded([&] {
    if (!images.contains(&image))
      return;
    launchCache.clear();
    process->ledger.stacks.resolve();
    if (!isForked || process->hasLaunched)
      process->collector.release(image);
    if (int devices = 0;
        !armed.contains(&image) && driver().cuDeviceGetCount(&devices) == CUDA_ERROR_DEINITIALIZED)
      process->ledger.losses.insert("CUDA shut down before the counts could be read; call "
                                    "gpuinst_flush before the program ends.");
    images.erase(&image);
    armed.erase(&image);
    finishIfDrained();
  });
}

void Session::launching(const Image &caller, CUfunction kernel, uint64_t key, int error) {
  guarded([&] {
    arm(caller);
    if (!std::exchange(process->hasLaunched, true)) {
      armAll();
      if (settings.interval)
        repeat(*settings.interval, [this] { saveSnapshot(); });
    }
    if (error != 0)
      process->launchError = error;
    else if (kernel)
      if (const Image *owner = process->collector.prepare(caller, kernel, key))
        arm(*owner);
    if (process->collector.hasChannels() && !std::exchange(process->isPumping, true))
      repeat(pumpPause, [this] { process->collector.pump(); });
  });
}

void Session::watch(Call call, uint64_t key, CUstream stream) {
  guarded([&] { process->collector.launches.before(call, key, stream); });
}

void Session::endingContext(CUcontext context) {
  guarded([&] {
    launchCache.clear();
    process->collector.release(context);
  });
}

void Session::control(gpuinst_command command) {
  guarded([&] {
    Ledger &ledger = process->ledger;
    if (command == (ledger.isRecording ? GPUINST_START : GPUINST_STOP))
      return;
    const std::set<std::string> gaps = process->collector.drain();
    if (command == GPUINST_FLUSH) {
      save(analysed(profile(gaps)));
      return;
    }
    process->wasControlled = true;
    ledger.losses.merge(ledger.events.wait(settings.stuckAfter()));
    if (command != GPUINST_STOP)
      process->collector.restartMaps();
    if (command == GPUINST_RESET)
      ledger.reset();
    else
      ledger.isRecording = command == GPUINST_START;
    ledger.events.setRecording(ledger.isRecording);
    // Unfinished work falls on both sides of the boundary.
    ledger.losses.insert(gaps.begin(), gaps.end());
  });
}

void Session::tap(trace::TapFunction *function, void *reader) {
  guarded([&] { process->ledger.trace.tap(function, reader); });
}

void Session::withAllocations(const std::function<void(Allocations &)> &action) {
  guarded([&] { action(process->ledger.allocations); });
}

void Session::forked() {
  const bool isRecording = process->ledger.isRecording;
  isForked = true;
  // Its threads are gone, and may have held its locks.
  std::ignore = process.release();
  process = std::make_unique<Process>(*this);
  process->ledger.isRecording = isRecording;
  process->ledger.events.setRecording(isRecording);
  armed.clear();
  launchCache.clear();
  mutex.unlock();
}

/// On a thread of its own, until the session is over.
void Session::repeat(Settings::Seconds pause, const std::function<void()> &action) {
  startThread([this, pause, action] {
    for (bool isRunning = true; std::exchange(isRunning, false);) {
      std::this_thread::sleep_for(pause);
      guarded([&] {
        action();
        isRunning = true;
      });
    }
  });
}

void Session::saveSnapshot() {
  process->collector.peek();
  save(profile({snapshotNote}));
}

Profile Session::profile(std::set<std::string> gaps, bool isFinal) const {
  Ledger &ledger = process->ledger;
  ledger.stacks.resolve();
  gaps.merge(ledger.events.wait(settings.stuckAfter()));
  Profile result = ledger.profile();
  result.program = program_invocation_short_name;
  result.simulated = driver().simulated;
  if (result.simulated)
    eraseTimes(result);
  result.complete &= gaps.empty();
  result.notes.insert(result.notes.end(), gaps.begin(), gaps.end());
  gaps.insert(ledger.losses.begin(), ledger.losses.end());
  ledger.trace.finish(result, gaps, isFinal);
  if (!settings.comparison.empty())
    addComparisons(result, settings.comparison);
  if (!result.kernels.empty() || !result.complete)
    return result;

  std::string reason = "the program launched no instrumented kernel";
  if (process->launchError != 0)
    reason = fmt::format("launching failed with CUDA error {}", process->launchError);
  else if (process->wasControlled)
    reason = "no instrumented kernel ran while recording was on, since the last reset";
  result.notes.push_back("Nothing was measured: " + reason + ".");
  return result;
}

/// From the file, since a listener would hold up the kernels.
Profile Session::analysed(Profile profile) const {
  const std::string path = process->ledger.trace.path();
  if (!settings.analysesTrace || path.empty())
    return profile;
  try {
    Analyser analyser;
    trace::read(path, analyser);
    profile.trace = analyser.take();
    if (profile.simulated)
      eraseTimes(profile);
  } catch (const std::runtime_error &error) {
    profile.complete = false;
    profile.notes.push_back(fmt::format("The trace was not analysed: {}.", error.what()));
  }
  return profile;
}

bool Session::save(const Profile &profile) {
  try {
    saveProfile(profile, settings.profilePath(isForked));
    return true;
  } catch (const std::runtime_error &error) {
    if (!std::exchange(process->failedToSave, true))
      warn(error.what());
    return false;
  }
}

void Session::exiting() {
  guarded([&] {
    isExiting = true;
    finishIfDrained();
  });
}

void Session::finishIfDrained() {
  if (!isExiting || !images.empty())
    return;
  if (!isForked || process->hasLaunched) {
    const Profile result = analysed(profile({}, true));
    const bool isSaved = save(result);
    std::fputs(renderSummary(result, TextOptions::forDescriptor(STDERR_FILENO)).c_str(), stderr);
    if (isSaved)
      warn("profile written to " + settings.profilePath(isForked));
    if (const std::string path = process->ledger.trace.path(); !path.empty())
      warn("trace written to " + path);
  }
  isOver = true;
}

} // namespace gpuinst
