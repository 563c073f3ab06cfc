; RUN (CHECK) --ferry-passes=track_positions
; RUN (CHECKED) --ferry-passes=track_positions --ferry-check=unread

; The join comes before an arm in the text, and after both in the order of the sites.
; CHECK: @[[LEFT:.+]] = private constant {{.*}} i32 1 }
; CHECK: @[[RIGHT:.+]] = private constant {{.*}} i32 2 }
; CHECK: @[[JOIN:.+]] = private constant {{.*}} i32 3 }
; CHECK-LABEL: @branches(
; CHECK: left:
; CHECK: store ptr @[[LEFT]],
; CHECK: join:
; CHECK: store ptr @[[JOIN]],
; CHECK: right:
; CHECK: store ptr @[[RIGHT]],
define void @branches(i1 %condition) {
  br i1 %condition, label %left, label %right
left:
  call i32 @ferry_converge()
  br label %join
join:
  call i32 @ferry_converge()
  ret void
right:
  call i32 @ferry_converge()
  br label %join
}

; CHECK-LABEL: @loops(
; CHECK: %[[CALLERS:.+]] = call ptr @ferry_frame()
; CHECK: %round = phi i64
; CHECK: store i64 %round,
; CHECK: call void @ferry_set_frame(
; CHECK-NEXT: call void @branches(
; CHECK-NEXT: call void @ferry_set_frame(ptr %[[CALLERS]])
define void @loops(i1 %again) {
  br label %loop
loop:
  call void @branches(i1 %again)
  br i1 %again, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @never_converges(
; CHECK-NOT: ferry_set_frame(ptr %
; CHECKED-LABEL: @never_converges(
; CHECKED: @ferry_observe_access(ptr %p, i64 4, i64 0, ptr @ferry.record
; CHECKED: call void @ferry_set_frame(
; CHECKED-NEXT: call void @ferry_barrier(
define void @never_converges(ptr %p) {
  call void @ferry_observe_access(ptr %p, i64 4, i64 0, ptr null)
  call void @ferry_barrier(i32 0)
  ret void
}

declare i32 @ferry_converge()
declare void @ferry_barrier(i32)
declare void @ferry_observe_access(ptr, i64, i64, ptr)
