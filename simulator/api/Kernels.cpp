// The runtime API for launching kernels and asking about them.
#include "simulator/api/Runtime.h"

#include <algorithm>
#include <span>

using namespace gpuinst::sim;

namespace {

struct Configuration {
  dim3 grid, block;
  size_t sharedBytes;
  cudaStream_t stream;
  bool isCooperative = false, inClusters = false;
};

/// A stack, since the arguments of a launch may themselves launch. It is leaked: launches may
/// follow the destruction of thread-local objects.
std::vector<Configuration> &configurations() {
  thread_local std::vector<Configuration> *stack = new std::vector<Configuration>;
  return *stack;
}

KernelCode &kernelAt(const void *stub) {
  const Symbol &symbol = runtime().symbol(stub, true);
  KernelCode *kernel = currentDevice().load(*symbol.image).kernel(symbol.name);
  require(kernel, cudaErrorInvalidDeviceFunction);
  return *kernel;
}

int64_t dynamicSharedLimit(const KernelCode &kernel) {
  return kernel.dynamicSharedLimit.value_or(defaultSharedLimit -
                                            int64_t(kernel.shared.staticBytes));
}

bool isWithin(dim3 extent, const int (&limits)[3]) {
  return extent.x - 1 < unsigned(limits[0]) && extent.y - 1 < unsigned(limits[1]) &&
         extent.z - 1 < unsigned(limits[2]);
}

void launch(const void *stub, const Configuration &shape, void **arguments) {
  Device &device = currentDevice();
  require(&runtime().deviceOf(shape.stream) == &device, cudaErrorInvalidResourceHandle);
  KernelCode &kernel = kernelAt(stub);
  const cudaDeviceProp limits = deviceProperties(device.ordinal);
  require(isWithin(shape.grid, limits.maxGridSize) && isWithin(shape.block, limits.maxThreadsDim) &&
          shape.block.x * shape.block.y * shape.block.z <= kernel.maxThreads &&
          std::cmp_less_equal(shape.sharedBytes, dynamicSharedLimit(kernel)));
  if (shape.inClusters || kernel.needsCluster)
    throw Fault{refused, kernel.location, "the simulator does not support thread block clusters"};
  if (device.fault != cudaSuccess)
    return;

  // A launch is one of the points at which CUDA prints what earlier kernels wrote.
  device.synchronize();
  device.load(*runtime().symbol(stub, true).image).prepare(kernel);
  std::optional<Fault> fault =
      runLaunch({kernel.name, kernel.entry, arguments, shape.grid, shape.block,
                 unsigned(kernel.shared.staticBytes + shape.sharedBytes),
                 unsigned(shape.sharedBytes), shape.isCooperative, device.ordinal, device.peers,
                 &runtime().memory, &device.output, pauseLaunch});
  if (!fault)
    return;
  if (fault->error == refused) {
    device.synchronize();
    device.fault = refused;
    throw Fault(*fault);
  }
  device.fault = fault->error;
  printFault(*fault);
}

} // namespace

GPUINST_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes,
                                                    cudaStream_t stream) {
  configurations().push_back({grid, block, sharedBytes, stream});
  return 0;
}

GPUINST_EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes,
                                                      cudaStream_t *stream) {
  return apiCall([&] {
    require(!configurations().empty(), cudaErrorMissingConfiguration);
    const Configuration &top = configurations().back();
    *grid = top.grid, *block = top.block, *sharedBytes = top.sharedBytes, *stream = top.stream;
    configurations().pop_back();
  });
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                             size_t sharedBytes, cudaStream_t stream) {
  return apiCall([&] { launch(stub, {grid, block, sharedBytes, stream}, arguments); });
}

/// It runs as any other launch does. A grid-wide barrier is refused if the kernel reaches one.
cudaError_t cudaLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
  return apiCall([&] { launch(stub, {grid, block, sharedBytes, stream, true}, arguments); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *stub,
                                void **arguments) {
  return apiCall([&] {
    require(config);
    Configuration shape{config->gridDim, config->blockDim, config->dynamicSmemBytes,
                        config->stream};
    for (const cudaLaunchAttribute &each : std::span(config->attrs, config->numAttrs)) {
      auto [x, y, z] = each.val.clusterDim;
      shape.inClusters |= each.id == cudaLaunchAttributeClusterDimension && x * y * z > 1;
      shape.isCooperative |= each.id == cudaLaunchAttributeCooperative && each.val.cooperative;
    }
    launch(stub, shape, arguments);
  });
}

/// A function's handle is its stub's address, and means that kernel on the current device.
cudaError_t cudaGetFuncBySymbol(cudaFunction_t *function, const void *stub) {
  return apiCall([&] {
    kernelAt(stub);
    give(function, cudaFunction_t(stub));
  });
}

cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *stub) {
  return cudaGetFuncBySymbol(reinterpret_cast<cudaFunction_t *>(kernel), stub);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *stub) {
  return apiCall([&] {
    const KernelCode &kernel = kernelAt(stub);
    const cudaDeviceProp device = deviceProperties(thisThread().device);
    give(attributes, {});
    attributes->sharedSizeBytes = kernel.shared.staticBytes;
    attributes->maxThreadsPerBlock = kernel.maxThreads;
    attributes->maxDynamicSharedSizeBytes = dynamicSharedLimit(kernel);
    attributes->ptxVersion = attributes->binaryVersion = device.major * 10 + device.minor;
  });
}

cudaError_t cudaFuncSetAttribute(const void *stub, cudaFuncAttribute attribute, int value) {
  return apiCall([&] {
    KernelCode &kernel = kernelAt(stub);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
      return;
    require(value >= 0 && value + kernel.shared.staticBytes <=
                              deviceProperties(thisThread().device).sharedMemPerBlockOptin);
    kernel.dynamicSharedLimit = value;
  });
}

cudaError_t cudaFuncSetCacheConfig(const void *stub, cudaFuncCache) {
  return apiCall([&] { kernelAt(stub); });
}

/// By threads and shared memory alone: there are no registers to count.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub,
                                                          int threads, size_t dynamicSharedBytes) {
  return apiCall([&] {
    const KernelCode &kernel = kernelAt(stub);
    const cudaDeviceProp device = deviceProperties(thisThread().device);
    require(threads > 0);
    if (unsigned(threads) > kernel.maxThreads ||
        std::cmp_greater(dynamicSharedBytes, dynamicSharedLimit(kernel)))
      return give(blocks, 0);
    size_t shared =
        kernel.shared.staticBytes + dynamicSharedBytes + device.reservedSharedMemPerBlock;
    give(blocks, std::min({device.maxBlocksPerMultiProcessor,
                           device.maxThreadsPerMultiProcessor /
                               ((threads + device.warpSize - 1) & -device.warpSize),
                           int(device.sharedMemPerMultiprocessor / shared)}));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *stub,
                                                                   int threads,
                                                                   size_t dynamicSharedBytes,
                                                                   unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, dynamicSharedBytes);
}
