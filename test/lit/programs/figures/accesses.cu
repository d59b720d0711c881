// Each kind of access is costed as the machine makes it. A check gives requests, sectors or
// wavefronts, and their ideal; those that start with OPT hold for optimised code only.
// BUILD: %build -O0 --policy memory %s -o %t.O0
// BUILD: %build -O2 -g %s -o %t.O2
// BUILD: %build -O3 %s -o %t.O3
// DEFINE: %{figures} = %csv %t.json --by kernel --columns kernel
// DEFINE: %{check} = FileCheck %s --match-full-lines --check-prefixes
// DEFINE: %{also} =
// DEFINE: %{all} = for kind in load store atomic; do \
// DEFINE:     %{figures},global_${kind}_requests,global_${kind}_sectors,global_${kind}_ideal_sectors \
// DEFINE:     | %{check} ${kind^^}%{also} || exit; \
// DEFINE:   done; kind=shared; \
// DEFINE:   %{figures},shared_load_requests,shared_wavefronts,shared_ideal_wavefronts \
// DEFINE:     | %{check} SHARED%{also}
// RUN: %run %t.O0
// RUN: %{all}
// REDEFINE: %{also} = ,OPT-${kind^^}
// RUN: %run %t.O2
// RUN: %{all}
// RUN: %run %t.O3
// RUN: %{all}
// RUN: %{figures},local_load_requests,local_store_requests | %{check} LOCAL
// RUN: %csv %t.json --columns kernel,line,global_load_requests,global_store_requests \
// RUN:   | %{check} LINE --implicit-check-not='{{^[a-zA-Z]+,0,.*}}'
// RUN: grep -q '"complete": *true' %t.json
#include "Inputs/Launch.h"

// LOAD-DAG: strided,1,20,4
// STORE-DAG: strided,1,5,4
__global__ void strided(int *data, int n) { data[1025 + threadIdx.x] = data[threadIdx.x * n]; }

// LOAD-DAG: broadcast,1,1,1
// STORE-DAG: broadcast,1,1,1
__global__ void broadcast(char *data, int n) { data[32 + threadIdx.x] = data[n]; }

// OPT-LOAD-DAG: vector,1,16,16
// OPT-STORE-DAG: vector,1,16,16
__global__ void vector(float4 *data, int) {
  const float4 value = data[threadIdx.x];
  data[32 + threadIdx.x] = {value.y, value.x, value.w, value.z};
}

// The vectorizer masks the unused element.
// OPT-LOAD-DAG: masked,1,16,16
__global__ void masked(float4 *data, int) {
  const float4 value = data[threadIdx.x];
  data[32 + threadIdx.x].x = value.x + value.y + value.w;
}

// LOAD-DAG: hinted,3,28,24
// STORE-DAG: hinted,1,4,4
__global__ void hinted(int *data, int) {
  const int4 wide = __ldcg(reinterpret_cast<int4 *>(data) + threadIdx.x);
  const int sum = __ldcs(data + 2 * threadIdx.x) + __ldg(data + 128 + threadIdx.x);
  __stcs(data + 1024 + threadIdx.x, sum + wide.x + wide.y + wide.z + wide.w);
}

// LOAD-DAG: assembly,1,5,4
// STORE-DAG: assembly,1,8,8
__global__ void assembly(int *data, int) {
  int value;
  asm volatile("ld.global.s32 %0, [%1+4];" : "=r"(value) : "l"(data + threadIdx.x));
  asm volatile("st.global.v2.s32 [%0], {%1, %1};" ::"l"(data + 64 + 2 * threadIdx.x), "r"(value));
}

// ATOMIC-DAG: atomics,3,40,12
__global__ void atomics(int *data, int n) {
  atomicAdd(data + threadIdx.x, n);
  atomicCAS(data + 32 + 8 * threadIdx.x, 0, n);
  atomicAdd_block(data + 1024 + threadIdx.x, n);
}

// ptxas sends one lane's sum for the warp.
// OPT-ATOMIC-DAG: oneCounter,1,1,1
__global__ void oneCounter(int *data, int) { atomicAdd(data, 1); }

__device__ int pop(int *top) { return atomicAdd(top, -1); }
__device__ int (*volatile popper)(int *) = pop;

// Behind a function pointer ptxas cannot see that the lanes agree, and each takes a sector.
// ATOMIC-DAG: hiddenCounter,1,32,1
__global__ void hiddenCounter(int *data, int) { data[32 + threadIdx.x] = popper(data); }

template <class T, int count> struct Block {
  T items[count];
};

template <class T> __device__ void copy(T *data) { data[32 + threadIdx.x] = data[threadIdx.x]; }

// LOAD-DAG: shortCopy,3,36,12
// STORE-DAG: shortCopy,3,36,12
__global__ void shortCopy(Block<int, 3> *data, int) { copy(data); }

// LOAD-DAG: underAligned,7,49,7
// STORE-DAG: underAligned,7,49,7
__global__ void underAligned(Block<char, 7> *data, int) { copy(data); }

// LOAD-DAG: longCopy,200,6400,200
// STORE-DAG: longCopy,200,6400,200
__global__ void longCopy(Block<char, 200> *data, int) { copy(data); }

// LOAD-DAG: unknownLength,5,40,5
// STORE-DAG: unknownLength,10,80,10
__global__ void unknownLength(char *data, int n) {
  memcpy(data + 1024 + 8 * threadIdx.x, data + 8 * threadIdx.x, n);
  memset(data + 2048 + 8 * threadIdx.x, 1, n);
}

// STORE-DAG: fills,203,6409,203
__global__ void fills(char *data, int) {
  memset(data + 3 * threadIdx.x, 1, 3);
  memset(data + 1024 + 200 * threadIdx.x, 1, 200);
}

// One store with no conflict, and a load with four lanes in a bank.
// SHARED-DAG: conflicts,1,5,2
__global__ void conflicts(int *data, int n) {
  __shared__ int tile[128];
  tile[threadIdx.x] = n;
  __syncthreads();
  data[threadIdx.x] = tile[4 * threadIdx.x];
}

// ptxas makes one 16-byte load of the four, which has no conflict.
// OPT-SHARED-DAG: merged,1,5,5
__global__ void merged(int *data, int n) {
  __shared__ int tile[128];
  tile[threadIdx.x] = n;
  __syncthreads();
  const int *row = tile + 4 * threadIdx.x;
  data[threadIdx.x] = row[0] + row[1] + row[2] + row[3];
}

// Only ptxas learns the record's alignment from the first store. It makes three of each five.
// OPT-LOAD-DAG: mergedGlobal,3,72,20
// OPT-STORE-DAG: mergedGlobal,5,100,32
__global__ void mergedGlobal(int *data, int n) {
  int *record = data + 6 * threadIdx.x;
  *reinterpret_cast<int2 *>(record) = {n, n};
  __syncthreads();
  if (n > 2) {
    for (int i = 1; i < 6; ++i)
      record[i] = n + i;
    __syncthreads();
    data[1024 + threadIdx.x] = record[1] + record[2] + record[3] + record[4] + record[5];
  }
}

__device__ __noinline__ int peek(const int *anywhere) { return anywhere[threadIdx.x]; }

// Eight lanes read shared memory, eight their own array and sixteen global memory.
// LOAD-DAG: generic,1,2,2
// SHARED-DAG: generic,1,2,2
// LOCAL-DAG: generic,1,1
__global__ void generic(int *data, int n) {
  __shared__ int tile[32];
  int own[32];
  tile[threadIdx.x] = own[threadIdx.x] = n;
  const int *sources = threadIdx.x < 8 ? tile : threadIdx.x < 16 ? own : data;
  data[32 + threadIdx.x] = peek(sources);
}

__constant__ int weights[32];

// LOAD-DAG: constants,0,0,0
__global__ void constants(int *data, int n) { data[threadIdx.x] = weights[n]; }

// LOAD-DAG: localArray,5,20,20
// LOCAL-DAG: localArray,1,5
__global__ void localArray(int *data, int n) {
  int window[256];
  for (int i = 0; i < n; ++i)
    window[i * n] = data[32 * i + threadIdx.x];
  data[threadIdx.x] = window[threadIdx.x % 2 * n];
}

// The optimiser moves both accesses out of the loop, where they have no line of their own.
// LINE-DAG: hoisted,[[@LINE+4]],2,1
__global__ void hoisted(float *__restrict__ data, int n) {
  float *sum = data + 32, *scale = data;
  for (int i = 0; i < n; ++i)
    *sum = *sum * *scale + 1;
}

// The two stores become one, which keeps the earlier line.
// LINE-DAG: sunk,[[@LINE+3]],0,1
__global__ void sunk(int *data, int n) {
  if (threadIdx.x < n)
    data[threadIdx.x] = n;
  else
    data[threadIdx.x] = 2;
}

int main() {
  launchEach(strided, broadcast, vector, masked, hinted, assembly, atomics, oneCounter,
             hiddenCounter, shortCopy, underAligned, longCopy, unknownLength, fills, conflicts,
             merged, mergedGlobal, generic, constants, localArray, hoisted, sunk);
}
