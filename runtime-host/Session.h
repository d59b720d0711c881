// The life of one process's measurements: images come and go, the program starts and stops the
// recording, snapshots are saved, and the profile is written once at the end.
#pragma once

#include "runtime-host/Collector.h"
#include "runtime-host/Settings.h"

#include <gpuinst/gpuinst.h>

#include <memory>
#include <mutex>

namespace gpuinst {

/// Safe to call from any thread.
class Session {
public:
  /// Never destroyed: static destructors and exit handlers still launch kernels.
  static Session &get();

  /// Notes an image, and arranges to drain it before its newest unit is unregistered.
  void loaded(const Image &image);

  /// `caller` is about to launch work, of `kernel` if that is known. `error` is why it is not.
  /// `key` names this and later launches like it, which need not be announced.
  void launching(const Image &caller, CUfunction kernel, uint64_t key, int error);

  /// Every launch is announced here, once a policy needs that.
  void watch(Call call, uint64_t key, CUstream stream);

  /// A context is about to end, or any of them if it is null.
  void endingContext(CUcontext context);

  void control(gpuinst_command command);
  void tap(trace::TapFunction *function, void *reader);

  void withAllocations(const std::function<void(Allocations &)> &action);

  /// The process is exiting: writes the profile once the last image has been drained.
  void exiting();

  /// Ends all measuring, with one line on stderr.
  void abandon(const std::string &cause);

private:
  /// What a forked child does not inherit.
  struct Process {
    explicit Process(const Session &session)
        : ledger(session.settings, session.isForked),
          collector(ledger, session.images, session.settings) {}
    Ledger ledger;
    Collector collector;
    bool hasLaunched = false, isPumping = false, wasControlled = false, failedToSave = false;
    int launchError = 0;
  };

  Session();
  static void onUnload(void *image);
  void arm(const Image &image);
  void armAll();
  void unload(const Image &image);
  void forked();
  void repeat(Settings::Seconds pause, const std::function<void()> &action);
  void saveSnapshot();
  Profile profile(std::set<std::string> gaps, bool isFinal = false) const;
  Profile analysed(Profile profile) const;
  bool save(const Profile &profile);
  void finishIfDrained();
  void guarded(const std::function<void()> &action);

  std::mutex mutex;
  const Settings settings;
  std::set<const Image *> images;
  std::set<const Image *> armed; ///< Have an exit handler that runs before CUDA's own.
  bool isForked = false, isExiting = false, isOver = false;
  std::unique_ptr<Process> process;
};

} // namespace gpuinst
