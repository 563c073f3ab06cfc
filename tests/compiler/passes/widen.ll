; RUN (CHECK) --ferry-passes=widen --ferry-target=x86_64-linux-gnu --ferry-processor=x86-64-v4
; RUN (ARM) --ferry-passes=widen --ferry-target=aarch64-linux-gnu
; RUN (DEBUG) --ferry-passes=widen --ferry-debug
; DEBUG-NOT: rows32
; DEBUG: "ferry-not-widened"="it was compiled with -G"

@threadIdx = external thread_local global [3 x i32]

; What all lanes share stays a scalar, and neighbours are one masked store. A branch on the index
; needs no vector, and is skipped when no lane takes it.
; CHECK-LABEL: define internal void @scales.rows32(
; CHECK-NOT: icmp {{.*}} <32 x
; CHECK: br i1
; CHECK: load float, ptr
; CHECK: @llvm.masked.load.v32f32
; CHECK: fmul <32 x float>
; CHECK: @llvm.masked.store.v32f32
; ARM-LABEL: define internal void @scales.rows32(
; ARM: icmp eq i32 %{{.*}}, -1
; ARM: load <32 x float>
; ARM: @llvm.cttz.i32
define void @scales(ptr %p, ptr %factor, i32 %n) !ferry.kernel !{} {
  %own = call ptr @llvm.threadlocal.address(ptr @threadIdx)
  %x = load i32, ptr %own
  %is_within = icmp slt i32 %x, %n
  br i1 %is_within, label %work, label %end
work:
  %by = load float, ptr %factor
  %at = getelementptr float, ptr %p, i32 %x
  %value = load float, ptr %at
  %product = fmul float %value, %by
  store float %product, ptr %at
  br label %end
end:
  ret void
}

; With y, there are two rows of 16.
; CHECK-LABEL: define internal void @tiles.rows16(
; CHECK-COUNT-2: @llvm.masked.store.v16i32
define void @tiles(ptr %p, i32 %width) !ferry.kernel !{} {
  %own = call ptr @llvm.threadlocal.address(ptr @threadIdx)
  %x = load i32, ptr %own
  %own_y = getelementptr i32, ptr %own, i64 1
  %y = load i32, ptr %own_y
  %row = mul i32 %y, %width
  %i = add i32 %row, %x
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 1, ptr %at
  ret void
}

; CHECK-LABEL: define internal void @shuffles.rows32(
; CHECK: shufflevector <32 x i32> %{{.*}}, <32 x i32> poison, <32 x i32> <i32 1, i32 0, i32 3, i32 2,
; CHECK-COUNT-2: @Sleef_cinz_expf16_u10avx512fnofma(
; ARM-LABEL: define internal void @shuffles.rows32(
; ARM-COUNT-8: @Sleef_cinz_expf4_u10advsimdnofma(
define void @shuffles(ptr %p) !ferry.kernel !{} {
  %rank = call i32 @ferry_thread_rank()
  %at = getelementptr i32, ptr %p, i32 %rank
  %mine = load i32, ptr %at
  %word = zext i32 %mine to i64
  %lane = and i32 %rank, 31
  %source = xor i32 %lane, 1
  %theirs = call i64 @ferry_shuffle(i32 -1, i64 %word, i32 %source)
  %real = uitofp i64 %theirs to float
  %power = call float @Sleef_cinz_expf1_u10purec(float %real)
  store float %power, ptr %at
  ret void
}

; The lanes' elements of a local array lie side by side.
; CHECK-LABEL: define internal void @keeps_an_array.rows32(
; CHECK: alloca [1024 x i8]
; CHECK: @llvm.masked.store.v32i32
; CHECK: load <32 x i32>
define void @keeps_an_array(ptr %p, i64 %i, i64 %j) !ferry.kernel !{} {
  %array = alloca [8 x i32]
  %rank = call i32 @ferry_thread_rank()
  %to = getelementptr i32, ptr %array, i64 %i
  store i32 %rank, ptr %to
  %from = getelementptr i32, ptr %array, i64 %j
  %value = load i32, ptr %from
  store i32 %value, ptr %p
  ret void
}

; CHECK-NOT: @locks.rows
; CHECK: "ferry-not-widened"="this loop may wait for another lane of the same warp"
define void @locks(ptr %lock) !ferry.kernel !{} {
  br label %try
try:
  %old = atomicrmw xchg ptr %lock, i32 1 monotonic
  %is_held = icmp ne i32 %old, 0
  br i1 %is_held, label %try, label %end
end:
  store volatile i32 0, ptr %lock
  ret void
}

declare i32 @ferry_thread_rank()
declare i64 @ferry_shuffle(i32, i64, i32)
declare float @Sleef_cinz_expf1_u10purec(float) memory(none)
