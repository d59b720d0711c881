// The memory in which the kernels of one loaded module keep their maps with a capacity.
#pragma once

#include "runtime-host/Context.h"
#include "runtime-host/Ledger.h"

namespace gpuinst {

/// The methods need a Visit, and throw std::runtime_error.
class MapMemory {
public:
  /// `storage` is where the module's Storage is.
  MapMemory(Ledger::Account &account, CUdeviceptr storage) : account(&account), storage(storage) {}

  /// Gives the kernel of this mangled name its memory, if it needs some and the limit allows.
  void provide(Context &context, CUmemoryPool pool, std::string_view kernel);
  /// Replaces what the account has from each memory.
  void read(Context &context);
  /// Empties the maps, and leaves the account what it has.
  void restart(Context &context);
  /// Kernels that start later find no memory.
  void withdraw(Context &context) const;
  void free(Context &context);

private:
  struct Memory {
    CUdeviceptr address;
    uint64_t reading;
  };
  size_t bytes() const { return account->manifest.mapWords * sizeof(uint64_t); }
  CUdeviceptr pointerOf(uint32_t function) const {
    return storage + sizeof(Storage) + function * sizeof(uint64_t);
  }

  Ledger::Account *account;
  CUdeviceptr storage;
  std::map<uint32_t, Memory> memories; ///< By function.
};

} // namespace gpuinst
