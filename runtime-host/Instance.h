// One unit's device code, loaded in one context, and the blocks where its hooks count.
#pragma once

#include "runtime-host/Context.h"
#include "runtime-host/Interface.h"
#include "runtime-host/MapMemory.h"

namespace gpuinst {

/// Where a unit's globals are on the device.
struct Globals {
  CUdeviceptr manifest = 0, storage = 0, builtInBlock = 0;
  size_t manifestBytes = 0;
  std::string unitId;

  /// Empty when the module does not hold the unit.
  static std::optional<Globals> find(CUmodule module, const Unit &unit);
};

/// The methods that take a context need a Visit, and throw std::runtime_error.
class Instance {
public:
  Instance(Context &context, Ledger &ledger, CUmodule module, const Globals &globals,
           const Image &image);

  const Image &image() const { return *owner; }
  const std::string &unitId() const { return globals.unitId; }
  bool isAt(const Globals &other) const { return globals.manifest == other.manifest; }
  const Manifest &manifest() const { return account->manifest; }
  Ledger::Account &totals() const { return *account; }
  /// Where a word of the sharded block is.
  CUdeviceptr address(size_t word) const { return sharded.address + word * sizeof(uint64_t); }
  bool isSharded() const { return sharded.address != 0; }

  /// Moves the hooks from the built-in block to a sharded one. That is faster, and since it comes
  /// from a memory pool it outlives the context.
  void shard(Context &context, CUmemoryPool pool);

  /// Before the first launch of the kernel with this mangled name.
  void provideMaps(Context &context, CUmemoryPool pool, std::string_view kernel) {
    maps->provide(context, pool, kernel);
  }
  /// Empties the maps of probes after a drain, since extremes and last values cannot be subtracted.
  void restartMaps(Context &context);

  /// Lets the hooks send messages and events.
  void connect(Context &context, CUdeviceptr channel, uint32_t firstEvent);
  bool isConnected() const { return hasChannel; }

  /// Books what the blocks have counted since they were last read.
  void drain(Context &context);

  /// Asks the driver about each kernel that has run. That can load code, so the device must be
  /// idle.
  void describeKernels(Context &context);

  /// Points the hooks at the built-in block again. Kernels already running may use either.
  void unshard(Context &context);

  /// Leaves the module as it was loaded, so that a later Instance counts nothing twice.
  void clearBuiltInBlock(Context &context);

  /// The module has gone with its context. The sharded block can be drained through another.
  void orphan() { builtIn.address = 0; }

  void freeShardedBlock(Context &context);

private:
  struct Block {
    CUdeviceptr address = 0;
    size_t shards = 1;
    Counts lastRead;
  };

  size_t bytes(size_t shards) const {
    return account->manifest.blockWords(shards) * sizeof(uint64_t);
  }
  void drain(Context &context, Block &block);

  Ledger *ledger;
  Ledger::Account *account;
  const Image *owner;
  CUmodule module;
  Globals globals;
  Block builtIn, sharded;
  std::optional<MapMemory> maps;
  bool hasChannel = false;
};

} // namespace gpuinst
