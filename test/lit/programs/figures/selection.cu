// A selection list, and GPUINST_SKIP, choose what is measured. The report names what was left out.
// BUILD: printf '\357\273\277# Saved on Windows.\r\nkernel:fir*\r\nkernel:scaled<2>\r\n\r\n' > %t.kernels
// BUILD: printf 'fun: inlinedStep # As typed.\rsrc:Library.h\r' > %t.functions
// BUILD: printf 'kernel:second=skip\nfun:calledStep = skip\nsrc:*/library/*=skip\n[address]\nfun:other\n' > %t.skips
// BUILD: %build -mllvm -gpuinst-select=%t.kernels %s -o %t.byKernel
// BUILD: %build -mllvm -gpuinst-select=%t.functions %s -o %t.byFunction
// BUILD: %build -O0 -mllvm -gpuinst-select=%t.skips %s -o %t.bySkip
// DEFINE: %{check} = %csv %t.json --by kernel --columns kernel,global_store_requests \
// DEFINE:   | FileCheck %s --match-full-lines --implicit-check-not=, --check-prefixes=CHECK,
// RUN: %run %t.byKernel 2>&1 | FileCheck %s --check-prefix=SUMMARY
// RUN: %{check}KERNELS
// RUN: %run %t.byFunction && %{check}FUNCTIONS
// RUN: %run %t.bySkip && %{check}SKIPS
// CHECK: kernel,global_store_requests
#include "Inputs/Launch.h"
#include "Inputs/library/Library.h"

#include <gpuinst/gpuinst.h>

// Each part makes its own power of two of stores, so a sum says which were measured.
#define STORE(data, times)                                                                         \
  for (int i = 0; i < (times); ++i)                                                                \
  (data)[32 * i + threadIdx.x] = i

__device__ void inlinedStep(int *data) { STORE(data, 2); }
__device__ __noinline__ void calledStep(int *data) { STORE(data, 4); }
GPUINST_SKIP __device__ void optedOutStep(int *data) { STORE(data, 8); }

// KERNELS-DAG: first,23
// FUNCTIONS-DAG: first,3
// SKIPS-DAG: first,18
__global__ void first(int *data, int) {
  library::clear(data, threadIdx.x);
  inlinedStep(data + 1024);
  calledStep(data + 2048);
  optedOutStep(data + 3072);
  STORE(data + 4096, 16);
}

// Unoptimised, the skipped kernels still call the measured function.
// FUNCTIONS-DAG: second,2
// SKIPS-DAG: <unknown kernel>,4
__global__ void second(int *data, int) { inlinedStep(data); }

// KERNELS-DAG: scaled<2>,2
// FUNCTIONS-DAG: scaled<2>,0
// FUNCTIONS-DAG: scaled<3>,0
// SKIPS-DAG: scaled<2>,2
// SKIPS-DAG: scaled<3>,3
template <int times> __global__ void scaled(int *data, int) { STORE(data, times); }

GPUINST_SKIP __global__ void optedOut(int *data, int) { inlinedStep(data); }

// SUMMARY-DAG: second{{.*}}the selection list does not name it
// SUMMARY-DAG: optedOut{{.*}}it is marked GPUINST_SKIP
int main() { launchEach(first, second, scaled<2>, scaled<3>, optedOut); }
