// The built-in probes, all at once and with a policy, on kernels whose figures are known.
// BUILD: %build --probe gmem_bytes,threadhist,block_sched --probe tensorop_count,nan_check \
// BUILD:   --probe prefetch_next,dmat --policy count %s -o %t
// RUN: %run %t 2> %t.summary | FileCheck %s --check-prefix=STDOUT
// RUN: FileCheck %s --check-prefix=SUMMARY < %t.summary
// RUN: %if simulator %{ %validate %t.json %}
// RUN: grep -q '"complete": *true' %t.json
// RUN: %csv %t.json --map gmem_bytes --columns kernel,line,total,loaded,stored,atomic \
// RUN:   | FileCheck %s --check-prefix=BYTES
// RUN: %csv %t.json --by kernel --columns kernel,global_load_bytes,global_store_bytes \
// RUN:   | FileCheck %s --check-prefix=POLICY
// RUN: %csv %t.json --map threadhist | FileCheck %s --check-prefix=WORK
// RUN: %csv %t.json --map tensorop_count --columns kernel,line,instructions \
// RUN:   | FileCheck %s --check-prefix=TENSOR --match-full-lines
// RUN: %csv %t.json --map nan_check --columns kernel,line,nans,infinities,lowestThread \
// RUN:   | FileCheck %s --check-prefix=FAULT --match-full-lines
// RUN: %csv %t.json --map prefetch_next | FileCheck %s --check-prefix=AHEAD
// RUN: %csv %t.json --map block_sched > %t.blocks
// RUN: %python %S/Inputs/check_blocks.py %t.blocks %t.json.truth
// RUN: %csv %t.json --map accesses > %t.accesses
// RUN: %python %S/Inputs/check_accesses.py %t.accesses %t.json.truth
#include "../launch/Inputs/Known.h"

#include <cuda_fp16.h>
#include <string>

__global__ void copy(const float4 *in, float4 *out, unsigned *count, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  // BYTES-DAG: copy,[[@LINE+1]],3200,1600,1600,0
  out[i] = in[i];
  // BYTES-DAG: copy,[[@LINE+1]],400,0,0,400
  atomicAdd(count, i);
}
// POLICY: copy,1600,1600
// WORK: kernel,work_count,work_min,work_median,work_mean,work_max,work_imbalance,idleThreads,firstIdleThread
// WORK: copy,128,0,3,2.34375,3,1.28,28,100

// Thread t makes t trips with a load each, and one store.
__global__ void triangle(const float *in, float *out) {
  float sum = 0;
#pragma nounroll
  for (unsigned trip = 0; trip < threadIdx.x; ++trip)
    // A thread's third load is the first to repeat a step.
    // AHEAD: triangle,1891{{$}}
    // BYTES-DAG: triangle,[[@LINE+1]],8064,8064,0,0
    sum += in[trip * 64];
  out[threadIdx.x] = sum;
}
// WORK: triangle,64,1,{{6[0-9]}},64,127,1.984375,0,{{$}}

__global__ void multiply(double *out, int steps) {
  double a = threadIdx.x % 32, b = threadIdx.x % 32 + 1, sum[2] = {};
  for (int step = 0; step < steps; ++step)
    // TENSOR: kernel,line,instructions
    // TENSOR-NEXT: multiply,[[@LINE+2]],30
    // TENSOR-EMPTY:
    __dmma_m8n8k4_mma_f64(sum, &a, &b, sum, 1, 0);
  out[threadIdx.x] = sum[0] + 1000 * sum[1];
}

// The lines fault in the reverse of their order.
__global__ void spoil(float *out, float4 *wide, __half *halves, int stage, float zero) {
  const int t = threadIdx.x;
  // FAULT: kernel,line,nans,infinities,lowestThread
  if (stage == 2)
    // FAULT-NEXT: spoil,[[@LINE+1]],0,4,60
    halves[t] = __float2half(t < 60 ? 1 : 1e6f + zero);
  if (stage == 1)
    // FAULT-NEXT: spoil,[[@LINE+1]],1,1,9
    wide[t] = {1, 2, zero / (t - 9), 1 / (t - 11 + zero)};
  if (stage == 0)
    // SUMMARY: Probe nan_check, map faults: 3 rows
    // SUMMARY: shipped.cu:[[@LINE+3]] spoil {{.*}} 0 1 5{{$}}
    // FAULT-NEXT: spoil,[[@LINE+2]],0,1,5
    // FAULT-EMPTY:
    out[t] = 1 / (t - 5 + zero);
}

// Each block notes its SM, and a time at its start and one at its end.
__global__ void linger(unsigned long long *notes) {
  const unsigned long long start = __nvvm_read_ptx_sreg_globaltimer();
  const unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
  // The last warp is the slowest.
  const unsigned wait = threadIdx.x < 64 ? 0 : 2000 * (block + 1);
  unsigned long long end = start;
  while (end - start < wait)
    end = __nvvm_read_ptx_sreg_globaltimer();
  if (threadIdx.x == 0)
    notes[3 * block] = __nvvm_read_ptx_sreg_smid(), notes[3 * block + 1] = start;
  if (threadIdx.x == 64)
    notes[3 * block + 2] = end;
}

int main() {
  float *in = nullptr, *out = nullptr;
  MUST(cudaMalloc(&in, 1 << 16));
  MUST(cudaMalloc(&out, 1 << 16));
  MUST(cudaMemset(in, 0, 1 << 16));
  copy<<<2, 64>>>((float4 *)in, (float4 *)out, (unsigned *)deviceBuffer(), 100);
  triangle<<<1, 64>>>(in, out);
  multiply<<<3, 64>>>((double *)out, 5);
  double products[32];
  MUST(cudaMemcpy(products, out, sizeof products, cudaMemcpyDeviceToHost));
  // Lane 5 has columns 2 and 3 of row 1: 5 * (4*9 + 5*10 + 6*11 + 7*12), and with 13 to 16.
  // STDOUT: 1621180
  std::printf("%.0f\n", products[5]);
  for (int stage = 0; stage < 3; ++stage)
    spoil<<<1, 64>>>(out, (float4 *)out, (__half *)out, stage, 0);

  unsigned long long notes[6 * 3];
  linger<<<dim3(3, 2), 96>>>((unsigned long long *)out);
  MUST(cudaMemcpy(notes, out, sizeof notes, cudaMemcpyDeviceToHost));
  FILE *truth = std::fopen((std::getenv("GPUINST_OUTPUT") + std::string(".truth")).c_str(), "w");
  for (const unsigned long long note : notes)
    std::fprintf(truth, "%llu\n", note);
  std::fprintf(truth, "%llu\n%llu\n", (unsigned long long)in, (unsigned long long)out);
  std::fclose(truth);
}
