#include "runtime-host/Context.h"

#include <fmt/format.h>

#include <cstring>
#include <thread>
#include <utility>

namespace gpuinst {
namespace {

constexpr size_t stagingBytes = 1 << 20;

/// Returns whether `query` reported completion in time.
bool poll(std::chrono::duration<double> patience, const std::function<CUresult()> &query) {
  using namespace std::chrono;
  const auto start = steady_clock::now();
  CUresult result = CUDA_SUCCESS;
  while ((result = query()) == CUDA_ERROR_NOT_READY) {
    const auto waited = steady_clock::now() - start;
    if (waited > patience)
      return false;
    // A copy takes microseconds, less than the shortest sleep.
    if (waited > 1ms)
      std::this_thread::sleep_for(200us);
  }
  check(result);
  return true;
}

} // namespace

Visit::Visit(CUcontext context) {
  check(driver().cuCtxPushCurrent(context));
  driver().cuThreadExchangeStreamCaptureMode(&mode);
}

Visit::~Visit() {
  driver().cuThreadExchangeStreamCaptureMode(&mode);
  CUcontext popped = nullptr;
  driver().cuCtxPopCurrent(&popped);
}

CUcontext currentContext() {
  CUcontext context = nullptr;
  driver().cuCtxGetCurrent(&context);
  return context;
}

std::optional<uint64_t> contextId(CUcontext context) {
  unsigned long long id = 0;
  if (!context || driver().cuCtxGetId(context, &id) != CUDA_SUCCESS)
    return std::nullopt;
  return id;
}

Context::Context(CUcontext handle, uint64_t id, std::chrono::duration<double> patience)
    : context(handle), id(id), patience(patience) {
  check(driver().cuCtxGetDevice(&ordinal));
  check(driver().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  check(driver().cuEventCreate(&queuedWork, CU_EVENT_DISABLE_TIMING));
}

char *Context::staging() {
  if (!pinned)
    check(driver().cuMemHostAlloc(&pinned, stagingBytes, 0));
  return static_cast<char *>(pinned);
}

void Context::freeStaging() {
  if (pinned)
    check(driver().cuMemFreeHost(std::exchange(pinned, nullptr)));
}

std::string Context::deviceName() const {
  char name[256] = {};
  check(driver().cuDeviceGetName(name, sizeof name - 1, ordinal));
  return name;
}

int Context::attribute(CUdevice_attribute which) const {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, which, ordinal));
  return value;
}

unsigned Context::multiprocessors() const {
  return attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
}

unsigned Context::warpsPerMultiprocessor() const {
  return attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 32;
}

Footprint Context::footprint(CUfunction kernel) const {
  Footprint result;
  check(driver().cuFuncGetAttribute(&result.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel));
  check(
      driver().cuFuncGetAttribute(&result.stackBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, kernel));
  check(driver().cuFuncGetAttribute(&result.staticSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                    kernel));
  cudaOccDeviceProp &gpu = result.device;
  gpu.computeMajor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  gpu.computeMinor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  gpu.maxThreadsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  gpu.maxThreadsPerMultiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  gpu.regsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  gpu.regsPerMultiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  gpu.warpSize = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  gpu.sharedMemPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  gpu.sharedMemPerMultiprocessor =
      attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  gpu.numSms = multiprocessors();
  gpu.sharedMemPerBlockOptin = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  gpu.reservedSharedMemPerBlock = attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  MemorySystem &memory = result.memorySystem;
  memory.multiprocessors = gpu.numSms;
  memory.warpsPerMultiprocessor = gpu.maxThreadsPerMultiprocessor / gpu.warpSize;
  memory.l2Bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  memory.architecture = gpu.computeMajor * 10 + gpu.computeMinor;
  memory.clockKilohertz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  // The memory moves its bus's width twice in each of its cycles.
  memory.bytesPerCycle = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 4.0 *
                         attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) /
                         std::max(memory.clockKilohertz, 1U);
  return result;
}

void Context::waitUntilIdle() {
  auto query = [this] { return driver().cuEventQuery(queuedWork); };
  // Work that has outlasted one wait does not get another.
  if (!gaveUpWaiting || query() != CUDA_ERROR_NOT_READY) {
    check(driver().cuCtxRecordEvent(context, queuedWork));
    gaveUpWaiting = !poll(patience, query);
  }
  if (gaveUpWaiting)
    throw std::runtime_error(
        fmt::format("a kernel was still running after {} s (GPUINST_TIMEOUT)", patience.count()));
}

bool Context::isIdle() {
  check(driver().cuCtxRecordEvent(context, queuedWork));
  return poll(std::chrono::microseconds(100), [this] { return driver().cuEventQuery(queuedWork); });
}

void Context::startRead(CUdeviceptr from, std::span<uint64_t> to) {
  check(driver().cuMemcpyDtoHAsync(to.data(), from, to.size_bytes(), stream));
}

void Context::startWrite(CUdeviceptr to, std::span<const uint64_t> from) {
  check(driver().cuMemcpyHtoDAsync(to, from.data(), from.size_bytes(), stream));
}

void Context::fillWithZeros(CUdeviceptr to, size_t bytes) {
  check(driver().cuMemsetD32Async(to, 0, bytes / sizeof(uint32_t), stream));
  finishCopies();
}

void Context::finishCopies() {
  // The limit is for a queue that is stuck behind the program's work, not for a slow copy.
  const auto limit = std::max(patience, std::chrono::duration<double>(2));
  if (!poll(limit, [this] { return driver().cuStreamQuery(stream); }))
    throw std::runtime_error(fmt::format("a copy did not finish in {} s", limit.count()));
}

void Context::read(CUdeviceptr from, size_t bytes,
                   const std::function<void(std::span<const char>)> &consume) {
  for (size_t done = 0; done < bytes; done += stagingBytes) {
    const size_t piece = std::min(stagingBytes, bytes - done);
    check(driver().cuMemcpyDtoHAsync(staging(), from + done, piece, stream));
    finishCopies();
    consume({staging(), piece});
  }
}

void Context::write(CUdeviceptr to, uint64_t word) {
  finishCopies(); // One that ran out of time may still be using the staging buffer.
  std::memcpy(staging(), &word, sizeof word);
  check(driver().cuMemcpyHtoDAsync(to, staging(), sizeof word, stream));
  finishCopies();
}

// By copies, since a memset can need an SM and the program's kernels may hold them all.
void Context::zero(CUdeviceptr to, size_t bytes) {
  finishCopies();
  std::memset(staging(), 0, std::min(stagingBytes, bytes));
  for (size_t done = 0; done < bytes; done += stagingBytes)
    check(driver().cuMemcpyHtoDAsync(to + done, staging(), std::min(stagingBytes, bytes - done),
                                     stream));
  finishCopies();
}

CUdeviceptr Context::allocate(CUmemoryPool pool, size_t bytes) {
  CUdeviceptr memory = 0;
  check(driver().cuMemAllocFromPoolAsync(&memory, bytes, pool, stream));
  return memory;
}

void Context::free(CUdeviceptr memory) {
  check(driver().cuMemFreeAsync(memory, stream));
  finishCopies();
}

} // namespace gpuinst
