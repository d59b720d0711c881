// Clang runs the host pass at every optimisation level, and only on CUDA.
// RUN: %host-ir -fpass-plugin=%plugin -O0 -g %s \
// RUN:   | FileCheck %s --implicit-check-not=__gpuinst_memory_event
// RUN: %host-ir -fpass-plugin=%plugin -O3 -fgpu-rdc %s | FileCheck %s
// The debug information that names allocations does not reach the object file.
// RUN: %host-ir -fpass-plugin=%plugin -mllvm -gpuinst-policy=trace -O1 %s \
// RUN:   | FileCheck %s --implicit-check-not=DICompileUnit
// RUN: %clang -x c++ -fpass-plugin=%plugin -O2 -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=PLAIN --implicit-check-not=__gpuinst

#ifdef __CUDA__
// CHECK-DAG: @llvm.global_ctors = {{.*}}@__gpuinst_constructor
// CHECK-DAG: @__gpuinst_kernels = {{.*}}[ptr @[[STUB:.*]], ptr null]
// CHECK: define {{.*}} @[[STUB]](
// CHECK: call {{.*}} @__gpuinst_before_call(
// CHECK: call {{.*}} @cudaLaunchKernel(
__global__ void kernel() {}
#else
// PLAIN: call {{.*}} @cudaDeviceReset(
extern "C" int cudaDeviceReset();
int main() { return cudaDeviceReset(); }
#endif
