// A traced run, from its summary through the exports to the page's heat maps and histories.
// RUN: %gpuinst run --simulate --policy count,memory,trace %s -o %t.json 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TEXT
// RUN: %validate %t.json
// RUN: %gpuinst trace %t.trace | FileCheck %s --check-prefix=TEXT
// TEXT:      Array            Type        Size  Loaded Stored Atomic Sectors Untouched Reused
// TEXT-NEXT: <b>in ({{.*}})   float[8][8] 256 B 512 B  0 B    0 B    16      50%       75%
// TEXT-NEXT: out ({{.*}})     float       256 B 0 B    256 B  0 B    8       0%        0%
// TEXT-NEXT: spare ({{.*}})   int         1 KiB 0 B    0 B    0 B    0       100%      -
// TEXT: The working set is 384 B.
//
// RUN: %gpuinst trace %t.trace --format csv -o %t.csv
// RUN: count 193 < %t.csv
// RUN: FileCheck %s --check-prefix=CSV < %t.csv
// CSV: launch,kernel,block,thread,time_ns,site,access,space,address,bytes,allocation_id,allocation,offset,element,file,line
// CSV: 0,blur,1,3,{{[0-9]+,[0-9]+}},store,global,0x{{[0-9a-f]+}},4,2,out,140,35,{{.*}}arrays.cu,
// RUN: %gpuinst trace %t.trace --format cuda-mav | %python %S/Inputs/cuda_mav.py | FileCheck %s --check-prefix=MAV
// MAV: grid 2 1 1, block 32 1 1
// MAV-NEXT: <b>in: 64 elements of 4 bytes, 128 reads, 0 writes
// MAV-NEXT: out: 64 elements of 4 bytes, 0 reads, 64 writes
// RUN: not %gpuinst trace %t.trace --format csv --launch 1 -o %t.none 2>&1 | grep 'has no launch 1'
// RUN: not %gpuinst trace %t.json --format csv -o %t.none
// RUN: test ! -e %t.none
//
// RUN: %gpuinst merge %t.json %t.json -o %t.sum.json
// RUN: %validate %t.sum.json
// RUN: %gpuinst diff %t.json %t.sum.json | FileCheck %s --check-prefix=DIFF
// DIFF: Array Sectors Allocated Read Written Untouched
// DIFF-NEXT: <b>in 16 -> 32 256 B -> 512 B 512 B -> 1 KiB 0 B 128 B -> 256 B
//
// RUN: sed 's/"bytes":\[\[[0-9]*/&000000/' %t.json > %t.bad.json
// RUN: not %gpuinst report %t.bad.json 2>&1 | grep 'within the limit of 65536 cells'
//
// RUN: %gpuinst report %t.json --format html -o %t.html
// RUN: %browse %t.html | FileCheck %s --implicit-check-not ERROR
// CHECK: == Arrays
// CHECK: 256 B of device memory, float[8][8].
// CHECK: cells "Times each element was read": 8 by 8
// CHECK-COUNT-4: |abababab|
// CHECK-COUNT-4: |........|
// CHECK: == point
// CHECK: <b>in[18] · row 2, column 2
// CHECK-NEXT: Read 6 times
// CHECK-NEXT: From thread (18, 0, 0) of block (0, 0, 0) to thread (19, 0, 0) of block (1, 0, 0)
// CHECK-SAME: of blur, at {{.*}}arrays.cu:[[@LINE+22]]
// CHECK-NEXT: out[32 * blockIdx.x + lane] =
// CHECK-NEXT: Not written
// CHECK: == arrow key
// CHECK: <b>in[26]
// CHECK: == change number
// CHECK: cells "Times each element was read": 10 by 7
// CHECK: |ab........|
// CHECK: |....______|
// CHECK: == change select
// CHECK: Written once
// CHECK-NEXT: By thread (0, 0, 0) of block (0, 0, 0)
// CHECK: cells "Times each element was written": 8 by 8
// CHECK-COUNT-8: |aaaaaaaa|
// CHECK: == Addresses
// CHECK: picture "Working set": bar
// CHECK: picture "Address against time of <b>in": read
// CHECK: picture "Address against time of out": written 64
#include <gpuinst/gpuinst.h>

__global__ void blur(const volatile float *in, float *out) {
  const unsigned lane = threadIdx.x;
  out[32 * blockIdx.x + lane] = in[lane] + in[lane & ~1U];
}

int main() {
  float *in, *out;
  int *spare;
  cudaMalloc(&in, 256);
  cudaMalloc(&out, 256);
  cudaMalloc(&spare, 1024);
  gpuinst::name_array(in, "<b>in", 8, 8);
  blur<<<2, 32>>>(in, out);
  return cudaDeviceSynchronize();
}
