// The functions that instrumented code calls. No exception leaves them, and errno stays as it was.
#include "runtime-host/LaunchCache.h"
#include "runtime-host/Session.h"

#include <driver_types.h>

#include <cerrno>

namespace gpuinst {
namespace {

constinit std::atomic<bool> isConnected = false, hasNoDriver = false, isTracing = false;

template <class Action> void shielded(Action action) {
  const int savedErrno = errno;
  try {
    action();
  } catch (const std::exception &error) {
    hasNoDriver = true;
    Session::get().abandon(error.what());
  }
  errno = savedErrno;
}

/// Empty while this thread has no working context.
std::optional<uint64_t> launchKey(const Image &image, const void *kernel) {
  CUcontext context = currentContext();
  const std::optional<uint64_t> id = contextId(context);
  return id ? std::optional(LaunchCache::key(*id, &image, kernel)) : std::nullopt;
}

/// The driver's launches take a CUfunction or, in its place, a CUkernel.
int asFunction(const void *handle, CUfunction &function) {
  function = static_cast<CUfunction>(const_cast<void *>(handle));
  CUmodule module = nullptr;
  if (driver().cuFuncGetModule(&module, function) == CUDA_SUCCESS)
    return CUDA_SUCCESS;
  return driver().cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(function));
}

/// Returns the launch's key.
std::optional<uint64_t> prepare(const Image &image, const void *kernel,
                                bool isDriverHandle = false) {
  if (const std::optional<uint64_t> key = launchKey(image, kernel);
      key && launchCache.contains(*key))
    return key;
  // This can start CUDA and so load libraries, which must not happen under the session's lock.
  CUfunction function = nullptr;
  int error = 0;
  if (kernel)
    error = isDriverHandle ? asFunction(kernel, function) : findKernel(image, kernel, function);
  const std::optional<uint64_t> key = launchKey(image, kernel);
  Session::get().launching(image, key ? function : nullptr, key.value_or(0), error);
  if (key)
    launchCache.insert(*key);
  return key;
}

CUstream streamOf(Queue form, const void *queue, bool isPerThread) {
  CUstream stream = nullptr;
  if (form == Queue::Stream)
    stream = static_cast<CUstream>(const_cast<void *>(queue));
  else if (queue)
    stream = form == Queue::RuntimeConfig ? static_cast<const cudaLaunchConfig_t *>(queue)->stream
                                          : static_cast<const CUlaunchConfig *>(queue)->hStream;
  return stream ? stream : isPerThread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

void dispatch(const Image &image, Call call, const void *argument, CUstream stream) {
  auto launch = [&](const void *kernel) {
    const std::optional<uint64_t> key = prepare(image, kernel, call == Call::DriverLaunch);
    if (key && LaunchWatch::isNeeded)
      Session::get().watch(call, *key, stream);
  };
  switch (call) {
  case Call::Launch:
  case Call::DriverLaunch:
  case Call::GraphLaunch:
    return launch(argument);
  case Call::Lookup:
    // Unlike a launch, it does not create a context.
    if (launchKey(image, argument))
      prepare(image, argument);
    return;
  case Call::KernelNode:
    if (const auto *node = static_cast<const cudaKernelNodeParams *>(argument))
      launch(node->func);
    return;
  case Call::Node:
    if (const auto *node = static_cast<const cudaGraphNodeParams *>(argument);
        node && node->type == cudaGraphNodeTypeKernel)
      launch(node->kernel.func);
    return;
  case Call::DeviceReset:
    return Session::get().endingContext(currentContext());
  case Call::ContextDestroy:
    return Session::get().endingContext(static_cast<CUcontext>(const_cast<void *>(argument)));
  }
}

void loaded(const Image *image) {
  shielded([&] { Session::get().loaded(*image); });
}

void beforeCall(const Image *image, Call call, const void *argument, Queue form, const void *queue,
                uint32_t isPerThread) {
  if (!hasNoDriver)
    shielded([&] { dispatch(*image, call, argument, streamOf(form, queue, isPerThread)); });
}

uint64_t memoryEvent(MemoryEvent event, MemoryKind kind, uint32_t error,
                     const uint64_t (&numbers)[4]) {
  if (event == MemoryEvent::Entering)
    return enterSite(*reinterpret_cast<const AllocationSite *>(numbers[0]));
  if (event == MemoryEvent::Loaded)
    isTracing = true;
  else if (event == MemoryEvent::Left)
    leaveSite(numbers[0]);
  else if (error == 0 && !hasNoDriver)
    shielded([&] {
      Session::get().withAllocations([&](Allocations &all) { all.follow(event, kind, numbers); });
    });
  return 0;
}

/// Runs after the program's exit handlers and static destructors.
[[gnu::destructor]] void atProcessEnd() {
  if (isConnected)
    Session::get().exiting();
}

} // namespace
} // namespace gpuinst

const gpuinst::EntryPoints *gpuinstConnect(uint32_t abi) {
  using namespace gpuinst;
  static constexpr EntryPoints points = {loaded, beforeCall, memoryEvent};
  if (abi != hostAbi)
    return nullptr;
  isConnected = true;
  return &points;
}

extern "C" [[gnu::visibility("default")]] void gpuinstControl(gpuinst_command command) {
  using namespace gpuinst;
  if (isConnected)
    shielded([&] { Session::get().control(command); });
}

extern "C" [[gnu::visibility("default")]] void
gpuinstNameArray(const void *address, const char *name, size_t elementBytes, size_t dimensions,
                 const size_t *extents) {
  using namespace gpuinst;
  if (isTracing)
    shielded([&] {
      Session::get().withAllocations([&](Allocations &all) {
        all.name(reinterpret_cast<uint64_t>(address), name, elementBytes, {extents, dimensions});
      });
    });
}

bool gpuinstTap(unsigned version, gpuinst::trace::TapFunction *function, void *reader) {
  using namespace gpuinst;
  if (!isConnected || version != trace::formatVersion)
    return false;
  shielded([&] { Session::get().tap(function, reader); });
  return true;
}
