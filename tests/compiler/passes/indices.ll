; RUN (CHECK) --ferry-passes=lower_indices

; CHECK: @threadIdx = external hidden thread_local global
@threadIdx = external constant [3 x i32]

; CHECK-LABEL: @reads_twice(
; CHECK-NEXT: %[[OWN:.+]] = call {{.*}} @llvm.threadlocal.address.p0({{.*}} @threadIdx)
; CHECK-NEXT: %first = load i32, ptr %[[OWN]]
; CHECK-NEXT: store i32 0
; CHECK-NEXT: store i32 %first
; CHECK-NEXT: ret i32 %first
define i32 @reads_twice(ptr %p) {
  store i32 0, ptr %p
  %first = load i32, ptr @threadIdx
  store i32 %first, ptr %p
  %second = load i32, ptr @threadIdx
  ret i32 %second
}
