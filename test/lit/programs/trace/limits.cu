// Whatever goes wrong with the buffer, the drain or the disk, kernels end, and each request is
// either in the trace or counted as dropped. Filters leave out what they should.
// BUILD: %build --policy trace,timeline %s %trace-reader -rdynamic -o %t
// DEFINE: %{read} = env GPUINST_OUTPUT=/dev/null %t read %t.trace 2>/dev/null | FileCheck %s --check-prefix

// RUN: %run GPUINST_BUFFER_SIZE=1K %t scatter && %{read}=WHOLE
// RUN: %run GPUINST_BUFFER_SIZE=1K GPUINST_BUFFER=mapped %t scatter && %{read}=WHOLE
// RUN: %if managed-memory %{ %run GPUINST_BUFFER_SIZE=1K GPUINST_BUFFER=managed %t scatter && %{read}=WHOLE %}
// WHOLE: 3 launches in order, 30720 requests in all, none dropped

// While the driver lets no copy through, the warps move the words out themselves.
// RUN: %if simulator %{ %run GPUINST_SIM_BUSY_DRIVER=1 GPUINST_BUFFER_SIZE=1K %t scatter && %{read}=WHOLE %}
// RUN: %if simulator %{ %run GPUINST_SIM_BUSY_DRIVER=1 GPUINST_BUFFER_SIZE=1K GPUINST_TIMEOUT=0.3 GPUINST_TRACE_LIMIT=400K %t scatter && %{read}=STOPPED %}

// A device that lacks concurrent access is drained only between kernels.
// RUN: %if simulator %{ %run GPUINST_SIM_CONCURRENT_MANAGED=0 GPUINST_BUFFER=managed %t scatter && %{read}=WHOLE %}
// RUN: %if simulator %{ %run GPUINST_SIM_CONCURRENT_MANAGED=0 GPUINST_BUFFER=managed GPUINST_BUFFER_SIZE=1K %t scatter && %{read}=STOPPED %}

// RUN: %run GPUINST_BUFFER_SIZE=1K GPUINST_TIMEOUT=0.3 %t stalled 2>&1 | FileCheck %s --check-prefix=SHOWN
// RUN: %{read}=STOPPED
// RUN: grep '"complete": *false' %t.json
// SHOWN: The trace lacks {{[1-9][0-9]*}} requests
// STOPPED: 30720 requests in all, some dropped
// STOPPED-NEXT: not drained in time

// RUN: %run GPUINST_BUFFER_SIZE=1K %t full 2>&1 | FileCheck %s --check-prefix=SHOWN
// RUN: %{read}=FULL
// FULL: 30720 requests in all, some dropped
// FULL-NEXT: No space left on device
// RUN: %run GPUINST_BUFFER_SIZE=1K GPUINST_TRACE_LIMIT=40K %t scatter && %{read}=LIMIT
// RUN: (ulimit -f 40 && GPUINST_OUTPUT=%t.json GPUINST_BUFFER_SIZE=1K %t scatter 2>/dev/null || true) && %{read}=LIMIT
// LIMIT: 30720 requests in all, some dropped
// LIMIT-NEXT: the limit of 40960 bytes
// RUN: ln -sf /dev/full %t.trace && %run %t scatter 2>&1 | grep 'lacks 30720 requests' && rm %t.trace

// RUN: %run %t tiny && %{read}=TINY
// RUN: %run GPUINST_BUFFER=mapped GPUINST_BUFFER_SIZE=1K %t tiny && %{read}=TINY
// TINY: 1000 launches in order, 9000 requests in all, none dropped
// RUN: truncate -s -1 %t.trace && %{read}=CUT
// CUT: 1000 launches in order, 9000 requests
// CUT-NEXT: cut off

// RUN: %run GPUINST_TRACE_LAUNCHES=10-19 GPUINST_TRACE_BLOCKS=7- %t tiny && %{read}=RANGES
// RANGES: 10 launches in order, 20 requests in all, none dropped
// RUN: %run GPUINST_TRACE_KERNELS='^tiny\(' %t both && %{read}=TINY
// RUN: %run GPUINST_TRACE_KERNELS=scatter %t both && %{read}=WHOLE
// RUN: %run GPUINST_BUFFER=disk GPUINST_TRACE_BLOCKS=5-2 GPUINST_TRACE_LIMIT=1X %t tiny 2>&1 | grep ignoring | count 3

// RUN: %run %t lifetime && %{read}=LIFETIME
// RUN: %run GPUINST_BUFFER=mapped %t lifetime && %{read}=LIFETIME
// RUN: %if managed-memory %{ %run GPUINST_BUFFER=managed %t lifetime && %{read}=LIFETIME %}
// LIFETIME: 4 launches in order, 36 requests in all, none dropped

// RUN: %if gpu %{ %run %t graph && %{read}=TINY %}
// RUN: %if gpu %{ %run GPUINST_BUFFER_SIZE=1K GPUINST_ANALYSES=0 %t blocking && %{read}=BLOCKING %}
// BLOCKING: 3 launches in order, 1290249 requests in all, none dropped
#include "../launch/Inputs/Known.h"

#include <gpuinst/gpuinst.h>
#include <gpuinst/trace.h>

#include <atomic>
#include <cerrno>
#include <sys/syscall.h>
#include <unistd.h>

namespace trace = gpuinst::trace;

__global__ void scatter(volatile int *out, int trips) {
  unsigned state = threadIdx.x + blockIdx.x * blockDim.x;
#pragma nounroll
  for (int trip = 0; trip < trips; ++trip) {
    state = state * 1664525 + 1013904223;
    // The two sides wait for room apart.
    if (threadIdx.x % 3 == 0)
      out[state >> 22] = 1;
    else
      reinterpret_cast<volatile char *>(out)[state >> 20] = 2;
  }
#pragma nounroll
  for (int trip = 0; trip < trips - threadIdx.x % 4; ++trip)
    out[threadIdx.x] = 3; // A run.
}

__device__ __noinline__ void store(int *out) { out[threadIdx.x] = 1; }
__global__ void tiny(int *out) { store(out); }

static bool isDiskSmall = false;
extern "C" ssize_t pwrite(int file, const void *bytes, size_t count, off_t offset) {
  constexpr off_t room = 50'000;
  if (isDiskSmall && offset >= room)
    return errno = ENOSPC, -1;
  return syscall(SYS_pwrite64, file, bytes,
                 isDiskSmall ? std::min<size_t>(count, room - offset) : count, offset);
}

struct Stall : trace::Listener {
  void onLaunch(const trace::Launch &) override {
    while (!mayGoOn)
      usleep(1000);
  }
  std::atomic<bool> mayGoOn = false;
};

/// All launches are in one stream, and the same number of requests from each tiny one.
struct Order : trace::Listener {
  void onLaunch(const trace::Launch &launch) override { current = launch.index, ofLaunch = 0; }
  void onAccess(const trace::Access &access) override {
    isKept &= access.launch->index == current && access.launch->grid[0] != 0 &&
              (access.launch->kernel != "tiny(int*)" || ++ofLaunch <= 9);
  }
  uint64_t current = 0, ofLaunch = 0;
  bool isKept = true;
};

static void show(const char *path) {
  Order order;
  const trace::Summary all = trace::read(path, order);
  std::printf("%lu launches %s, %lu requests in all, %s dropped\n", all.launches,
              order.isKept ? "in order" : "mixed", all.requests + all.droppedRequests,
              all.requests == 0     ? "all"
              : all.droppedRequests ? "some"
                                    : "none");
  for (const std::string &note : all.notes)
    std::puts(note.c_str());
}

int main(int, char **argv) {
  const std::string mode = argv[1];
  if (mode == "read")
    return show(argv[2]), 0;
  Stall &stall = *new Stall;
  isDiskSmall = mode == "full";
  if (mode == "stalled")
    trace::listen(stall);
  int *out = deviceBuffer();
  auto launchTiny = [&](int times, cudaStream_t stream = nullptr) {
    while (times-- > 0)
      tiny<<<9, 32, 0, stream>>>(out);
  };

  if (mode == "tiny" || mode == "both")
    launchTiny(1000);
  if (mode == "scatter" || mode == "both" || mode == "full" || mode == "stalled") {
    for (const int trips : {60, 60, 40})
      scatter<<<4, 512>>>(out, trips);
    MUST(cudaDeviceSynchronize());
    stall.mayGoOn = true;
  }
  if (mode == "lifetime") {
    launchTiny(1);
    gpuinst_stop();
    launchTiny(5);
    gpuinst_start();
    launchTiny(1);
    MUST(cudaDeviceReset());
    out = deviceBuffer();
    launchTiny(2);
  }
  if (mode == "graph") {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    MUST(cudaStreamCreate(&stream));
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launchTiny(1, stream);
    MUST(cudaStreamEndCapture(stream, &graph));
    MUST(cudaGraphInstantiate(&executable, graph));
    for (int replay = 0; replay < 1000; ++replay)
      MUST(cudaGraphLaunch(executable, stream));
  }
  // These calls wait in the driver for a kernel that in turn waits for the drain.
  if (mode == "blocking") {
    int *spare = deviceBuffer(), copy[1024];
    scatter<<<4, 512>>>(out, 3360);
    MUST(cudaFree(spare));
    scatter<<<4, 512>>>(out, 3360);
    launchTiny(1); // Loads the kernel.
    MUST(cudaMemcpy(copy, out, sizeof copy, cudaMemcpyDeviceToHost));
  }
}
