// A set that guides no tuning: it is only ever measured. Needs sm_80.
#include "Harness.h"

#include <cub/device/device_reduce.cuh>
#include <cuda_pipeline.h>
#include <mma.h>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

__device__ float warpSum(float value) {
  for (int distance = 16; distance; distance /= 2)
    value += __shfl_xor_sync(~0u, value, distance);
  return value;
}

// One warp attends from a new token to a cache in pages of 16 tokens, 128 dimensions each.
__global__ void pagedAttention(const float4 *queries, const float4 *cache, const int *pages,
                               float4 *out, int pagesEach, int pageCount) {
  const int sequence = blockIdx.x * blockDim.y + threadIdx.y, lane = threadIdx.x;
  const float4 q = queries[sequence * 32 + lane];
  float4 acc = {};
  float total = 0;
  for (int p = 0; p < pagesEach; ++p) {
    const float4 *page = cache + pages[sequence * pagesEach + p] % pageCount * 1024 + lane;
    for (int token = 0; token < 16; ++token) {
      const float4 k = page[token * 32], v = page[512 + token * 32];
      const float weight = __expf(warpSum(q.x * k.x + q.y * k.y + q.z * k.z + q.w * k.w) * 0.01f);
      acc = {acc.x + weight * v.x, acc.y + weight * v.y, acc.z + weight * v.z,
             acc.w + weight * v.w};
      total += weight;
    }
  }
  out[sequence * 32 + lane] = {acc.x / total, acc.y / total, acc.z / total, acc.w / total};
}

// A times B transposed. Four warps take 32x32 each of a 64x64 tile, from three buffers in turn.
__global__ void __launch_bounds__(128) gemmStaged(const half *a, const half *b, float *c, int n) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half ta[3][64][40], tb[3][64][40];
  const int top = threadIdx.x / 64 * 32, left = threadIdx.x / 32 % 2 * 32, steps = n / 32;
  auto fetch = [&](int step) {
    for (int row = threadIdx.x / 4, k = threadIdx.x % 4 * 8; step < steps && row < 64; row += 32) {
      const int column = step * 32 + k;
      __pipeline_memcpy_async(&ta[step % 3][row][k], a + (blockIdx.y * 64 + row) * n + column, 16);
      __pipeline_memcpy_async(&tb[step % 3][row][k], b + (blockIdx.x * 64 + row) * n + column, 16);
    }
    __pipeline_commit();
  };
  fragment<accumulator, 16, 16, 16, float> acc[4];
  for (auto &tile : acc)
    fill_fragment(tile, 0.f);
  fetch(0), fetch(1);
  for (int step = 0; step < steps; ++step) {
    __pipeline_wait_prior(1);
    __syncthreads();
    fetch(step + 2);
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      fragment<matrix_a, 16, 16, 16, half, row_major> fa;
      fragment<matrix_b, 16, 16, 16, half, col_major> fb;
      load_matrix_sync(fa, &ta[step % 3][top + i / 2 % 2 * 16][i / 4 * 16], 40);
      load_matrix_sync(fb, &tb[step % 3][left + i % 2 * 16][i / 4 * 16], 40);
      mma_sync(acc[i % 4], fa, fb, acc[i % 4]);
    }
  }
  c += (blockIdx.y * 64 + top) * n + blockIdx.x * 64 + left;
#pragma unroll
  for (int i = 0; i < 4; ++i)
    store_matrix_sync(c + i / 2 * 16 * n + i % 2 * 16, acc[i], n, mem_row_major);
}

// A 3x3 convolution over all input channels, one output a thread, with a zero border.
__global__ void convolveChannels(const float *in, const float *weights, float *out, int side,
                                 int channels) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int c = 0; c < channels; ++c)
    for (int dy = -1; dy <= 1; ++dy)
      for (int dx = -1; dx <= 1; ++dx)
        if (x + dx >= 0 && x + dx < side && y + dy >= 0 && y + dy < side)
          sum += in[(c * side + y + dy) * side + x + dx] *
                 weights[(blockIdx.z * channels + c) * 9 + dy * 3 + dx + 4];
  out[(blockIdx.z * side + y) * side + x] = fmaxf(sum, 0);
}

// One step of PageRank, a warp for each vertex.
__global__ void pullRanks(const int *start, const int *edges, const float *ranks, float *out) {
  const int vertex = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  float sum = 0;
  for (int e = start[vertex] + threadIdx.x % 32; e < start[vertex + 1]; e += 32)
    sum += ranks[edges[e]];
  sum = warpSum(sum);
  if (threadIdx.x % 32 == 0)
    out[vertex] = 0.15f + 0.85f * sum;
}

__global__ void sumEmbeddings(const float *table, const int *ids, float *out, int rows, int bag) {
  float sum = 0;
  for (int i = 0; i < bag; ++i)
    sum += table[ids[blockIdx.x * bag + i] % rows * blockDim.x + threadIdx.x];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void nearestCentre(const float4 *points, const float4 *centres, int *out, int count) {
  extern __shared__ float4 held[];
  for (int c = threadIdx.x; c < count; c += blockDim.x)
    held[c] = centres[c];
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 p = points[i];
  float least = 1e30f;
  int nearest = 0;
  for (int c = 0; c < count; ++c) {
    const float x = p.x - held[c].x, y = p.y - held[c].y, z = p.z - held[c].z, w = p.w - held[c].w;
    if (const float distance = x * x + y * y + z * z + w * w; distance < least)
      least = distance, nearest = c;
  }
  out[i] = nearest;
}

__global__ void priceOptions(const float *spots, const float *strikes, float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const float spot = spots[i] + 0.5f, strike = strikes[i] + 0.5f;
    const float d = (logf(spot / strike) + 0.065f) / 0.3f;
    out[i] = spot * normcdff(d) - strike * 0.98f * normcdff(d - 0.3f);
  }
}

// 512 points a block, by Stockham's radix-2 passes between two buffers.
__global__ void fourier(const float2 *in, float2 *out) {
  __shared__ float2 data[2][512];
  const int t = threadIdx.x, base = blockIdx.x * 512;
  data[0][t] = in[base + t], data[0][t + 256] = in[base + t + 256];
  int from = 0;
  for (int span = 1; span < 512; span *= 2, from ^= 1) {
    __syncthreads();
    const int k = t & (span - 1);
    float sine, cosine;
    __sincosf(-3.14159265f * k / span, &sine, &cosine);
    const float2 a = data[from][t], b = data[from][t + 256];
    const float2 turned = {b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
    data[from ^ 1][2 * t - k] = {a.x + turned.x, a.y + turned.y};
    data[from ^ 1][2 * t - k + span] = {a.x - turned.x, a.y - turned.y};
  }
  __syncthreads();
  out[base + t] = data[from][t], out[base + t + 256] = data[from][t + 256];
}

// Linear probing, until a slot holds the key or counts as empty.
__global__ void probeTable(const int *table, const int *keys, int *out, unsigned mask) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, key = keys[i];
  unsigned slot = mix(key) & mask;
  while (table[slot] != key && table[slot] % 2 != 0)
    slot = (slot + 1) & mask;
  out[i] = slot;
}

struct Field {
  const double *from;
  double *to;
};

// A Jacobi step for each of several fields, whose pointers are in memory.
__global__ void relaxFields(const Field *fields, int side) {
  const Field field = fields[blockIdx.z];
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, i = y * side + x;
  if (x > 0 && y > 0 && x < side - 1 && y < side - 1)
    field.to[i] =
        (field.from[i - 1] + field.from[i + 1] + field.from[i - side] + field.from[i + side]) / 4;
}

int main(int argc, char **argv) {
  constexpr int side = 4096 / SHRINK, n = 4 * side * side, vertices = n / 128;
  const Harness bench(argc, argv, n, vertices);
  float *a = bench.floats, *out = bench.out;
  const auto *a4 = reinterpret_cast<const float4 *>(a);
  int *keys = bench.keys, *outKeys = bench.outAs<int>();
  std::vector<int> starts(vertices + 1);
  for (int v = 0; v < vertices; ++v)
    starts[v + 1] = starts[v] + 8 + 512 / (1 + mix(v) % 64);
  const int *start = upload(starts);
  const auto *doubles = reinterpret_cast<const double *>(a);
  const Field *fields = upload<Field>(
      {{doubles, bench.outAs<double>()}, {doubles + n / 4, bench.outAs<double>() + n / 4}});
  size_t scratchBytes = 1 << 20;
  char *scratch = allocate<char>(scratchBytes);

  bench.run("pagedAttention", pagedAttention, side / 4, {32, 4}, 0, a4, a4, keys,
            bench.outAs<float4>(), 8, n / 4096);
  bench.run("gemmStaged", gemmStaged, {side / 128, side / 128}, 128, 0, bench.halves,
            bench.halves + n / 2, out, side / 2);
  bench.run("convolveChannels", convolveChannels, {side / 256, side / 64, 16}, {32, 8}, 0, a, a,
            out, side / 8, 16);
  bench.run("pullRanks", pullRanks, vertices / 8, 256, 0, start, keys, a, out);
  bench.run("sumEmbeddings", sumEmbeddings, n / 2048, 128, 0, a, keys, out, n / 128, 20);
  bench.run("nearestCentre", nearestCentre, n / 16 / 256, 256, 2048, a4, a4, outKeys, 128);
  bench.run("priceOptions", priceOptions, n / 8192, 256, 0, a, a + n / 2, out, n / 2);
  bench.run("fourier", fourier, n / 2 / 512, 256, 0, reinterpret_cast<const float2 *>(a),
            bench.outAs<float2>());
  bench.run("probeTable", probeTable, n / 8 / 256, 256, 0, keys, keys + n / 2, outKeys, n / 8 - 1u);
  bench.run("relaxFields", relaxFields, {side / 16, side / 16, 2}, {16, 16}, 0, fields, side);
  bench.time("DeviceReduceKernel",
             [&] { check(cub::DeviceReduce::Max(scratch, scratchBytes, keys, outKeys, n)); });
  bench.time("static_kernel", [&] {
    thrust::lower_bound(thrust::cuda::par_nosync, start, start + vertices, keys, keys + n / 8,
                        outKeys);
  });
}
