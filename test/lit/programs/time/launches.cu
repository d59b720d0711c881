// On a GPU, each launch keeps its identity and its span, and a straggler is never missed.
// REQUIRES: gpu
// BUILD: %build --policy timeline %s -o %t
// RUN: %run %t > %t.events
// RUN: %gpuinst report %t.json --format perfetto -o %t.trace.json
// RUN: %python %S/Inputs/check.py launches %t.json %t.events %t.trace.json
#include "../launch/Inputs/Known.h"
#include "Inputs/Spin.h"

__global__ void warm() { spinNanoseconds(300'000); }
__global__ void spanned(unsigned nanoseconds) { spinNanoseconds(nanoseconds); }
__global__ void concurrent(unsigned nanoseconds) { spinNanoseconds(nanoseconds); }

__device__ unsigned replays;
__global__ void advance() { ++replays; }
__global__ void replayed() { spinNanoseconds(20'000 * replays); }
STORING_KERNEL(brief)

__global__ void straggling() { spinNanoseconds(blockIdx.x == 50'001 ? 2'000'000 : 2000); }

template <class Capture> static void replay(cudaStream_t stream, int times, Capture capture) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  capture();
  MUST(cudaStreamEndCapture(stream, &graph));
  MUST(cudaGraphInstantiate(&executable, graph));
  for (int time = 0; time < times; ++time)
    MUST(cudaGraphLaunch(executable, stream));
  MUST(cudaStreamSynchronize(stream));
}

int main() {
  int *out = deviceBuffer();
  cudaStream_t first, second;
  cudaEvent_t begin, end;
  MUST(cudaStreamCreate(&first));
  MUST(cudaStreamCreate(&second));
  MUST(cudaEventCreate(&begin));
  MUST(cudaEventCreate(&end));

  // Behind another kernel, the events do not time the CPU's calls. The first round loads the
  // kernels, and the second has nothing between its events.
  for (const unsigned microseconds : {10, 0, 100, 100, 120, 200, 1000, 10'000}) {
    warm<<<1, 32>>>();
    MUST(cudaEventRecord(begin));
    if (microseconds != 0)
      spanned<<<128, 256>>>(1000 * microseconds);
    MUST(cudaEventRecord(end));
    MUST(cudaEventSynchronize(end));
    float milliseconds = 0;
    MUST(cudaEventElapsedTime(&milliseconds, begin, end));
    std::printf("%.0f\n", 1e6 * milliseconds);
  }

  concurrent<<<4, 64, 0, first>>>(3'000'000);
  concurrent<<<8, 32, 0, second>>>(1'000'000);
  MUST(cudaDeviceSynchronize());

  replay(first, 5, [&] {
    advance<<<1, 1, 0, first>>>();
    replayed<<<300, 128, 0, first>>>();
  });
  // More than the channel holds.
  replay(first, 30'000, [&] { brief<<<200, 64, 0, first>>>(out); });

  straggling<<<100'000, 256>>>();
  MUST(cudaDeviceSynchronize());
}
