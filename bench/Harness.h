// What the benchmarks share: random inputs, timing and checksums.
// A benchmark takes [repeats] [kernel], and prints "kernel median_ms checksum" for each kernel.
#pragma once

#include <cuda_fp16.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// Divides the side of each problem, and so its size by the square.
#ifndef SHRINK
#define SHRINK 1
#endif

__host__ __device__ inline unsigned mix(unsigned v) {
  v = (v ^ v >> 15) * 0x2c1b3c6du;
  v = (v ^ v >> 12) * 0x297a2d39u;
  return v ^ v >> 15;
}

static __global__ void setupInputs(float *floats, half *halves, int *keys, int n, int keyRange) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    floats[i] = mix(i) % 4096 / 4096.f;
    halves[i] = __float2half(mix(~i) % 64 / 64.f);
    keys[i] = mix(i * 3 + 1) % keyRange;
  }
}

static __global__ void setupChecksum(const unsigned *out, int n, unsigned *sum) {
  unsigned s = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    s += mix(out[i] + i);
  atomicAdd(sum, s);
}

inline void check(cudaError_t error, const char *file = __builtin_FILE(),
                  int line = __builtin_LINE()) {
  if (error == cudaSuccess)
    return;
  std::fprintf(stderr, "%s:%d: %s\n", file, line, cudaGetErrorString(error));
  std::exit(1);
}

template <class T> T *allocate(size_t n) {
  T *p;
  check(cudaMalloc(&p, n * sizeof(T)));
  return p;
}

template <class T> T *upload(const std::vector<T> &values) {
  T *p = allocate<T>(values.size());
  check(cudaMemcpy(p, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return p;
}

class Harness {
public:
  /// Each array has `n` elements. The floats and halves are below 1, and the keys below `keyRange`.
  Harness(int argc, char **argv, int n, int keyRange)
      : floats(allocate<float>(n)), out(allocate<float>(n)), halves(allocate<half>(n)),
        keys(allocate<int>(n)), n(n), only(argc > 2 ? argv[2] : nullptr),
        repeats(argc > 1 ? std::max(1L, std::strtol(argv[1], nullptr, 10)) : 9) {
    setupInputs<<<1024, 256>>>(floats, halves, keys, n, keyRange);
    check(cudaEventCreate(&begin));
    check(cudaEventCreate(&end));
  }

  template <class T> T *outAs() const { return reinterpret_cast<T *>(out); }

  /// Times work that writes to `out`, under the name of its main kernel.
  template <class Work> void time(const char *name, Work work) const {
    if (only && std::strcmp(only, name) != 0)
      return;
    check(cudaMemset(out, 0xff, n * sizeof(float)));
    check(cudaMemset(sum, 0, sizeof *sum));
    std::vector<float> ms(repeats);
    for (float &t : ms) {
      check(cudaEventRecord(begin));
      work();
      check(cudaGetLastError());
      check(cudaEventRecord(end));
      check(cudaEventSynchronize(end));
      check(cudaEventElapsedTime(&t, begin, end));
    }
    std::sort(ms.begin(), ms.end());
    setupChecksum<<<1024, 256>>>(outAs<unsigned>(), n, sum);
    unsigned checksum;
    check(cudaMemcpy(&checksum, sum, sizeof checksum, cudaMemcpyDeviceToHost));
    std::printf("%s %.4f %08x\n", name, ms[repeats / 2], checksum);
  }

  template <class Kernel, class... Arguments>
  void run(const char *name, Kernel kernel, dim3 grid, dim3 block, int shared,
           Arguments... arguments) const {
    time(name, [&] { kernel<<<grid, block, shared>>>(arguments...); });
  }

  float *const floats, *const out;
  half *const halves;
  int *const keys;

private:
  int n;
  const char *only;
  int repeats;
  unsigned *sum = allocate<unsigned>(1);
  cudaEvent_t begin, end;
};
