// The view of probes: a histogram, two maps drawn against time, and the tables.
// RUN: %gpuinst run --simulate --probe threadhist,block_sched,dmat %s -o %t.json
// RUN: %gpuinst report %t.json --format html -o %t.html
// RUN: %browse %t.html | FileCheck %s --implicit-check-not ERROR
// CHECK: == first view
// CHECK: Probe threadhist, map threads: 1 row
// CHECK: fill 96 0 1 0.5208 1 1.92 46 50
// CHECK: Probe block_sched, map blocks: 3 rows
// CHECK: Probe dmat, map accesses: 50 rows
// CHECK: picture "Histogram of work": bar 2
// CHECK: picture "block_sched: 3 of 3 rows of blocks": bar 3
// CHECK: picture "dmat: 50 of 50 rows of accesses": bar 50

__global__ void fill(int *out, unsigned n) {
  if (const unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n)
    out[i] = 1;
}

int main() {
  int *out = nullptr;
  cudaMalloc(&out, 50 * sizeof(int));
  fill<<<3, 32>>>(out, 50);
  return cudaDeviceSynchronize();
}
