// Runs a compiled kernel over a grid, one block after another.
#pragma once

#include "simulator/machine/Memory.h"
#include "simulator/machine/Site.h"

#include <vector_types.h>

#include <optional>

namespace gpuinst::sim {

inline constexpr unsigned maxThreadsPerBlock = 1024;
inline constexpr unsigned multiprocessors = 8;
/// The shared address of a block's first variable. It is not zero on sm_90 either.
inline constexpr unsigned firstSharedAddress = 1024;

struct Launch {
  std::string kernel; ///< Demangled.
  void (*entry)(void **arguments) = nullptr;
  void **arguments = nullptr;
  dim3 grid, block;
  unsigned sharedBytes = 0; ///< Static and dynamic.
  unsigned dynamicSharedBytes = 0;
  bool isCooperative = false;
  int device = 0;
  uint32_t peers = 0; ///< The other devices whose memory it may access, a bit each.
  Memory *memory = nullptr;
  std::string *output = nullptr; ///< Takes what printf writes.
  void (*pause)() = nullptr;     ///< Lets other threads use the device for a moment.
};

/// Not thread-safe: one launch runs at a time in a process.
std::optional<Fault> runLaunch(const Launch &launch);

} // namespace gpuinst::sim
