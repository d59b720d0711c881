// Every event, filter and kind of map: derived, evaluated in place among all the policies, and
// unoptimised.
// BUILD: %build --probe %S/Inputs/tour.cu %s -o %t
// BUILD: %build --probe %S/Inputs/tour.cu -mllvm -gpuinst-plan=plain -g \
// BUILD:   --policy count,memory,timeline,calls,prefetch,trace %s -o %t.plain
// BUILD: %build --probe %S/Inputs/tour.cu -O0 %s -o %t.O0
// DEFINE: %{maps} = for map in events filtered threads values loaded halves lanes warps; \
// DEFINE:   do %csv %t.json --map $map; done | FileCheck %s --match-full-lines
// RUN: %run %t && %{maps}
// RUN: grep -q '"complete": *true' %t.json
// RUN: %run %t.plain && %{maps}
// RUN: %run %t.O0 && %{maps}
#include "../launch/Inputs/Known.h"

// CHECK:      kernel,entries,exits,warps,calls,returns,trips,branches,barriers,loads,stores,atomics
// CHECK-DAG:  first,40,40,2,240,240,160,0,2,200,40,0
// CHECK-DAG:  second,32,32,1,160,160,0,0,0,128,0,0
// CHECK-DAG:  diverge,32,32,1,0,0,0,2,0,0,0,1

// CHECK:      kernel,inKernel,inFunction,inLines,elsewhere
// CHECK-DAG:  first,0,40,160,0
// CHECK-DAG:  second,128,32,0,0

// CHECK:      kernel,thread,deepest,sum
// CHECK-DAG:  first,39,2,1013
// CHECK-DAG:  second,31,4,1013
// CHECK-DAG:  diverge,0,0,1000

// CHECK:      kernel,leastOperand,mostOld,leastFloat,mostFloat,wide
// CHECK-NEXT: diverge,-5,7,-9.5,20.5,545357767376896

// CHECK:      kernel,value,size,loaded
// CHECK-NEXT: first,-7,4,40
// CHECK-NEXT: first,-3,4,40
// CHECK-NEXT: first,-2,4,40
// CHECK-NEXT: first,-1,4,40
// CHECK-NEXT: first,0,4,40

// CHECK:      kernel,index,halves_count,halves_min,halves_median,halves_mean,halves_max,{{.*}}
// CHECK-NEXT: first,0,24,0,12,16.83{{.*}},39,{{.*}}
// CHECK-NEXT: first,1,16,16,24,23.5,31,{{.*}}

// CHECK:      kernel,warp,lanes
// CHECK-NEXT: first,0,32
// CHECK-NEXT: first,1,8
// CHECK:      kernel,block,warps
// CHECK-NEXT: first,0,2

__device__ __noinline__ int called(const volatile int *in) { return in[7]; }
__device__ int inlined(const volatile int *in, int at);
__device__ int outer(const volatile int *in) { return called(in) + 1; }

__device__ __noinline__ int descend(const volatile int *in, int steps) {
  return steps == 0 ? 0 : descend(in, steps - 1) * 3 + in[steps];
}
__device__ int (*volatile pointer)(const volatile int *, int) = descend;

__global__ void first(const int *in, int *out) {
  __shared__ int tile[64];
  int sum = outer(in);
#pragma unroll
  for (int trip = 0; trip < 4; ++trip)
    sum += inlined(in, trip);
  tile[threadIdx.x] = sum;
  __syncthreads();
  out[threadIdx.x] = tile[39 - threadIdx.x];
}

__global__ void second(const int *in, int *out, int (*through)(const volatile int *, int)) {
  out[threadIdx.x] = called(in) + through(in, 3);
}

__global__ void diverge(int *in, float *out) {
  if (threadIdx.x == 0)
    out[0] = atomicAdd(in + 7, -5) * 0.5F;
  else
    __stcg(out + threadIdx.x, threadIdx.x - 10.5F);
}

int main() {
  int *in = deviceBuffer(), *out = deviceBuffer();
  const int numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
  MUST(cudaMemcpy(in, numbers, sizeof numbers, cudaMemcpyHostToDevice));
  int (*through)(const volatile int *, int) = nullptr;
  MUST(cudaMemcpyFromSymbol((void *)&through, (const void *)&pointer, sizeof through));
  first<<<1, 40>>>(in, out);
  second<<<1, 32>>>(in, out, through);
  diverge<<<1, 32>>>(in, (float *)out);
  MUST(cudaDeviceSynchronize());
}

#line 1 "marked.cu"
__device__ int inlined(const volatile int *in, int at) {
  const int value = in[at];
  return value;
}
