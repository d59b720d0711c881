; The passes have names in opt, instrument once, and leave other targets alone.
; RUN: %opt -passes=gpuinst-mark,gpuinst -S < %s > %t.once
; RUN: FileCheck %s < %t.once
; RUN: %opt -passes=gpuinst-mark,gpuinst,gpuinst-mark,gpuinst -S < %s | diff - %t.once
; RUN: %opt -passes='default<O3>' -S < %s | FileCheck %s
; RUN: sed -e 's/nvptx64-nvidia-cuda/x86_64-linux-gnu/' -e 's/ptx_kernel//' %s \
; RUN:   | %opt -passes=gpuinst-mark,gpuinst,gpuinst-host -S \
; RUN:   | FileCheck %s --check-prefix=OTHER --implicit-check-not=gpuinst

; CHECK: @__gpuinst_manifest_{{.*}} = addrspace(1)
; CHECK: define {{.*}} @fill({{.*}}) {{.*}}#[[ATTRIBUTES:[0-9]+]]
; CHECK: red.global.add.u64
; CHECK: store i32 1,
; CHECK-NOT: define
; CHECK: attributes #[[ATTRIBUTES]] = {{.*}}"nvvm.maxnreg"="64"
; OTHER: define {{.*}} @fill(

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fill(ptr %out) {
  store i32 1, ptr %out
  ret void
}
