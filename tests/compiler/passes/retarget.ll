; RUN (CHECK) --ferry-passes=retarget --ferry-target=aarch64-linux-gnu
target triple = "nvptx64-nvidia-cuda"

; CHECK: target triple = "aarch64
; CHECK: @count = global i32 5
@count = addrspace(1) global i32 5

; CHECK-LABEL: define void @kernel(ptr %out)
; CHECK-NEXT: store i32 1, ptr @count
; CHECK-NEXT: call void @ferry_barrier(i32 0)
; CHECK-NEXT: fence syncscope("singlethread") seq_cst
; CHECK-NEXT: fence seq_cst
; CHECK-NEXT: atomicrmw add ptr %out, i32 1 syncscope("singlethread")
define ptx_kernel void @kernel(ptr noalias %out) convergent {
  store i32 1, ptr addrspacecast (ptr addrspace(1) @count to ptr)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void @llvm.nvvm.membar.cta()
  call void @llvm.nvvm.membar.gl()
  %scoped = call ptr @ferry_at_block_scope(ptr %out)
  atomicrmw add ptr %scoped, i32 1 monotonic
  ret void
}

; CHECK-LABEL: define void @prints(
; CHECK: store double %x, ptr
; CHECK: call i32 @printf(ptr %format, ptr %
define void @prints(ptr %format, double %x) {
  call i32 (ptr, ...) @printf(ptr %format, double %x)
  ret void
}

declare ptr @ferry_at_block_scope(ptr)
declare i32 @printf(ptr, ...)
