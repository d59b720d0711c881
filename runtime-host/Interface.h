// What an instrumented object file and libgpuinst-rt.so know of each other.
#pragma once

#include "runtime-host/AllocationSites.h"

#include <gpuinst/Records.h>

struct CUfunc_st;

namespace gpuinst {

/// Raise the second term whenever this file or AllocationSites.h changes.
inline constexpr uint32_t hostAbi = abiVersion + 3;

/// The CUDA calls that the runtime hears of before they are made, by the argument it is given.
enum class Call : uint32_t {
  Launch,         ///< A kernel's host address.
  DriverLaunch,   ///< A CUfunction or CUkernel.
  KernelNode,     ///< A cudaKernelNodeParams.
  Node,           ///< A cudaGraphNodeParams.
  Lookup,         ///< A kernel's host address, which the program turns into another handle.
  GraphLaunch,    ///< Nothing.
  DeviceReset,    ///< Nothing.
  ContextDestroy, ///< A CUcontext, or nothing when it is not known which.
};

/// How a call names the stream that it launches in.
enum class Queue : uint32_t {
  None,
  Stream,        ///< A CUstream.
  RuntimeConfig, ///< A cudaLaunchConfig_t.
  DriverConfig,  ///< A CUlaunchConfig.
};

/// An instrumented translation unit.
struct Unit {
  const char *id;             ///< Ends the names of its device globals.
  const void *const *kernels; ///< Their host addresses, then null.
  const Unit *next;
};

/// An executable or shared library. Each may hold its own copy of the CUDA runtime, whose symbols
/// are hidden, so it lends us the functions we need. They are null where it links none.
struct Image {
  void *dsoHandle;
  int (*cudaGetFuncBySymbol)(CUfunc_st **, const void *);
  int (*cudaPeekAtLastError)();
  int (*cudaGetLastError)();
  const Unit *units;
};

struct EntryPoints {
  /// Called right after each unit has registered its kernels with CUDA.
  void (*loaded)(const Image *);
  /// With `isPerThread`, the null stream is the calling thread's own.
  void (*beforeCall)(const Image *, Call, const void *argument, Queue, const void *queue,
                     uint32_t isPerThread);
  uint64_t (*memoryEvent)(MemoryEvent, MemoryKind, uint32_t error, const uint64_t (&numbers)[4]);
};

} // namespace gpuinst

/// Returns null unless `abi` is the runtime's own hostAbi.
extern "C" [[gnu::visibility("default")]] const gpuinst::EntryPoints *gpuinstConnect(uint32_t abi);
