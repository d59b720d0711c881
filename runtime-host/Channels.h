// Each device's channel: its ring of launch messages, and its event rings with their drain. They
// are in pool memory, which outlives the contexts.
#pragma once

#include "runtime-host/Channel.h"
#include "runtime-host/Drain.h"
#include "runtime-host/Instance.h"

namespace gpuinst {

/// The methods that take a context need a Visit, and throw std::runtime_error. The caller
/// serialises all calls.
class Channels {
public:
  Channels(Ledger &ledger, const Settings &settings) : ledger(ledger), settings(settings) {}

  bool isEmpty() const { return devices.empty(); }

  /// Gives the module its device's channel, if it sends anything.
  void connect(Context &context, CUmemoryPool pool, Instance &instance);

  /// Makes room for launch messages, while kernels run.
  void pump(Context &context);

  /// Reads all that the device's kernels have sent. `settle` waits for them, and returns whether
  /// they ended.
  void empty(Context &context, const std::function<bool()> &settle);

  /// Stops the drains that work through a context that is about to end, or all if it is null.
  void pause(CUcontext context);
  /// Restarts the device's drain, if it has one.
  void resume(Context &context);

private:
  struct Device {
    Device(Context &context, CUmemoryPool pool) : messages(context, pool) {}
    Channel messages;
    std::optional<Drain> drain;
    bool isDraining = false;
  };

  /// The messages before position `finished` are read whether they are whole or not.
  void readMessages(Context &context, Channel &messages, uint64_t finished);

  Ledger &ledger;
  const Settings &settings;
  std::map<CUdevice, Device> devices;
};

} // namespace gpuinst
