// The state behind the CUDA API, and the frame in which each of its calls runs.
//
// Work is done when it is issued, which is one of the orders that streams allow. What a kernel
// prints, and its fault, still appear only once the program waits for it.
#pragma once

#include "simulator/jit/Module.h"
#include "simulator/machine/Launch.h"

#pragma GCC visibility push(default)
#include <cuda.h>
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include <deque>
#include <utility>

#define GPUINST_EXPORT extern "C" [[gnu::visibility("default")]]

namespace gpuinst::sim {

inline constexpr unsigned defaultSharedLimit = 48 << 10;

enum class HandleKind : uint8_t { Stream, Event };

struct Handle {
  HandleKind kind;
  int device;
  unsigned flags;
  int priority = 0;
  bool isRecorded = false;
};

/// A device and its primary context, the only one that it has.
struct Device {
  int ordinal = 0;
  uint64_t contextId = 0; ///< Zero until first use, and after a reset.
  unsigned flags = 0;
  uint32_t peers = 0;
  std::map<cudaLimit, size_t> limits;
  std::map<const Image *, std::unique_ptr<LoadedModule>> modules;
  std::string output;
  cudaError_t fault = cudaSuccess;
  bool isFaultSeen = false;

  void activate();
  void reset();
  /// Prints what kernels have printed, and throws the error of one that failed.
  void synchronize();
  LoadedModule &load(const Image &image);
};

/// A kernel or variable, as registered under the address of its host-side stand-in.
struct Symbol {
  const Image *image;
  std::string name;
  bool isKernel;
};

struct Runtime {
  Runtime();
  Memory memory;
  std::vector<Device> devices;
  std::deque<Image> images;
  std::map<const void *, Symbol> symbols;
  std::map<const void *, Handle> handles;
  bool isLaunchPaused = false;

  /// These throw the error that CUDA gives for a wrong argument.
  Device &device(int ordinal);
  const Symbol &symbol(const void *address, bool isKernel) const;
  Handle &handle(const void *address, HandleKind kind);
  /// The stream's device, which for a default stream is the current one.
  Device &deviceOf(cudaStream_t stream);

  void *createHandle(const Handle &handle);
};

/// Never destroyed: the profile is collected while the program exits.
Runtime &runtime();

struct Thread {
  int device = 0;
  bool hasContext = false;
  cudaError_t lastError = cudaSuccess;
};
Thread &thisThread();

/// The thread's device with its context active and current. Throws a fault that has been seen.
Device &currentDevice();

inline void require(bool condition, cudaError_t error = cudaErrorInvalidValue) {
  if (!condition)
    throw error;
}

/// Stores a result through a pointer that the program gave.
template <class T> void give(T *where, std::type_identity_t<T> value) {
  require(where);
  *where = value;
}

/// Runs `body` under the simulator's lock, and returns the cudaError_t that it throws. A Fault that
/// it throws ends the program.
cudaError_t locked(const std::function<void()> &body);
/// The same, and keeps an error for cudaGetLastError.
cudaError_t apiCall(const std::function<void()> &body);

/// Lets in the driver calls of other threads, from within a launch.
void pauseLaunch();
/// Waits for such a launch to end, from within `locked`.
void awaitLaunch();

void printFault(const Fault &fault);
cudaDeviceProp deviceProperties(int ordinal);
int deviceAttribute(cudaDeviceAttr attribute, int ordinal);
void *allocate(size_t bytes, MemoryKind kind, int device);
/// Frees the allocation that begins at `address`, which must be of one of `kinds`.
void release(const void *address, std::initializer_list<MemoryKind> kinds);
void copy(void *to, const void *from, size_t bytes, cudaMemcpyKind direction);

} // namespace gpuinst::sim
