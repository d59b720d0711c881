// A warp can read a clock before it waits at a barrier, so a branch stands between the two.
// RUN: %device-ir -O2 -I %root/include -fpass-plugin=%plugin %s | FileCheck %s
// RUN: %device-ir -O2 -DCALLS -fpass-plugin=%plugin -mllvm -gpuinst-policy=calls %s | FileCheck %s
#ifdef CALLS
#define GPUINST_SCOPE(name)
#else
#include <gpuinst/gpuinst.h>
#endif

// CHECK:     call {{.*}}@llvm.nvvm.barrier.cta.sync
// CHECK-NOT: @llvm.nvvm.read.ptx.sreg.clock64
// CHECK:     bra DONE
// CHECK:     @llvm.nvvm.read.ptx.sreg.clock64
__global__ void waits(int *out) {
  {
    GPUINST_SCOPE("wait");
    __syncthreads();
  }
  *out = 1;
}
