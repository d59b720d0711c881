// What each built-in probe leaves in the code, and that an empty one leaves nothing.
// DEFINE: %{with} = %device-ir -O3 -fpass-plugin=%plugin %s -mllvm -gpuinst-probe
// DEFINE: %{kernel} = sed -n '/^define.*@scale/,/^}/p' | FileCheck %s --check-prefix
// RUN: %{with}=gmem_bytes | %{kernel}=BYTES
// RUN: %{with}=block_sched | %{kernel}=BLOCKS
// RUN: %{with}=threadhist | %{kernel}=WORK
// RUN: %{with}=tensorop_count | %{kernel}=TENSOR
// RUN: %{with}=dmat | %{kernel}=STREAM
// RUN: %{with}=nan_check | %{kernel}=NAN
// RUN: %{with}=prefetch_next | %{kernel}=AHEAD

// RUN: echo '#include <gpuinst/probe.h>' > %t.none.cu
// RUN: (cat %t.none.cu; echo 'GPUINST_THREAD_LOCAL int n;' \
// RUN:   'GPUINST_AFTER(gpuinst::probe::Load) {} GPUINST_AFTER(gpuinst::probe::LoopTrip) { ++n; }') \
// RUN:   > %t.idle.cu
// DEFINE: %{cubin} = %clang -O3 --cuda-gpu-arch=sm_90 --cuda-device-only -c %s
// RUN: %{cubin} -o %t.plain
// RUN: %{cubin} -o %t.empty -fpass-plugin=%plugin -mllvm -gpuinst-probe=%t.none.cu,%t.idle.cu
// RUN: for each in plain empty; do llvm-readelf -x .text.scale %t.$each > %t.$each.code; done
// RUN: grep -q 0x00000100 %t.plain.code && diff %t.plain.code %t.empty.code

// A dependency file names the probe and its headers.
// RUN: echo '#include "%t.none.cu"' > %t.outer.cu
// RUN: %host-ir -fpass-plugin=%plugin -mllvm -gpuinst-probe=%t.outer.cu -MD -MF %t.d %s > /dev/null
// RUN: grep -q outer.cu %t.d && grep -q none.cu %t.d && grep -q gpuinst/probe.h %t.d

extern "C" __global__ void scale(const float *in, float *out, double *sums, int n) {
  float product = 1;
#pragma nounroll
  for (int i = 0; i < n; ++i) {
    double a = product, sum[2] = {};
    __dmma_m8n8k4_mma_f64(sum, &a, &a, sum, 1, 0);
    const float twice = product * out[i];
    sums[i] = sum[0];
    out[i] = product = twice + in[i];
  }
}

// Constant amounts are derived from the loop's trips, so the loop has no hooks.
// BYTES:      @llvm.nvvm.wmma
// BYTES-NOT:  {{call|atomicrmw}}
// BYTES:      store float
// BYTES-NEXT: = add
// TENSOR:      @llvm.nvvm.wmma
// TENSOR-NOT:  {{call|atomicrmw}}
// TENSOR:      store float
// TENSOR-NEXT: = add

// BLOCKS: globaltimer
// BLOCKS: smid
// BLOCKS: globaltimer
// BLOCKS: red.global.max.u64

// State is in registers.
// WORK-NOT: alloca
// WORK:     match.any
// WORK-NOT: alloca
// WORK:     @llvm.nvvm.wmma
// WORK-NOT: red.global
// WORK:     store float

// A hook's branch does not part a product from its sum.
// NAN:      store double
// NAN:      [[PRODUCT:%[0-9]+]] = fmul contract float
// NAN-NEXT: fadd contract float {{.*}}[[PRODUCT]]

// STREAM-NOT: alloca
// STREAM:     @llvm.nvvm.wmma
// STREAM:     globaltimer
// STREAM:     atomicrmw add
// STREAM:     store volatile
// STREAM:     load float

// AHEAD-NOT: alloca
// AHEAD:     prefetch.global.L2
// AHEAD:     load float
