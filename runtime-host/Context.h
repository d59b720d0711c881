// Our own way into a CUDA context: a stream and a staging buffer that the program's work does not
// wait for. Every wait here has a time limit, and every failure is a std::runtime_error.
#pragma once

#include "runtime-host/Driver.h"
#include "runtime-host/Footprint.h"

#include <chrono>
#include <functional>
#include <span>
#include <string>

namespace gpuinst {

/// Makes a context current and lets this thread call CUDA during a stream capture, for a scope.
class Visit {
public:
  explicit Visit(CUcontext context);
  ~Visit();
  Visit(const Visit &) = delete;
  Visit &operator=(const Visit &) = delete;

private:
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// Null when this thread has none.
CUcontext currentContext();

/// Unique for the life of the process, unlike the handle. Empty once the context has ended.
std::optional<uint64_t> contextId(CUcontext context);

/// All but the accessors need a Visit. What it creates is freed with the context.
class Context {
public:
  Context(CUcontext handle, uint64_t id, std::chrono::duration<double> patience);

  CUcontext handle() const { return context; }
  CUdevice device() const { return ordinal; }
  bool isAlive() const { return contextId(context) == id; }
  int attribute(CUdevice_attribute which) const;
  std::string deviceName() const;
  unsigned multiprocessors() const;
  unsigned warpsPerMultiprocessor() const;
  Footprint footprint(CUfunction kernel) const;

  /// Waits for all that the program has queued so far.
  void waitUntilIdle();
  /// Whether all of that ends at once.
  bool isIdle();

  /// Hands the bytes to `consume` in order, in pieces of whole words.
  void read(CUdeviceptr from, size_t bytes,
            const std::function<void(std::span<const char>)> &consume);
  void write(CUdeviceptr to, uint64_t word);
  void zero(CUdeviceptr to, size_t bytes);
  /// Far quicker for much memory, but it waits for a free SM.
  void fillWithZeros(CUdeviceptr to, size_t bytes);

  /// These take pinned memory of the caller's, and only queue their copies.
  void startRead(CUdeviceptr from, std::span<uint64_t> to);
  void startWrite(CUdeviceptr to, std::span<const uint64_t> from);
  void finishCopies();

  CUdeviceptr allocate(CUmemoryPool pool, size_t bytes);
  void free(CUdeviceptr memory);
  /// Gives back the pinned memory until the next copy. That waits for the device, which must be
  /// idle.
  void freeStaging();

private:
  char *staging();

  CUcontext context;
  uint64_t id;
  std::chrono::duration<double> patience;
  CUdevice ordinal = 0;
  CUstream stream = nullptr;
  CUevent queuedWork = nullptr;
  bool gaveUpWaiting = false;
  /// Pinned, because a copy with pageable memory blocks for as long as it likes.
  void *pinned = nullptr;
};

} // namespace gpuinst
