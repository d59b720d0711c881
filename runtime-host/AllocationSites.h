// What a file built with policy `trace` tells the runtime about the memory that it allocates.
#pragma once

#include <stdint.h>

namespace gpuinst {

enum class MemoryKind : uint32_t { Device, Pool, Managed, Pinned, Registered };

/// Each comes with up to four numbers. Those that follow a CUDA call come with its error too.
enum class MemoryEvent : uint32_t {
  Loaded,          ///< Nothing. A file built with the policy is there.
  Entering,        ///< An AllocationSite. The answer is for Left.
  Left,            ///< The answer to Entering.
  Allocated,       ///< Where the address is; the bytes.
  AllocatedRows,   ///< Where the address is; where the pitch is; a row's bytes; the rows.
  AllocatedVolume, ///< Where a cudaPitchedPtr is; where a cudaExtent is.
  Mapped,          ///< The address; the bytes.
  Freeing,         ///< The address.
  FreeingInStream, ///< The address; the stream; whether the null stream is the thread's own.
};

/// A slot is how a call hands a new address to its caller: an argument's index, or one of these.
inline constexpr int32_t resultSlot = -1, librarySlot = -2, noSlot = -3;

/// The object that gets the address from a slot.
struct Receiver {
  const char *variable, *members; ///< As "grid" and ".cells[2]". Either may be empty.
  const char *elementType;        ///< Empty when unknown.
  uint64_t elementBytes;
  int32_t slot;
  int32_t passedOn; ///< The slot by which the calling function hands it to its own caller.
};

/// A call in the user's code that may allocate.
struct AllocationSite {
  const char *file, *function, *callee;
  const Receiver *receivers;
  uint32_t receiverCount, line;
};

/// A unit's device code has a list of these under this prefix and its id.
inline constexpr char variablesSymbol[] = "__gpuinst_variables_";
struct DeviceVariable {
  uint64_t address, bytes, elementBytes;
  uint64_t columns; ///< Of an array of arrays, and otherwise 0.
  char name[128], elementType[64];
};

} // namespace gpuinst
