// The driver calls that gpuinst's host runtime makes (runtime-host/Driver.h).
//
// A context is its Device, a module its Image, a function its stub and a pool its Device. Errors
// have the same numbers in both APIs.
#include "simulator/api/Runtime.h"

#include <algorithm>
#include <cstdio>

using namespace gpuinst::sim;

namespace {

CUresult driverCall(const std::function<void()> &body) { return CUresult(locked(body)); }

Device &deviceOf(CUcontext context) {
  auto *device = reinterpret_cast<Device *>(context);
  require(device, cudaErrorDeviceUninitialized);
  require(device->contextId, cudaErrorContextIsDestroyed);
  return *device;
}

CUcontext currentContext() {
  return thisThread().hasContext
             ? reinterpret_cast<CUcontext>(&runtime().devices[thisThread().device])
             : nullptr;
}

/// The current context's device, if no kernel has failed on it.
Device &healthyDevice() {
  Device &device = deviceOf(currentContext());
  require(device.fault == cudaSuccess, device.fault);
  return device;
}

void makeCurrent(CUcontext context) {
  thisThread().hasContext = context;
  thisThread().device = context ? reinterpret_cast<Device *>(context)->ordinal : 0;
}

std::vector<CUcontext> &coveredContexts() {
  thread_local auto *stack = new std::vector<CUcontext>;
  return *stack;
}

CUresult query(const void *handle, HandleKind kind) {
  return driverCall([&] {
    const Device &device = runtime().devices[runtime().handle(handle, kind).device];
    require(device.fault == cudaSuccess, device.fault);
    require(kind != HandleKind::Event || !runtime().isLaunchPaused, cudaErrorNotReady);
  });
}

} // namespace

CUresult cuGetErrorName(CUresult error, const char **name) {
  return driverCall([&] { give(name, cudaGetErrorName(cudaError_t(error))); });
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  return driverCall([&] { give(context, currentContext()); });
}
CUresult cuCtxGetDevice(CUdevice *device) {
  return driverCall([&] { give(device, deviceOf(currentContext()).ordinal); });
}
CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  return driverCall([&] { give(id, deviceOf(context ? context : currentContext()).contextId); });
}
CUresult cuCtxPushCurrent(CUcontext context) {
  return driverCall([&] {
    require(context);
    coveredContexts().push_back(currentContext());
    makeCurrent(context);
  });
}
CUresult cuCtxPopCurrent(CUcontext *context) {
  return driverCall([&] {
    require(!coveredContexts().empty(), cudaErrorDeviceUninitialized);
    if (context)
      *context = currentContext();
    makeCurrent(coveredContexts().back());
    coveredContexts().pop_back();
  });
}

CUresult cuDeviceGetCount(int *count) {
  return driverCall([&] { give(count, runtime().devices.size()); });
}
CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  return driverCall([&] { std::snprintf(name, size, "%s", deviceProperties(device).name); });
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  return driverCall([&] { give(value, deviceAttribute(cudaDeviceAttr(attribute), device)); });
}
CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *isActive) {
  return driverCall([&] {
    give(flags, runtime().device(device).flags);
    give(isActive, runtime().device(device).contextId != 0);
  });
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return driverCall([&] {
    runtime().device(device).activate();
    give(context, reinterpret_cast<CUcontext>(&runtime().device(device)));
  });
}
CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return driverCall([&] { runtime().device(device); });
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  return driverCall([&] {
    give(stream,
         CUstream(runtime().createHandle({HandleKind::Stream, healthyDevice().ordinal, flags})));
  });
}
CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return driverCall([&] {
    give(event,
         CUevent(runtime().createHandle({HandleKind::Event, healthyDevice().ordinal, flags})));
  });
}
CUresult cuStreamQuery(CUstream stream) { return query(stream, HandleKind::Stream); }
CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus *status) {
  return driverCall([&] { give(status, CU_STREAM_CAPTURE_STATUS_NONE); });
}
CUresult cuEventQuery(CUevent event) { return query(event, HandleKind::Event); }
CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
  return driverCall([&] {
    require(runtime().handle(event, HandleKind::Event).device == deviceOf(context).ordinal,
            cudaErrorInvalidResourceHandle);
  });
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  thread_local CUstreamCaptureMode current = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::swap(*mode, current);
  return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function) {
  return driverCall([&] { give(module, CUmodule(runtime().symbol(function, true).image)); });
}
CUresult cuFuncGetName(const char **name, CUfunction function) {
  return driverCall([&] { give(name, runtime().symbol(function, true).name.c_str()); });
}
CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
  return driverCall([&] {
    runtime().symbol(kernel, true);
    give(function, CUfunction(kernel));
  });
}
CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
  return driverCall([&] {
    const Allocation *found =
        healthyDevice().load(*reinterpret_cast<Image *>(module)).variable(name);
    require(found, cudaErrorSymbolNotFound);
    if (address)
      *address = found->begin;
    if (bytes)
      *bytes = found->size;
  });
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned) {
  return driverCall(
      [&] { give(address, allocate(bytes, MemoryKind::Pinned, healthyDevice().ordinal)); });
}
CUresult cuMemFreeHost(void *address) {
  return driverCall([&] { release(address, {MemoryKind::Pinned}); });
}
CUresult cuMemHostRegister(void *address, size_t bytes, unsigned) {
  return driverCall([&] {
    runtime().memory.list(
        {uintptr_t(address), bytes, MemoryKind::Registered, healthyDevice().ordinal});
  });
}
CUresult cuMemHostUnregister(void *address) {
  return driverCall([&] { release(address, {MemoryKind::Registered}); });
}
CUresult cuMemHostGetDevicePointer(CUdeviceptr *mapped, void *address, unsigned) {
  return driverCall([&] { give(mapped, CUdeviceptr(address)); });
}
CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned) {
  return driverCall([&] {
    give(address, CUdeviceptr(allocate(bytes, MemoryKind::Managed, healthyDevice().ordinal)));
  });
}
CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice,
                     CUmemLocation location) {
  return CUresult(cudaMemAdvise(reinterpret_cast<void *>(address), bytes, cudaMemoryAdvise(advice),
                                {cudaMemLocationType(location.type), location.id}));
}
CUresult cuMemGetInfo(size_t *free, size_t *total) { return CUresult(cudaMemGetInfo(free, total)); }
CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  return driverCall([&] { give(pool, CUmemoryPool(&runtime().device(properties->location.id))); });
}
CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool, CUstream) {
  return driverCall([&] {
    healthyDevice();
    give(address,
         CUdeviceptr(allocate(bytes, MemoryKind::Pool, reinterpret_cast<Device *>(pool)->ordinal)));
  });
}
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream) {
  return driverCall([&] { release(reinterpret_cast<void *>(address), {MemoryKind::Pool}); });
}
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream) {
  return driverCall([&] {
    // As the real driver does, while another thread waits in it for the launch.
    if (std::getenv("GPUINST_SIM_BUSY_DRIVER"))
      awaitLaunch();
    healthyDevice();
    copy(to, reinterpret_cast<void *>(from), bytes, cudaMemcpyDeviceToHost);
  });
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream) {
  return driverCall([&] {
    healthyDevice();
    copy(reinterpret_cast<void *>(to), from, bytes, cudaMemcpyHostToDevice);
  });
}
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream) {
  return driverCall([&] {
    healthyDevice();
    require(runtime().memory.find(reinterpret_cast<void *>(to), count * sizeof value));
    std::fill_n(reinterpret_cast<unsigned *>(to), count, value);
  });
}
