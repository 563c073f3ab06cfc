; RUN (CHECK) --ferry-passes=place_shared

; Each fits, and one is a callee's.
; CHECK: error: kernel 'kernel' has 49153 bytes of static shared memory, and the limit is 48 KiB
@own = internal global [49152 x i8] undef, !ferry.variable !0
@callees = internal global i8 undef, !ferry.variable !0

define void @helper() {
  load i8, ptr @callees
  ret void
}

define void @kernel() !ferry.kernel !{} {
  load i8, ptr @own
  call void @helper()
  ret void
}

!0 = !{!"own", i64 4, !{!"c", i64 1, i64 1, i64 2, i64 0, i64 1}, !"a.cu", i64 1}
