// The code that the host pass links into each CUDA file. It loads the runtime library, so that the
// user needs no link flag, and does nothing where that fails. It uses only the C library.
#include "runtime-host/Interface.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

using namespace gpuinst;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
// The pass defines these for each unit.
extern const char __gpuinst_id[], __gpuinst_runtime_path[];
extern const void *const __gpuinst_kernels[];

// Weak, because a file that has no kernel need not be linked with the CUDA runtime.
[[gnu::weak]] int cudaGetFuncBySymbol(CUfunc_st **, const void *);
[[gnu::weak]] int cudaPeekAtLastError();
[[gnu::weak]] int cudaGetLastError();
[[gnu::visibility("hidden")]] extern char __dso_handle;

[[gnu::visibility("hidden")]] inline Image __gpuinst_image = {
    &__dso_handle, cudaGetFuncBySymbol, cudaPeekAtLastError, cudaGetLastError, nullptr};
[[gnu::visibility("default")]] inline bool __gpuinst_warned = false;
}
// NOLINTEND(readability-identifier-naming)

namespace {

void warn(const char *subject, const char *cause) {
  if (!__gpuinst_warned)
    fprintf(stderr,
            "gpuinst: nothing is measured: %s%s; set GPUINST_RUNTIME to the libgpuinst-rt.so that "
            "came with the plugin\n",
            subject, cause);
  __gpuinst_warned = true;
}

const EntryPoints *connect() {
  const char *path = getenv("GPUINST_RUNTIME");
  if (!path || !*path)
    path = __gpuinst_runtime_path;
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    warn("cannot load ", dlerror());
    return nullptr;
  }
  auto *entry = reinterpret_cast<decltype(&gpuinstConnect)>(dlsym(library, "gpuinstConnect"));
  const EntryPoints *points = entry ? entry(hostAbi) : nullptr;
  if (!points) {
    warn(path, " does not match the plugin that built this program");
    return nullptr;
  }
  static Unit unit;
  unit = {__gpuinst_id, __gpuinst_kernels, __gpuinst_image.units};
  __gpuinst_image.units = &unit;
  return points;
}

/// A static constructor can launch before this unit's own constructor has run. Either way the first
/// call comes while the image is loading, on one thread.
const EntryPoints *runtime() {
  static bool tried;
  static const EntryPoints *points;
  if (!tried) {
    tried = true;
    points = connect();
  }
  return points;
}

} // namespace

extern "C" void __gpuinst_constructor() {
  if (const EntryPoints *points = runtime())
    points->loaded(&__gpuinst_image);
}

extern "C" [[gnu::noinline]] void __gpuinst_before_call(Call call, const void *argument, Queue form,
                                                        const void *queue, uint32_t isPerThread) {
  if (const EntryPoints *points = runtime())
    points->beforeCall(&__gpuinst_image, call, argument, form, queue, isPerThread);
}

extern "C" [[gnu::noinline]] uint64_t __gpuinst_memory_event(MemoryEvent event, MemoryKind kind,
                                                             uint32_t error, uint64_t first,
                                                             uint64_t second, uint64_t third,
                                                             uint64_t fourth) {
  const EntryPoints *points = runtime();
  return points ? points->memoryEvent(event, kind, error, {first, second, third, fourth}) : 0;
}
