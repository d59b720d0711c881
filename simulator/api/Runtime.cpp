#include "simulator/api/Runtime.h"

#include <fmt/format.h>

#include <charconv>
#include <cstring>
#include <mutex>
#include <thread>

namespace gpuinst::sim {
namespace {

constexpr int statusRefused = 2;
constexpr unsigned maxDevices = 16;

std::mutex mutex;

unsigned deviceCount() {
  const char *text = std::getenv("GPUINST_SIM_DEVICES");
  if (!text || !*text)
    return 1;
  unsigned count = 0;
  auto [end, error] = std::from_chars(text, text + std::strlen(text), count);
  if (*end || count < 1 || count > maxDevices)
    throw Fault{
        refused, "",
        fmt::format("GPUINST_SIM_DEVICES is '{}', not a number from 1 to {}", text, maxDevices)};
  return count;
}

void sleepUnlocked() {
  mutex.unlock();
  std::this_thread::sleep_for(std::chrono::microseconds(50));
  mutex.lock();
}

void flushOutput(Device &device) {
  std::fwrite(device.output.data(), 1, device.output.size(), stdout);
  device.output.clear();
}

} // namespace

void Device::activate() {
  static uint64_t contexts = 0;
  if (!contextId)
    contextId = ++contexts;
}

void Device::reset() {
  flushOutput(*this);
  runtime().memory.releaseIf([&](const Allocation &allocation) {
    return allocation.device == ordinal && allocation.kind != MemoryKind::Pool;
  });
  std::erase_if(runtime().handles, [&](auto &entry) { return entry.second.device == ordinal; });
  *this = Device{ordinal};
}

void Device::synchronize() {
  flushOutput(*this);
  isFaultSeen = fault != cudaSuccess;
  require(!isFaultSeen, fault);
}

LoadedModule &Device::load(const Image &image) {
  std::unique_ptr<LoadedModule> &module = modules[&image];
  require(module || image.begin, cudaErrorInvalidResourceHandle);
  if (!module)
    module = std::make_unique<LoadedModule>(image, runtime().memory, ordinal);
  return *module;
}

Runtime::Runtime() : devices(deviceCount()) {
  for (Device &each : devices)
    each.ordinal = &each - devices.data();
}

Device &Runtime::device(int ordinal) {
  require(size_t(ordinal) < devices.size(), cudaErrorInvalidDevice);
  return devices[ordinal];
}

const Symbol &Runtime::symbol(const void *address, bool isKernel) const {
  auto found = symbols.find(address);
  require(found != symbols.end() && found->second.isKernel == isKernel,
          isKernel ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidSymbol);
  return found->second;
}

Handle &Runtime::handle(const void *address, HandleKind kind) {
  auto found = handles.find(address);
  require(found != handles.end() && found->second.kind == kind, cudaErrorInvalidResourceHandle);
  return found->second;
}

Device &Runtime::deviceOf(cudaStream_t stream) {
  Device &current = currentDevice();
  bool isDefault = !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
  return isDefault ? current : devices[handle(stream, HandleKind::Stream).device];
}

void *Runtime::createHandle(const Handle &handle) {
  static uintptr_t lastHandle = 0x1000;
  void *address = reinterpret_cast<void *>(lastHandle += 16);
  handles.emplace(address, handle);
  return address;
}

Runtime &runtime() {
  static Runtime &instance = *new Runtime;
  return instance;
}

Thread &thisThread() {
  thread_local Thread thread;
  return thread;
}

Device &currentDevice() {
  Device &device = runtime().devices[thisThread().device];
  device.activate();
  thisThread().hasContext = true;
  require(!device.isFaultSeen, device.fault);
  return device;
}

void printFault(const Fault &fault) {
  fmt::print(stderr, "gpuinst: {}{}error: {}\n", fault.location, fault.location.empty() ? "" : ": ",
             fault.message);
}

cudaError_t locked(const std::function<void()> &body) {
  try {
    std::lock_guard lock(mutex);
    body();
    return cudaSuccess;
  } catch (cudaError_t error) {
    return error;
  } catch (const Fault &fault) {
    std::fflush(stdout);
    printFault(fault);
    // The program's own exit handlers may be refused too.
    static bool isExiting = false;
    if (std::exchange(isExiting, true))
      std::_Exit(statusRefused);
    std::exit(statusRefused);
  }
}

void pauseLaunch() {
  runtime().isLaunchPaused = true;
  sleepUnlocked();
  runtime().isLaunchPaused = false;
}

void awaitLaunch() {
  while (runtime().isLaunchPaused)
    sleepUnlocked();
}

cudaError_t apiCall(const std::function<void()> &body) {
  cudaError_t error = locked([&] {
    awaitLaunch();
    body();
  });
  if (error != cudaSuccess)
    thisThread().lastError = error;
  return error;
}

} // namespace gpuinst::sim
