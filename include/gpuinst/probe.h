// Probes: your own measurements, inlined into a program's kernels with -mllvm -gpuinst-probe=FILE.
//
//   #include <gpuinst/probe.h>
//   using namespace gpuinst::probe;
//
//   __device__ PerSite<Counter> zeros;
//
//   GPUINST_BEFORE(Store store, .space = Space::Global) {
//     if (store.value.as<uint32_t>() == 0)
//       *zeros += 1;
//   }
//
// The events are in probe/Events.h, the maps in probe/Maps.h, and the options in probe/Abi.h.
#pragma once

#include <gpuinst/gpuinst.h>
#include <gpuinst/probe/Events.h>
#include <gpuinst/probe/Maps.h>

/// Each begins a hook. It takes the hook's parameter, whose type is the event, and then any fields
/// of Options. The body follows.
#define GPUINST_BEFORE(...) GPUINST_ATTACH(__COUNTER__, false, __VA_ARGS__)
#define GPUINST_AFTER(...) GPUINST_ATTACH(__COUNTER__, true, __VA_ARGS__)

/// Begins a variable of which each thread has its own, from its kernel's start to its end.
#define GPUINST_THREAD_LOCAL __device__ __attribute__((section(GPUINST_THREAD_SECTION)))
/// The same with a copy for each instruction that a hook attaches to, for one call of its function.
#define GPUINST_SITE_LOCAL __device__ __attribute__((section(GPUINST_SITE_SECTION)))

#define GPUINST_ATTACH(...) GPUINST_ATTACH_NUMBERED(__VA_ARGS__)
#define GPUINST_ATTACH_NUMBERED(number, isAfter, parameter, ...)                                   \
  static __device__ void gpuinst_hook_##number(parameter);                                         \
  __device__ __attribute__((used, section(GPUINST_HOOK_SECTION)))                                  \
  const auto gpuinst_attachment_##number =                                                         \
      ::gpuinst::probe::abi::attach<gpuinst_hook_##number>(isAfter, {__VA_ARGS__});                \
  static __device__ void gpuinst_hook_##number(parameter)

namespace gpuinst::probe {

/// The device's time, which all SMs share. It steps by 32 ns or more.
__device__ inline Time now() {
  const uint64_t time = __nvvm_read_ptx_sreg_globaltimer();
  __builtin_assume(time < abi::topBit);
  return Time(time);
}
/// This SM's own count of cycles.
__device__ inline uint64_t cycles() { return __nvvm_read_ptx_sreg_clock64(); }
__device__ inline uint32_t smId() { return __nvvm_read_ptx_sreg_smid(); }
__device__ inline uint32_t laneId() { return __nvvm_read_ptx_sreg_laneid(); }

/// Starts to bring a global address's cache line into L2. No address can fault.
__device__ inline void prefetch(uint64_t address) {
  prefetch_l2(reinterpret_cast<const void *>(address));
}

namespace abi {

template <class Event> __host__ __device__ std::remove_cvref_t<Event> eventOf(void (*)(Event));

template <auto hook>
__device__ void thunk(uint32_t event, uint32_t size, uint32_t space, uint32_t element,
                      uint32_t elementBytes, uint32_t id, uint32_t line, uint64_t address,
                      uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  hook(decltype(eventOf(hook))(
      Facts{event, size, space, element, elementBytes, id, line, address, {a, b, c, d}}));
}

template <auto hook> constexpr Attachment attach(bool isAfter, Options options) {
  return {thunk<hook>, decltype(eventOf(hook))::events, isAfter, options};
}

} // namespace abi
} // namespace gpuinst::probe
