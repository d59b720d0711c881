// Finds the instrumented modules in each context and drains them into the ledger. What fails is
// booked as a loss. The caller serialises all calls.
#pragma once

#include "runtime-host/Channels.h"
#include "runtime-host/LaunchWatch.h"

#include <list>

namespace gpuinst {

/// The kernel at a host address, in the current context, which this creates if a launch would.
/// Returns CUDA's error, and leaves the program's own last error as it was.
int findKernel(const Image &image, const void *address, CUfunction &kernel);

class Collector {
public:
  /// `images` are those now loaded.
  Collector(Ledger &ledger, const std::set<const Image *> &images, const Settings &settings)
      : launches(ledger, settings), ledger(ledger), images(images), settings(settings),
        channels(ledger, settings) {}

  /// Readies the module of a kernel that `caller` is about to launch in the current context.
  /// Returns the image that the module belongs to, if it is instrumented.
  const Image *prepare(const Image &caller, CUfunction kernel, uint64_t key);

  /// Makes room in the channels, while kernels run.
  void pump();
  bool hasChannels() const { return !channels.isEmpty(); }

  /// Reads the known modules as they are, while kernels run.
  void peek();

  /// Waits for the devices and reads all modules. Returns the reasons why work may be unfinished.
  std::set<std::string> drain();

  /// Empties the maps of probes, just after a drain.
  void restartMaps();

  /// Drains and forgets the modules of an image that is being unloaded.
  void release(const Image &image);

  /// Drains and forgets a context that is about to end, or all of them if it is null.
  void release(CUcontext context);

  LaunchWatch launches;

private:
  struct Attached {
    Context context;
    std::list<Instance> instances;
  };
  using Action = std::function<void(Attached &)>;

  Attached &attach(CUcontext handle);
  std::vector<Instance *> instancesOf(Attached &attached, CUfunction kernel, const Image &first);
  void discover(Attached &attached, const Image &image);
  std::optional<std::string> settle(Attached &attached, const std::set<const Image *> &searched);
  void retire(Attached &attached, const std::set<const Image *> &leaving);
  void inKnownContexts(const Action &action);
  void moveDrains(CUcontext ending);
  void emptyChannel(Attached &attached);
  void forgetEndedContexts();
  void drainOrphans(Context &context);
  void inEveryContext(const Action &action);
  void visit(CUcontext handle, const Action &action);
  CUmemoryPool pool(CUdevice device);

  Ledger &ledger;
  const std::set<const Image *> &images;
  const Settings &settings;
  std::map<uint64_t, Attached> contexts;           ///< By contextId.
  std::map<CUdevice, std::list<Instance>> orphans; ///< Of contexts that ended unannounced.
  std::map<CUdevice, CUmemoryPool> pools;
  Channels channels;
};

} // namespace gpuinst
