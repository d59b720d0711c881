// Each thread's traced accesses are those that the same source makes on the host, live and from the
// file, and regular loops arrive as runs.
// BUILD: %build --policy memory,trace -mllvm -gpuinst-trace=all %s %trace-reader -o %t
// BUILD: %build --policy trace -mllvm -gpuinst-trace=all -O0 %s %trace-reader -o %t.unoptimised
// RUN: %run %t %t.trace | FileCheck %s --check-prefixes=CHECK,RUNS
// Policy memory can be a sector off where the lanes of one request wrap differently.
// RUN: (%prefix/bench/gpuinst-bench-sectors %t.trace %t.json || true) | grep -v wrapping | grep equal | count 6
// RUN: %run GPUINST_BUFFER_SIZE=1K GPUINST_SIM_BUSY_DRIVER=1 %t %t.trace | FileCheck %s --check-prefixes=CHECK,RUNS
// RUN: %run %t.unoptimised %t.trace | FileCheck %s
#include "../launch/Inputs/Known.h"

#include <gpuinst/gpuinst.h>
#include <gpuinst/trace.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace trace = gpuinst::trace;

/// A thread, an address, a width, and whether it is a store.
using Touch = std::tuple<uint64_t, uint64_t, unsigned, bool>;

struct Thread {
  unsigned index; ///< In the grid.
  char *base;
  int n;
  std::vector<Touch> *log;

  template <class T> __host__ __device__ void touch(T *address, bool isStore = false) const {
#ifdef __CUDA_ARCH__
    if (isStore)
      *static_cast<volatile T *>(address) = 0;
    else
      (void)T(*static_cast<volatile T *>(address));
#else
    log->emplace_back(index, uint64_t(address), sizeof(T), isStore);
#endif
  }
  __host__ __device__ int *ints() const { return reinterpret_cast<int *>(base); }
  __host__ __device__ unsigned hash() const { return index * 0x9e3779b1 >> 12; }
};

#define CASE(name)                                                                                 \
  __host__ __device__ __forceinline__ void name##Body(const Thread &t);                            \
  __global__ void name(char *base, int n) {                                                        \
    const unsigned block = blockIdx.x + gridDim.x * blockIdx.y;                                    \
    name##Body({(block * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, base, n});          \
  }                                                                                                \
  __host__ __device__ __forceinline__ void name##Body(const Thread &t)

// CHECK: forms: equal
CASE(forms) {
  t.touch(t.ints() + t.index);
  t.touch(t.ints() + t.index + 3, true);
  t.touch(t.ints() + t.index + t.n);
  t.touch(t.ints() + 5000 - t.index);
  t.touch(t.base + t.n);
  t.touch(reinterpret_cast<double *>(t.base) + t.index * 4099);
  t.touch(t.base + t.hash());
  t.touch(t.base + (uint64_t(t.hash()) << 12));
  t.touch(t.base + (uint64_t(t.index % 32) << 27));
  for (int bit = 0; bit < t.n % 8; ++bit)
    if (t.hash() >> bit & 1)
      t.touch(t.ints() + t.hash() % 999), t.touch(t.ints() + t.index, true);
}

// CHECK: regular: equal
// RUNS-SAME: in runs
CASE(regular) {
  for (int k = 0; k < t.n; ++k)
    t.touch(t.ints() + int(t.index) * t.n + k), t.touch(t.ints() + 99999 - k * t.n, true);
}

// CHECK: ragged: equal
// RUNS-SAME: in runs
CASE(ragged) {
#pragma nounroll
  for (int outer = 0; outer < 2; ++outer)
    for (int k = t.hash() % 1000, end = k + t.hash() % 3 * t.n; k < end; ++k)
      t.touch(t.ints() + k + outer * t.n), t.touch(t.base + k);
}

// CHECK: gridStride: equal
// RUNS-SAME: in runs
CASE(gridStride) {
  for (int i = t.index; i < 200 * t.n; i += 2 * t.n)
    t.touch(t.ints() + i, true);
}

// The indices pass 2^32 and 2^31 in the middle of the loop, in each lane on another trip.
// CHECK: wrapping: equal
CASE(wrapping) {
#pragma nounroll
  for (int k = 0; k < t.n; ++k) {
    t.touch(t.base + (t.index - 90 + unsigned(k) * (t.n / 50)));
    t.touch(t.base + (1UL << 31) + int(t.index + (1U << 31) - 70 + unsigned(k)));
  }
#pragma nounroll
  for (unsigned k = 0; k < t.n % 7 + t.index % 9; ++k)
    t.touch(t.base + (t.index % 5 - k * (t.n / 50)));
}

__host__ __device__ __noinline__ void sweep(Thread t) {
  for (int k = 0; k < t.n % 8; ++k)
    t.touch(t.ints() + t.index + 32 * k);
}
// CHECK: calling: equal
CASE(calling) {
  if (t.index % 3)
    sweep(t);
}

// CHECK: shared: 4 bytes apart, from line [[@LINE+3]]
__global__ void sharing() {
  __shared__ volatile int tile[32];
  tile[threadIdx.x] = 1;
}

struct Recorder : trace::Listener {
  void onLaunch(const trace::Launch &) override { touches.emplace_back(), longest = 0; }
  void onRun(const trace::Run &run) override {
    longest = std::max(longest, run.trips);
    Listener::onRun(run);
  }
  void onAccess(const trace::Access &access) override {
    const trace::Site &site = *access.site;
    if (site.space == trace::Space::Shared && access.isStrided && access.addresses[31] < 4096)
      sharedStride = access.stride, sharedLine = site.source.line;
    const uint64_t first = access.block * access.launch->block[0] * access.launch->block[1];
    for (unsigned lane = 0; lane < 32; ++lane)
      if (access.lanes >> lane & 1)
        touches.back().emplace_back(first + access.warp * 32 + lane, access.addresses[lane],
                                    site.width, site.direction == trace::Direction::Store);
  }

  std::vector<std::vector<Touch>> touches; ///< By launch.
  uint64_t longest = 0;
  long sharedStride = 0, sharedLine = 0;
};

int main(int, char **argv) {
  static Recorder &live = *new Recorder;
  MUST(!trace::listen(live));
  char *base = nullptr;
  MUST(cudaMalloc(&base, (1UL << 32) + 4096));
  const int n = 101;
  auto check = [&](const char *name, auto kernel, auto body) {
    kernel<<<dim3(3, 2), dim3(12, 6)>>>(base, n);
    gpuinst_flush();
    std::vector<Touch> expected, traced = live.touches.back();
    for (unsigned thread = 0; thread < 6 * 72; ++thread)
      body({thread, base, n, &expected});
    std::sort(expected.begin(), expected.end());
    std::sort(traced.begin(), traced.end());
    std::printf("%s: %s%s\n", name, traced == expected ? "equal" : "different",
                live.longest > 4 ? ", in runs" : "");
  };
#define CHECK_CASE(name) check(#name, name, name##Body)
  CHECK_CASE(forms);
  CHECK_CASE(regular);
  CHECK_CASE(ragged);
  CHECK_CASE(gridStride);
  CHECK_CASE(wrapping);
  CHECK_CASE(calling);
  sharing<<<1, 32>>>();
  gpuinst_flush();
  MUST(cudaDeviceSynchronize());
  std::printf("shared: %ld bytes apart, from line %ld\n", live.sharedStride, live.sharedLine);

  // CHECK: the file has the same
  Recorder stored;
  if (trace::read(argv[1], stored).isComplete() && stored.touches == live.touches)
    std::puts("the file has the same");
}
