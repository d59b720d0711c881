// Where the plan proves or derives a cost, it is the cost that the rules give. Each kernel runs as
// three blocks of one warp, so that both the first block and the usual ones count.
// BUILD: %build -O3 %s -o %t
// RUN: %run %t
// RUN: %csv %t.json --by kernel --columns \
// RUN:   kernel,global_load_requests,global_load_sectors,global_load_ideal_sectors,shared_wavefronts \
// RUN:   | FileCheck %s --match-full-lines

#include <initializer_list>

__shared__ int tile[1024];

// Lanes 2k and 2k + 1 share a sector, and lanes 8 apart an address: 4 sectors for 8 words.
// CHECK-DAG: gathered,6,24,15,0
__global__ void gathered(const int *index, int *out) {
  const int key = index[threadIdx.x] % 8;
  out[threadIdx.x] = index[key / 2 * 8 + key % 2];
}

// Eleven lanes, each in a sector of its own, need two sectors at best.
// CHECK-DAG: fewGathered,6,39,12,0
__global__ void fewGathered(const int *index, int *out) {
  if (threadIdx.x < 11)
    out[threadIdx.x] = index[index[threadIdx.x] * 8];
}

// Every third lane from word 1 on: words 1 to 31 in 4 sectors, where 11 words would fit in 2.
// CHECK-DAG: everyThird,3,12,6,0
__global__ void everyThird(const int *in, int *out) {
  if (threadIdx.x % 3 == 0)
    out[threadIdx.x] = in[blockIdx.x * 32 + threadIdx.x + 1];
}

// One store and one load, of which the doubled one has two words in each bank that it uses.
// CHECK-DAG: swizzled,0,0,0,9
__global__ void swizzled(const int *, int *out) {
  tile[threadIdx.x ^ blockIdx.x] = 1;
  __syncwarp();
  out[threadIdx.x] = tile[(threadIdx.x ^ blockIdx.x) * 2];
}

// A column for each thread has no conflict. Rows of 31 put all of the diagonal in one bank.
// CHECK-DAG: columns,3,12,12,99
__global__ void columns(const int *index, int *out) {
  const int row = index[threadIdx.x];
  tile[row * 32 + threadIdx.x] = 1;
  __syncwarp();
  out[threadIdx.x] = tile[row * 31 + threadIdx.x];
}

__device__ __noinline__ int leaf(const int *from) { return from[threadIdx.x]; }
__device__ __noinline__ int twice(const int *from) { return leaf(from) + leaf(from + 32); }

// Block b calls `twice` b times, and half of each warp calls `leaf` once more.
// CHECK-DAG: calling,9,30,30,0
__global__ void calling(const int *in, int *out) {
  for (unsigned call = 0; call < blockIdx.x; ++call)
    out[call * 32 + threadIdx.x] = twice(in + call * 64);
  if (threadIdx.x < 16)
    out[threadIdx.x] = leaf(in + 128);
}

__device__ __noinline__ int either(const int *from) { return from[threadIdx.x]; }

// Block 0 reads shared memory, block 1 global memory, and block 2 each with half of its lanes.
// CHECK-DAG: mixed,2,6,6,5
__global__ void mixed(const int *in, int *out) {
  tile[threadIdx.x] = 1;
  __syncwarp();
  out[threadIdx.x] = either(blockIdx.x == 0 || (blockIdx.x == 2 && threadIdx.x < 16) ? tile : in);
}

int main() {
  int counting[1024], *in, *out;
  for (int i = 0; i < 1024; ++i)
    counting[i] = i;
  cudaMalloc(&in, sizeof counting);
  cudaMalloc(&out, sizeof counting);
  cudaMemcpy(in, counting, sizeof counting, cudaMemcpyHostToDevice);
  for (auto kernel : {gathered, fewGathered, everyThird, swizzled, columns, calling, mixed})
    kernel<<<3, 32>>>(in, out);
  return cudaDeviceSynchronize();
}
