/* Lets a program choose what gpuinst records and when it saves. For C and C++, with nothing to
 * link. In a program that is not instrumented, these functions do nothing.
 *
 * Flushing, resetting, starting and stopping first wait for the work queued on all devices, for at
 * most GPUINST_TIMEOUT seconds. So like cudaDeviceSynchronize, none of them may be called while a
 * stream is being captured. */
#ifndef GPUINST_GPUINST_H
#define GPUINST_GPUINST_H

#include <dlfcn.h>
#include <string.h>

/* Put before a kernel or device function to leave it uninstrumented. */
#ifdef __clang__
#define GPUINST_SKIP __attribute__((annotate("gpuinst_skip")))
#else
#define GPUINST_SKIP
#endif

/* NOLINTBEGIN(readability-identifier-naming,modernize-*) */

/* In device code, times the rest of the enclosing block under a name, which is a string literal.
 * The plugin looks for the calls of the empty function, and without it they are optimised away. */
#if defined(__CUDA__) && defined(__CUDA_ARCH__)
extern "C" __attribute__((host, device, always_inline)) inline void
gpuinst_leave_scope(const char *const *) {}
#define GPUINST_SCOPE_AT(name, line)                                                               \
  const char *const gpuinst_scope_##line __attribute__((cleanup(gpuinst_leave_scope), unused)) =   \
      "" name
#define GPUINST_SCOPE_ON(name, line) GPUINST_SCOPE_AT(name, line)
#define GPUINST_SCOPE(name) GPUINST_SCOPE_ON(name, __LINE__)
#else
#define GPUINST_SCOPE(name) ((void)0)
#endif

enum gpuinst_command { GPUINST_FLUSH, GPUINST_RESET, GPUINST_START, GPUINST_STOP };

/* Stores the runtime's function of that name, if the runtime is loaded. It then stays loaded. */
static inline void gpuinst_find(const char *name, void *function) {
  void *runtime = dlopen("libgpuinst-rt.so", RTLD_LAZY | RTLD_NOLOAD);
  void *symbol = runtime ? dlsym(runtime, name) : NULL;
  memcpy(function, (const void *)&symbol, sizeof symbol);
  if (runtime)
    dlclose(runtime);
}

static inline void gpuinst_control(enum gpuinst_command command) {
  void (*control)(enum gpuinst_command);
  gpuinst_find("gpuinstControl", (void *)&control);
  if (control)
    control(command);
}

/* Gives a name and a shape, outermost extent first, to memory for policy `trace`. It may be a whole
 * allocation, a part of one, or memory that a library allocated. This holds for later launches,
 * until the memory is freed or named again. */
static inline void gpuinst_name_array(const void *address, const char *name, size_t element_bytes,
                                      size_t dimensions, const size_t *extents) {
  void (*give)(const void *, const char *, size_t, size_t, const size_t *);
  gpuinst_find("gpuinstNameArray", (void *)&give);
  if (give)
    give(address, name, element_bytes, dimensions, extents);
}

#if defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {
namespace gpuinst {
/* The same, as in name_array(matrix, "weights", rows, columns). */
template <class Element, class... Extents>
void name_array(const Element *address, const char *name, Extents... extents) {
  const size_t shape[] = {static_cast<size_t>(extents)...};
  gpuinst_name_array(address, name, sizeof(Element), sizeof...(extents), shape);
}
} // namespace gpuinst
}
#endif
/* NOLINTEND(readability-identifier-naming,modernize-*) */

/* Writes the profile as it stands. Recording goes on, and the file is written again at exit. */
static inline void gpuinst_flush(void) { gpuinst_control(GPUINST_FLUSH); }

/* Forgets all that has been recorded. */
static inline void gpuinst_reset(void) { gpuinst_control(GPUINST_RESET); }

/* Leaves the kernels that run from now on out of the profile. Their hooks still run. */
static inline void gpuinst_stop(void) { gpuinst_control(GPUINST_STOP); }

/* Records again after gpuinst_stop. A program begins with recording on. */
static inline void gpuinst_start(void) { gpuinst_control(GPUINST_START); }

#if defined(__CUDACC__) || defined(__CUDA__)
namespace gpuinst {
/* Starts to bring the address's cache line into L2, and does not wait. No address can fault. It
 * works with or without the plugin, and with nvcc. Reports show it at the line of its call. */
#ifdef __clang__
__attribute__((nodebug))
#endif
/* NOLINTNEXTLINE(readability-identifier-naming) */
__device__ __forceinline__ void prefetch_l2(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}
} // namespace gpuinst
#endif

#endif
