; RUN (CHECK) --ferry-passes=connect_host

; CHECK-NOT: llvm_offload_entries
; CHECK: @kernel.device = extern_weak global
; CHECK: { ptr @stub, ptr @kernel.device }
; CHECK: @llvm.global_ctors = {{.*}} @ferry_register_module.call
; CHECK: @kernel = alias void (), ptr @stub
%entry = type { i64, i16, i16, i32, ptr, ptr }
@name = constant [7 x i8] c"kernel\00"
@entry = constant %entry { i64 0, i16 1, i16 2, i32 0, ptr @stub, ptr @name }, section "llvm_offload_entries"
@managed = global i32 undef, !ferry.variable !0

; CHECK-LABEL: define void @stub(
; CHECK-NEXT: store i32 1, ptr @managed.device
; CHECK-NEXT: call i32 @ferry_cudaLaunchKernel(ptr @stub)
define void @stub() {
  store i32 1, ptr @managed
  call i32 @cudaLaunchKernel(ptr @stub)
  ret void
}

declare i32 @cudaLaunchKernel(ptr)

!0 = !{!"managed", i64 2, !{!"i", i64 4, i64 4, i64 2, i64 0, i64 1}, !"a.cu", i64 1}
