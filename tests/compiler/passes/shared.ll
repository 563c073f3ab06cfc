; RUN (CHECK) --ferry-passes=place_shared
; RUN (CHECKED) --ferry-passes=place_shared --ferry-check=unread

@tile = internal global [100 x float] undef, align 4, !ferry.variable !0
@flag = internal global float undef, align 4, !ferry.variable !0
@row = internal global [8 x float] undef, align 4, !ferry.variable !0

; CHECK: @ferry.shared = internal thread_local global
; CHECK: define void @first() #[[FIRST:[0-9]+]]
; CHECK-DAG: getelementptr i8, ptr %{{.+}}, i64 4096
; CHECK-DAG: getelementptr i8, ptr %{{.+}}, i64 4496
; CHECKED-LABEL: define void @first(
; CHECKED: %[[PLACE:.+]] = call ptr @ferry_place_shared(
; CHECKED: load float, ptr %[[PLACE]]
define void @first() !ferry.kernel !{} {
  load float, ptr @tile
  load float, ptr @flag
  ret void
}

; Another kernel's variable lies over the first's. It is never read, and so is not counted.
; CHECK: define void @second() #[[SECOND:[0-9]+]]
; CHECK: getelementptr i8, ptr %{{.+}}, i64 4096
define void @second() !ferry.kernel !{} {
  store float 0.0, ptr @row
  ret void
}

; CHECK: #[[FIRST]] = { "ferry-shared-bytes"="404" }
; CHECK: #[[SECOND]] = { "ferry-shared-bytes"="0" }
!0 = !{!"tile", i64 4, !{!"f", i64 4, i64 4, i64 4, i64 0, i64 1}, !"a.cu", i64 1}
