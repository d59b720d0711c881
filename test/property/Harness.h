// What a generated program is written in, and how it runs.
//
// A kernel's body compiles for both sides. Its control flow depends only on the thread and on
// read-only input, so the host can run each thread alone and count its loops and calls. The
// device's copy counts nothing, and is optimised as any kernel is.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <vector>

#pragma clang diagnostic ignored "-Wpass-failed"

constexpr int inputWords = 256, globalBytes = 1 << 20, sharedBytes = 16 << 10;

struct State {
  unsigned s;   ///< Steers the thread, and is the same on both sides.
  unsigned sum; ///< Of what it has loaded, which other threads race to write.
};

/// x and y are from threadIdx, t is the thread's index in its block, b the block's, and n is the
/// same for all threads.
#define PARAMETERS                                                                                 \
  const unsigned *__restrict__ in, char *global, char *shared, int x, int y, int t, int b, int n,  \
      unsigned s, unsigned sum
#define ARGUMENTS in, global, shared, x, y, t, b, n, s, sum
#define RETURN                                                                                     \
  return { s, sum }
#define CALL(function)                                                                             \
  {                                                                                                \
    const State after = function(ARGUMENTS);                                                       \
    s = after.s, sum = after.sum;                                                                  \
  }

using Word1 = unsigned char;
using Word2 = unsigned short;
using Word4 = unsigned;
using Word8 = unsigned long long;
using Word16 = unsigned __attribute__((ext_vector_type(4)));
__host__ __device__ inline unsigned fold(Word8 word) { return word ^ word >> 32; }
__host__ __device__ inline unsigned fold(Word16 word) { return word.x ^ word.y ^ word.z ^ word.w; }
__host__ __device__ inline unsigned fold(Word4 word) { return word; }
#define AT(bytes, base, index) reinterpret_cast<Word##bytes *>(base)[index]
#define LOAD(bytes, base, index) sum += fold(AT(bytes, base, index) + 0u)
#define STORE(bytes, base, index) AT(bytes, base, index) = sum
#define COPY(bytes, base, index) __builtin_memcpy(&AT(bytes, base, index), in, 3 * (bytes))
#define LOCAL(index)                                                                               \
  {                                                                                                \
    unsigned local[8] = {sum};                                                                     \
    local[s % 8] = s;                                                                              \
    sum += local[(index) % 8];                                                                     \
  }
#define MIX(value) (((value) * 0x9e3779b1u) >> 13)

struct Counts {
  unsigned long long entries, trips, calls;
};
inline std::map<int, Counts> countsByLine;

#ifdef __CUDA_ARCH__
#define COUNT(what)
#define BARRIER __syncthreads()
#define ATOMIC(bytes, base, index) atomicAdd(&AT(bytes, base, index), sum)
#else
#define COUNT(what) ++countsByLine[__LINE__].what
#define BARRIER
#define ATOMIC(bytes, base, index) STORE(bytes, base, index)
#endif

#define KERNEL(name, body)                                                                         \
  State name##OnHost(PARAMETERS) {                                                                 \
    COUNT(calls);                                                                                  \
    return body(ARGUMENTS);                                                                        \
  }                                                                                                \
  __global__ void name(const unsigned *__restrict__ in, char *global, State *out, int n) {         \
    __shared__ __align__(16) char shared[sharedBytes];                                             \
    const int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);             \
    shared[t] = 0; /* Loads from an array that is never written are undefined behaviour. */        \
    out[blockIdx.x * blockDim.x * blockDim.y * blockDim.z + t] =                                   \
        body(in, global, shared, threadIdx.x, threadIdx.y, t, blockIdx.x, n, t + n, 0);            \
  }

using Body = State(PARAMETERS);
using Kernel = void(const unsigned *, char *, State *, int);

/// Runs a body on the device and on the host, and ends the program if their results differ.
inline void run(int seed, Kernel kernel, Body body, int blocks, dim3 block, int n) {
  const int threads = block.x * block.y * block.z;
  unsigned *in;
  char *global;
  State *out;
  cudaMallocHost(&in, inputWords * sizeof *in);
  cudaMallocHost(&out, blocks * threads * sizeof *out);
  cudaMalloc(&global, globalBytes);
  for (unsigned index = 0; index < inputWords; ++index)
    in[index] = MIX(MIX(index + n));
  kernel<<<blocks, block>>>(in, global, out, n);
  bool isRight = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;

  std::vector<Word16> scratch(globalBytes / sizeof(Word16));
  auto *memory = reinterpret_cast<char *>(scratch.data());
  for (int b = 0; b < blocks; ++b)
    for (int t = 0; t < threads; ++t)
      isRight &= out[b * threads + t].s ==
                 body(in, memory, memory, t % block.x, t / block.x % block.y, t, b, n, t + n, 0).s;
  if (!isRight) {
    std::fprintf(stderr, "kernel%d failed, or computed something else\n", seed);
    std::exit(1);
  }
}

inline void printCounts() {
  for (const auto &[line, counts] : countsByLine)
    std::printf("%d,%llu,%llu,%llu\n", line, counts.entries, counts.trips, counts.calls);
}
