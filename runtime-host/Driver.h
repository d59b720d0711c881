// Every CUDA driver call that the runtime makes. The simulator stands behind the same table.
#pragma once

#include <cuda.h>

#include <stdexcept>

// cuda.h turns some of these names into versioned ones, such as cuMemcpyDtoHAsync_v2.
#define GPUINST_DRIVER_CALLS(CALL)                                                                 \
  CALL(cuCtxGetCurrent)                                                                            \
  CALL(cuCtxGetDevice)                                                                             \
  CALL(cuCtxGetId)                                                                                 \
  CALL(cuCtxPopCurrent)                                                                            \
  CALL(cuCtxPushCurrent)                                                                           \
  CALL(cuCtxRecordEvent)                                                                           \
  CALL(cuDeviceGetAttribute)                                                                       \
  CALL(cuDeviceGetCount)                                                                           \
  CALL(cuDeviceGetName)                                                                            \
  CALL(cuDevicePrimaryCtxGetState)                                                                 \
  CALL(cuDevicePrimaryCtxRelease)                                                                  \
  CALL(cuDevicePrimaryCtxRetain)                                                                   \
  CALL(cuEventCreate)                                                                              \
  CALL(cuEventQuery)                                                                               \
  CALL(cuFuncGetAttribute)                                                                         \
  CALL(cuFuncGetModule)                                                                            \
  CALL(cuFuncGetName)                                                                              \
  CALL(cuGetErrorName)                                                                             \
  CALL(cuKernelGetFunction)                                                                        \
  CALL(cuMemAdvise)                                                                                \
  CALL(cuMemAllocFromPoolAsync)                                                                    \
  CALL(cuMemAllocManaged)                                                                          \
  CALL(cuMemFreeAsync)                                                                             \
  CALL(cuMemFreeHost)                                                                              \
  CALL(cuMemGetInfo)                                                                               \
  CALL(cuMemHostAlloc)                                                                             \
  CALL(cuMemHostGetDevicePointer)                                                                  \
  CALL(cuMemHostRegister)                                                                          \
  CALL(cuMemHostUnregister)                                                                        \
  CALL(cuMemPoolCreate)                                                                            \
  CALL(cuMemcpyDtoHAsync)                                                                          \
  CALL(cuMemcpyHtoDAsync)                                                                          \
  CALL(cuMemsetD32Async)                                                                           \
  CALL(cuModuleGetFunction)                                                                        \
  CALL(cuModuleGetGlobal)                                                                          \
  CALL(cuStreamCreate)                                                                             \
  CALL(cuStreamIsCapturing)                                                                        \
  CALL(cuStreamQuery)                                                                              \
  CALL(cuThreadExchangeStreamCaptureMode)

namespace gpuinst {

struct Driver {
#define GPUINST_MEMBER(name) decltype(&::name) name = nullptr; // NOLINT(*-macro-parentheses)
  GPUINST_DRIVER_CALLS(GPUINST_MEMBER)
#undef GPUINST_MEMBER
  bool simulated = false;
};

/// The simulator's functions if the program has loaded it, else those of libcuda.so.1.
/// Throws std::runtime_error when there is no driver, or one that is too old.
const Driver &driver();

/// Throws std::runtime_error, with the error's name, unless the call succeeded.
void check(CUresult result);

} // namespace gpuinst
