// The runtime API for devices, their properties, and errors.
#include "simulator/api/Runtime.h"

#include <dlfcn.h>

#include <cstring>

using namespace gpuinst::sim;

namespace {

/// The real runtime knows the words for every error, and needs no GPU to give them.
const char *askRealRuntime(const char *function, cudaError_t error) {
  static void *library = dlopen(GPUINST_CUDART, RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
  auto *describe =
      library ? reinterpret_cast<decltype(&cudaGetErrorName)>(dlsym(library, function)) : nullptr;
  return describe ? describe(error) : "(libcudart, which names CUDA's errors, is missing)";
}

cudaError_t lastError(bool clear) {
  cudaError_t fault = locked([] {
    const Device &device = runtime().devices[thisThread().device];
    require(!device.isFaultSeen, device.fault);
  });
  cudaError_t &last = thisThread().lastError;
  cudaError_t error = clear ? std::exchange(last, cudaSuccess) : last;
  return fault != cudaSuccess ? fault : error;
}

} // namespace

cudaDeviceProp gpuinst::sim::deviceProperties(int ordinal) {
  runtime().device(ordinal);
  static unsigned architecture = 0;
  for (const Image &image : runtime().images)
    if (!architecture && image.begin)
      architecture = architectureOf(image);
  cudaDeviceProp device{};
  std::strcpy(device.name, "gpuinst simulator");
  device.uuid.bytes[0] = device.pciBusID = ordinal + 1;
  device.major = architecture ? architecture / 10 : 9;
  device.minor = architecture % 10;
  device.totalGlobalMem = Memory::capacity();
  device.totalConstMem = 64 << 10;
  device.sharedMemPerBlock = defaultSharedLimit;
  device.sharedMemPerBlockOptin = 227 << 10;
  device.sharedMemPerMultiprocessor = 228 << 10;
  device.reservedSharedMemPerBlock = firstSharedAddress;
  device.regsPerBlock = device.regsPerMultiprocessor = 64 << 10;
  device.warpSize = 32;
  device.memPitch = device.maxGridSize[0] = INT32_MAX;
  device.maxGridSize[1] = device.maxGridSize[2] = UINT16_MAX;
  device.maxThreadsPerBlock = device.maxThreadsDim[0] = device.maxThreadsDim[1] =
      maxThreadsPerBlock;
  device.maxThreadsDim[2] = 64;
  device.multiProcessorCount = multiprocessors;
  device.maxThreadsPerMultiProcessor = 2048;
  device.maxBlocksPerMultiProcessor = 32;
  device.textureAlignment = 512;
  device.canMapHostMemory = device.unifiedAddressing = device.managedMemory = 1;
  const char *concurrent = std::getenv("GPUINST_SIM_CONCURRENT_MANAGED");
  device.concurrentManagedAccess = !concurrent || std::string_view(concurrent) != "0";
  device.hostRegisterSupported = device.memoryPoolsSupported = 1;
  device.canUseHostPointerForRegisteredMem = device.streamPrioritiesSupported = 1;
  return device;
}

int gpuinst::sim::deviceAttribute(cudaDeviceAttr attribute, int ordinal) {
  const cudaDeviceProp device = deviceProperties(ordinal);
  require(attribute > 0 && attribute < cudaDevAttrMax);
  const std::map<cudaDeviceAttr, size_t> attributes{
      {cudaDevAttrMaxThreadsPerBlock, device.maxThreadsPerBlock},
      {cudaDevAttrMaxBlockDimX, device.maxThreadsDim[0]},
      {cudaDevAttrMaxBlockDimY, device.maxThreadsDim[1]},
      {cudaDevAttrMaxBlockDimZ, device.maxThreadsDim[2]},
      {cudaDevAttrMaxGridDimX, device.maxGridSize[0]},
      {cudaDevAttrMaxGridDimY, device.maxGridSize[1]},
      {cudaDevAttrMaxGridDimZ, device.maxGridSize[2]},
      {cudaDevAttrMaxSharedMemoryPerBlock, device.sharedMemPerBlock},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, device.sharedMemPerBlockOptin},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, device.sharedMemPerMultiprocessor},
      {cudaDevAttrReservedSharedMemoryPerBlock, device.reservedSharedMemPerBlock},
      {cudaDevAttrTotalConstantMemory, device.totalConstMem},
      {cudaDevAttrWarpSize, device.warpSize},
      {cudaDevAttrMaxPitch, device.memPitch},
      {cudaDevAttrTextureAlignment, device.textureAlignment},
      {cudaDevAttrMaxRegistersPerBlock, device.regsPerBlock},
      {cudaDevAttrMaxRegistersPerMultiprocessor, device.regsPerMultiprocessor},
      {cudaDevAttrMultiProcessorCount, device.multiProcessorCount},
      {cudaDevAttrMaxThreadsPerMultiProcessor, device.maxThreadsPerMultiProcessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, device.maxBlocksPerMultiProcessor},
      {cudaDevAttrComputeCapabilityMajor, device.major},
      {cudaDevAttrComputeCapabilityMinor, device.minor},
      {cudaDevAttrPciBusId, device.pciBusID},
      {cudaDevAttrCanMapHostMemory, device.canMapHostMemory},
      {cudaDevAttrUnifiedAddressing, device.unifiedAddressing},
      {cudaDevAttrManagedMemory, device.managedMemory},
      {cudaDevAttrConcurrentManagedAccess, device.concurrentManagedAccess},
      {cudaDevAttrHostRegisterSupported, device.hostRegisterSupported},
      {cudaDevAttrMemoryPoolsSupported, device.memoryPoolsSupported},
      {cudaDevAttrCanUseHostPointerForRegisteredMem, device.canUseHostPointerForRegisteredMem},
      {cudaDevAttrStreamPrioritiesSupported, device.streamPrioritiesSupported},
  };
  // The rest are clock rates, caches and features that the simulator lacks.
  auto found = attributes.find(attribute);
  return found == attributes.end() ? 0 : found->second;
}

const char *cudaGetErrorName(cudaError_t error) { return askRealRuntime(__func__, error); }
const char *cudaGetErrorString(cudaError_t error) { return askRealRuntime(__func__, error); }
cudaError_t cudaGetLastError() { return lastError(true); }
cudaError_t cudaPeekAtLastError() { return lastError(false); }

cudaError_t cudaRuntimeGetVersion(int *version) {
  return apiCall([&] { give(version, CUDART_VERSION); });
}
cudaError_t cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceCount(int *count) {
  return apiCall([&] { give(count, runtime().devices.size()); });
}
cudaError_t cudaGetDevice(int *device) {
  return apiCall([&] { give(device, thisThread().device); });
}
cudaError_t cudaSetDevice(int device) {
  return apiCall([&] {
    runtime().device(device).activate();
    thisThread().device = device;
    thisThread().hasContext = true;
  });
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
  return apiCall([&] { give(properties, deviceProperties(device)); });
}
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
  return apiCall([&] { give(value, deviceAttribute(attribute, device)); });
}

cudaError_t cudaDeviceSynchronize() {
  return apiCall([] { currentDevice().synchronize(); });
}
cudaError_t cudaDeviceReset() {
  return apiCall([] { runtime().devices[thisThread().device].reset(); });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return apiCall([&] { currentDevice().flags = flags; });
}
cudaError_t cudaGetDeviceFlags(unsigned *flags) {
  return apiCall([&] { give(flags, currentDevice().flags | cudaDeviceMapHost); });
}
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return apiCall([&] { currentDevice().limits[limit] = value; });
}
cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
  return apiCall([&] {
    std::map<cudaLimit, size_t> &limits = currentDevice().limits;
    limits.insert({{cudaLimitStackSize, 1 << 10},
                   {cudaLimitPrintfFifoSize, 1 << 20},
                   {cudaLimitMallocHeapSize, 8 << 20}});
    give(value, limits[limit]);
  });
}
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return apiCall(currentDevice); }

cudaError_t cudaDeviceCanAccessPeer(int *canAccess, int device, int peer) {
  return apiCall([&] { give(canAccess, &runtime().device(device) != &runtime().device(peer)); });
}
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned) {
  return apiCall([&] {
    Device &device = currentDevice();
    require(&runtime().device(peer) != &device, cudaErrorInvalidDevice);
    require(!(device.peers >> peer & 1), cudaErrorPeerAccessAlreadyEnabled);
    device.peers |= 1 << peer;
  });
}
cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return apiCall([&] {
    require(currentDevice().peers >> runtime().device(peer).ordinal & 1,
            cudaErrorPeerAccessNotEnabled);
    currentDevice().peers &= ~(1 << peer);
  });
}

// No profiler of NVIDIA's is attached, so these have nothing to do.
GPUINST_EXPORT cudaError_t cudaProfilerStart() { return cudaSuccess; }
GPUINST_EXPORT cudaError_t cudaProfilerStop() { return cudaSuccess; }
