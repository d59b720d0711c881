// ptxas unrolls a loop with a constant step into copies for four trips, two and one. The requests
// are then those of the copies that each lane runs, which a GPU's counters confirm.
// BUILD: %build -O3 %s -o %t
// RUN: %run %t
// RUN: %csv %t.json --by kernel --columns kernel,global_load_requests,global_load_sectors \
// RUN:   | FileCheck %s --match-full-lines
#include "Inputs/Launch.h"

// In block b, 8 lanes make b + 2 trips and 24 lanes one fewer. Rolled, that is 2, 3, 4, 5, 6, 7 and
// 8 requests. Unrolled, the copies for 1|2, 2+1, 4|2+1, 4+1, 4+2|1, 4+2+1 and 4+4|2+1 make 3, 3, 7,
// 5, 7, 7 and 11.
// CHECK-DAG: strides,43,119
__global__ void strides(float *data, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < int(blockIdx.x) * 32 + n + 35; i += 32)
    sum += data[i];
  data[1024 + threadIdx.x] = sum;
}

// CHECK-DAG: unsignedStrides,43,119
__global__ void unsignedStrides(float *data, int n) {
  float sum = 0;
  for (unsigned i = threadIdx.x; i < blockIdx.x * 32 + n + 35; i += 32)
    sum += data[i];
  data[1024 + threadIdx.x] = sum;
}

// Two words of each vector, which ptxas loads apart: twice the requests, and 16 sectors a full warp.
// CHECK-DAG: sparse,86,952
__global__ void sparse(float4 *data, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < int(blockIdx.x) * 32 + n + 35; i += 32)
    sum += data[i].x * data[i].w;
  data[1024 + threadIdx.x].x = sum;
}

// Lanes of 1 to 4 trips: four requests of 8 lanes, two of 16, and one of 16 on trips 0 and 2. Each
// lane has a sector to itself.
// CHECK-DAG: ragged,7,80
__global__ void ragged(float *data, int n) {
  float sum = 0;
  for (int i = 0; i < int(threadIdx.x % (n - 1)) * 512 + n; i += 512)
    sum += data[i + threadIdx.x * 8];
  data[4096 + threadIdx.x] = sum;
}

// Under a constant bound the first trip comes before the copies. 20 lanes make 6 trips and the rest
// 5, which is 1, 4 and 1 requests.
// CHECK-DAG: tile,6,23
__global__ void tile(float *data, int n) {
  __shared__ float held[180];
  for (int i = threadIdx.x; i < 180; i += 32)
    held[i] = data[i / 32 * n * 64 + i % 32];
  __syncthreads();
  data[4096 + threadIdx.x] = held[n];
}

int main() {
  launch(strides, 7);
  launch(unsignedStrides, 7);
  launch(sparse, 7);
  launchEach(ragged, tile);
}
