// The memory of a device's event rings, of the kind that GPUINST_BUFFER names, and the pinned
// memory that they are copied to.
#pragma once

#include "runtime-host/Context.h"
#include "runtime-host/Settings.h"

namespace gpuinst {

/// Host memory that a context can pin. Unlike what CUDA allocates, it outlasts a device reset. It
/// is never freed, since a copy that ran out of time may still use it.
class PinnedWords {
public:
  explicit PinnedWords(size_t count);
  /// Returns its address on the device.
  CUdeviceptr pin() const;
  void unpin() const;

  std::span<uint64_t> words;
};

/// The methods need a Visit, and throw std::runtime_error.
class EventMemory {
public:
  EventMemory(Context &context, CUmemoryPool pool, const Settings &settings);

  /// Gives up what belongs to the current context, if another is to take over.
  void leave() const;
  /// Makes it usable from a new context. Returns whether it still holds what was written.
  bool enter(Context &context);

  /// Whether the host may read it while a kernel runs.
  bool isConcurrent() const { return allowsConcurrency; }
  /// The words have arrived after the context's finishCopies.
  void startRead(Context &context, size_t firstWord, std::span<uint64_t> to) const;

  CUdeviceptr address = 0;
  unsigned rings, ringBits;

private:
  size_t words() const { return size_t{rings} << ringBits; }

  Settings::Buffer kind;
  std::optional<PinnedWords> mapped;
  bool allowsConcurrency = true;
};

} // namespace gpuinst
