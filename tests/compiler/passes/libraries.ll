; RUN (EXACT) --ferry-passes=link_libc
; RUN (FAST) --ferry-passes=link_libc --ferry-fast-math
; RUN (THREADS) --ferry-passes=link_threads

; EXACT: call float @ferry_libc_sinf(float %x)
; FAST: call float @ferry_libc___sinf(float %x)
; EXACT: %[[NARROW:.+]] = fptrunc x86_fp80 %wide to double
; EXACT: call double @ferry_libc_cos(double %[[NARROW]])
; EXACT: call i32 @rand.device()
define void @caller(float %x, x86_fp80 %wide) {
  call float @sinf.device(float %x)
  call x86_fp80 @cosl.device(x86_fp80 %wide)
  call i32 @rand.device()
  call void @ferry_barrier(i32 0)
  ret void
}

; EXACT: define internal {{.*}} @ferry_libc_sinf(
; EXACT: @Sleef_cinz_sinf1
; EXACT-NOT: @ferry_libc_tanf
; THREADS: define internal void @ferry_barrier(
; THREADS-NOT: @ferry_shuffle
declare float @sinf.device(float)
declare x86_fp80 @cosl.device(x86_fp80)
declare i32 @rand.device()
declare void @ferry_barrier(i32)
