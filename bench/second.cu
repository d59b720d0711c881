// A second set of ordinary kernels, of other kinds than suite.cu's. Needs sm_80.
#include "Harness.h"

#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <mma.h>

// One query a thread, 32 dimensions a head, keys and values in tiles, softmax kept up as it goes.
__global__ void attention(const float *q, const float *k, const float *v, float *out, int length) {
  constexpr int dim = 32, tile = 64;
  __shared__ float keys[tile][dim], values[tile][dim];
  const int head = blockIdx.y * length * dim,
            row = head + (blockIdx.x * blockDim.x + threadIdx.x) * dim;
  float query[dim], acc[dim] = {}, peak = -1e30f, total = 0;
#pragma unroll
  for (int d = 0; d < dim; ++d)
    query[d] = q[row + d] * 0.177f;
  for (int base = 0; base < length; base += tile) {
    for (int i = threadIdx.x; i < tile * dim; i += blockDim.x) {
      keys[i / dim][i % dim] = k[head + base * dim + i];
      values[i / dim][i % dim] = v[head + base * dim + i];
    }
    __syncthreads();
    for (int j = 0; j < tile; ++j) {
      float score = 0;
#pragma unroll
      for (int d = 0; d < dim; ++d)
        score += query[d] * keys[j][d];
      const float next = fmaxf(peak, score), decay = __expf(peak - next),
                  weight = __expf(score - next);
      peak = next, total = total * decay + weight;
#pragma unroll
      for (int d = 0; d < dim; ++d)
        acc[d] = acc[d] * decay + weight * values[j][d];
    }
    __syncthreads();
  }
#pragma unroll
  for (int d = 0; d < dim; ++d)
    out[row + d] = acc[d] / total;
}

__device__ unsigned sharedAddress(const void *p) { return __cvta_generic_to_shared(p); }

__device__ void copyAsync(half *to, const half *from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(sharedAddress(to)), "l"(from));
}

__device__ void loadMatrices(unsigned (&r)[4], const half *row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(sharedAddress(row)));
}

__device__ void multiplyAdd(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
               "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

// A times B transposed. Eight warps take 64x32 each of a 128x128 tile, from two buffers in turn.
__global__ void __launch_bounds__(256) gemmMma(const half *a, const half *b, float *c, int n) {
  __shared__ __align__(16) half ta[2][128][40], tb[2][128][40];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, top = warp / 4 * 64,
            left = warp % 4 * 32;
  auto fetch = [&](int stage, int base) {
    for (int row = threadIdx.x / 4, k = threadIdx.x % 4 * 8; row < 128; row += 64) {
      copyAsync(&ta[stage][row][k], a + (blockIdx.y * 128 + row) * n + base + k);
      copyAsync(&tb[stage][row][k], b + (blockIdx.x * 128 + row) * n + base + k);
    }
  };
  float acc[4][4][4] = {};
  fetch(0, 0);
  for (int base = 0, stage = 0; base < n; base += 32, stage ^= 1) {
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    if (base + 32 < n)
      fetch(stage ^ 1, base + 32);
#pragma unroll
    for (int k = 0; k < 32; k += 16) {
      unsigned fa[4][4], fb[2][4];
#pragma unroll
      for (int i = 0; i < 4; ++i)
        loadMatrices(fa[i], &ta[stage][top + i * 16 + lane % 16][k + lane / 16 * 8]);
#pragma unroll
      for (int j = 0; j < 2; ++j)
        loadMatrices(fb[j], &tb[stage][left + j * 16 + lane % 16][k + lane / 16 * 8]);
#pragma unroll
      for (int i = 0; i < 4; ++i)
#pragma unroll
        for (int j = 0; j < 4; ++j)
          multiplyAdd(acc[i][j], fa[i], fb[j / 2][j % 2], fb[j / 2][j % 2 + 2]);
    }
  }
  c += (blockIdx.y * 128 + top + lane / 4) * n + blockIdx.x * 128 + left + lane % 4 * 2;
#pragma unroll
  for (int i = 0; i < 8; ++i)
#pragma unroll
    for (int j = 0; j < 4; ++j)
      *reinterpret_cast<float2 *>(c + i * 8 * n + j * 8) = {acc[i / 2][j][i % 2 * 2],
                                                            acc[i / 2][j][i % 2 * 2 + 1]};
}

// Each warp makes one 16x16 tile, straight from global memory.
__global__ void gemmWmma(const half *a, const half *b, float *c, int n) {
  using namespace nvcuda::wmma;
  const int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16,
            col = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> fa;
  fragment<matrix_b, 16, 16, 16, half, row_major> fb;
  fragment<accumulator, 16, 16, 16, float> acc;
  fill_fragment(acc, 0.f);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(fa, a + row * n + k, n);
    load_matrix_sync(fb, b + k * n + col, n);
    mma_sync(acc, fa, fb, acc);
  }
  store_matrix_sync(c + row * n + col, acc, n, mem_row_major);
}

__constant__ float taps[5][5] = {
    {1, 4, 6, 4, 1}, {4, 16, 24, 16, 4}, {6, 24, 36, 24, 6}, {4, 16, 24, 16, 4}, {1, 4, 6, 4, 1}};

__global__ void convolve(const float *in, float *out, int width, int height) {
  __shared__ float tile[20][20];
  const int left = blockIdx.x * 16, top = blockIdx.y * 16;
  for (int y = threadIdx.y; y < 20; y += 16)
    for (int x = threadIdx.x; x < 20; x += 16) {
      const int column = left + x - 2, row = top + y - 2;
      const bool isInside = column >= 0 && column < width && row >= 0 && row < height;
      tile[y][x] = isInside ? in[row * width + column] : 0;
    }
  __syncthreads();
  float sum = 0;
  for (int y = 0; y < 5; ++y)
    for (int x = 0; x < 5; ++x)
      sum += taps[y][x] * tile[threadIdx.y + y][threadIdx.x + x];
  out[(top + threadIdx.y) * width + left + threadIdx.x] = sum / 256;
}

// One level of a breadth-first search: each vertex of the frontier claims its unvisited neighbours.
__global__ void expandFrontier(const int *start, const int *edges, const int *level,
                               unsigned *parent, int vertices, int current) {
  const int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  if (vertex >= vertices || level[vertex] % 4 != current)
    return;
  for (int e = start[vertex]; e < start[vertex + 1]; ++e)
    if (const int next = edges[e]; level[next] % 4 > current)
      atomicMin(&parent[next], vertex);
}

// One warp a row.
__global__ void layerNorm(const half *in, const float *gain, const float *bias, half *out,
                          int width) {
  const int row = (blockIdx.x * blockDim.y + threadIdx.y) * width;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < width; i += 32) {
    const float x = __half2float(in[row + i]);
    sum += x, squares += x * x;
  }
  for (int d = 16; d; d /= 2)
    sum += __shfl_xor_sync(~0u, sum, d), squares += __shfl_xor_sync(~0u, squares, d);
  const float mean = sum / width, scale = rsqrtf(squares / width - mean * mean + 1e-5f);
  for (int i = threadIdx.x; i < width; i += 32)
    out[row + i] = __float2half((__half2float(in[row + i]) - mean) * scale * gain[i] + bias[i]);
}

__global__ void reduceTree(const float *in, float *out, int n) {
  extern __shared__ float partial[];
  const unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x * 2 + t;
  partial[t] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step)
      partial[t] += partial[t + step];
    __syncthreads();
  }
  if (t == 0)
    out[blockIdx.x] = partial[0];
}

// Exclusive sums of each 512 elements, by a sweep up a tree and one down.
__global__ void scanBlocks(const int *in, int *out) {
  __shared__ int tree[512];
  const int t = threadIdx.x, base = blockIdx.x * 512;
  tree[t] = in[base + t], tree[t + 256] = in[base + t + 256];
  for (int step = 1; step < 512; step *= 2) {
    __syncthreads();
    if (const int right = (t + 1) * 2 * step - 1; right < 512)
      tree[right] += tree[right - step];
  }
  if (t == 0)
    tree[511] = 0;
  for (int step = 256; step > 0; step /= 2) {
    __syncthreads();
    if (const int right = (t + 1) * 2 * step - 1; right < 512) {
      const int left = tree[right - step];
      tree[right - step] = tree[right];
      tree[right] += left;
    }
  }
  __syncthreads();
  out[base + t] = tree[t], out[base + t + 256] = tree[t + 256];
}

__global__ void bitonicSort(const int *in, int *out) {
  __shared__ int keys[1024];
  const unsigned t = threadIdx.x;
  keys[t] = in[blockIdx.x * blockDim.x + t];
  __syncthreads();
  for (unsigned size = 2; size <= blockDim.x; size *= 2)
    for (unsigned step = size / 2; step > 0; step /= 2) {
      if (const unsigned other = t ^ step; other > t) {
        const int mine = keys[t], theirs = keys[other];
        if ((mine > theirs) == ((t & size) == 0))
          keys[t] = theirs, keys[other] = mine;
      }
      __syncthreads();
    }
  out[blockIdx.x * blockDim.x + t] = keys[t];
}

__global__ void __launch_bounds__(128) cubSort(const int *in, int *out) {
  using Load = cub::BlockLoad<int, 128, 8, cub::BLOCK_LOAD_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, 128, 8>;
  using Store = cub::BlockStore<int, 128, 8, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Sort::TempStorage sort;
    Store::TempStorage store;
  } storage;
  int keys[8];
  Load(storage.load).Load(in + blockIdx.x * 1024, keys);
  __syncthreads();
  Sort(storage.sort).Sort(keys);
  __syncthreads();
  Store(storage.store).Store(out + blockIdx.x * 1024, keys);
}

struct Particle {
  float3 position, velocity;
  float mass;
};

__global__ void moveParticles(const Particle *in, Particle *out, int n, float dt) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Particle p = in[i];
  p.velocity.y -= 9.81f * dt;
  p.position.x += p.velocity.x * dt;
  p.position.y += p.velocity.y * dt;
  p.position.z += p.velocity.z * dt;
  if (p.position.y < 0)
    p.position.y = -p.position.y, p.velocity.y *= -0.8f;
  out[i] = p;
}

__device__ __noinline__ float interpolate(const float *table, int size, float x) {
  const float position = x * (size - 1);
  const int i = min(static_cast<int>(position), size - 2);
  return table[i] + (position - i) * (table[i + 1] - table[i]);
}

__global__ void applyCurve(const float *in, const float *table, float *out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i] = interpolate(table, 256, interpolate(table + 256, 1024, in[i]));
}

int main(int argc, char **argv) {
  constexpr int side = 4096 / SHRINK, length = std::min(side, 1024), n = 4 * side * side,
                vertices = n / 16;
  const Harness bench(argc, argv, n, vertices);
  float *a = bench.floats, *out = bench.out;
  half *h = bench.halves;
  std::vector<int> starts(vertices + 1);
  for (int v = 0; v < vertices; ++v)
    starts[v + 1] = starts[v] + 4 + 128 / (1 + mix(v) % 128);
  int *keys = bench.keys, *start = upload(starts), *outKeys = bench.outAs<int>();
  bench.run("attention", attention, {length / 128, 64 / SHRINK}, 128, 0, a, a + n / 4, a + n / 2,
            out, length);
  bench.run("gemmMma", gemmMma, {side / 128, side / 128}, 256, 0, h, h + n / 2, out, side);
  bench.run("gemmWmma", gemmWmma, {side / 128, side / 128}, {128, 4}, 0, h, h + n / 2, out,
            side / 2);
  bench.run("convolve", convolve, {side / 8, side / 16}, {16, 16}, 0, a, out, 2 * side, side);
  bench.run("expandFrontier", expandFrontier, vertices / 256, 256, 0, start, keys,
            keys + n - vertices, bench.outAs<unsigned>(), vertices, 1);
  bench.run("layerNorm", layerNorm, n / 1024 / 4, {32, 4}, 0, h, a, a + 1024, bench.outAs<half>(),
            1024);
  bench.run("reduceTree", reduceTree, n / 512, 256, 1024, a, out, n);
  bench.run("scanBlocks", scanBlocks, n / 2 / 512, 256, 0, keys, outKeys);
  bench.run("bitonicSort", bitonicSort, n / 8192, 1024, 0, keys, outKeys);
  bench.run("cubSort", cubSort, n / 4096, 128, 0, keys, outKeys);
  bench.run("moveParticles", moveParticles, n / 8 / 256, 256, 0, reinterpret_cast<Particle *>(a),
            bench.outAs<Particle>(), n / 8, 0.1f);
  bench.run("applyCurve", applyCurve, n / 16384, 256, 0, a, a, out, n);
}
