// Follows each launch for the policies that need it: `timeline` notes when the CPU made it.
// In stream order, `calls` tells the kernel which CPU stack's counters to use, and `trace` whether
// it is traced and which allocations came before it.
#pragma once

#include "runtime-host/Instance.h"

#include <atomic>

namespace gpuinst {

/// The caller serialises all calls.
class LaunchWatch {
public:
  /// Set once any kernel is watched.
  static inline constinit std::atomic<bool> isNeeded = false;

  LaunchWatch(Ledger &ledger, const Settings &settings) : ledger(ledger), settings(settings) {}

  /// Watches the launches that `key` names, if the instance defines the kernel under such a policy.
  void add(uint64_t key, CUfunction kernel, const std::string &name, const Instance &instance);
  /// Forgets the kernels, before some are unloaded.
  void clear();

  /// The call launches a kernel or a graph, or puts a kernel into a graph.
  void before(Call call, uint64_t key, CUstream stream);

private:
  /// A word of a kernel's LaunchTable.
  struct Word {
    CUdeviceptr address = 0; ///< 0 when it is not needed.
    /// The last value that it was given, and in which thread's stream.
    std::optional<uint32_t> value;
    std::pair<CUstream, pid_t> stream;
    bool mayOverlap = false; ///< It has had different values in different streams.
  };
  struct Watched {
    Ledger::Account *account;
    uint32_t kernelId;
    std::string name;
    Word row, trace;
    bool isInGraph = false;
  };

  void tell(const Watched &kernel, Word &word, uint32_t value, CUstream stream, const char *what);
  void tellTrace(Watched &kernel, CUstream stream);
  void noteCall(uint32_t kernelId, const std::string &name);
  void selectRow(Watched &kernel, Stacks::Id stack, CUstream stream);

  Ledger &ledger;
  const Settings &settings;
  std::map<uint32_t, uint64_t> tracedLaunches;                               ///< By kernel id.
  std::map<std::pair<std::optional<uint64_t>, CUfunction>, Watched> kernels; ///< By contextId too.
  std::map<uint64_t, Watched *> byKey;
};

} // namespace gpuinst
