; RUN (CHECK) --ferry-passes=take_turns

; What only the arguments decide is computed once. A value that is needed after the barrier waits in
; the warp's frame, and a vector that one scalar gives is made again.
; CHECK-LABEL: @entry(
; CHECK: alloca i8, i64
; CHECK: %twice = shl i32 %n, 1
; CHECK: switch i32
; CHECK: %loaded = load <32 x i32>, ptr %p
; CHECK: store <32 x i32> %loaded, ptr
; CHECK-NOT: call void @ferry_suspend
; CHECK-DAG: %[[KEPT:.+]] = load <32 x i32>, ptr
; CHECK-DAG: %[[AGAIN:.+]] = insertelement <32 x i32> zeroinitializer, i32 %twice
; CHECK: %sum = add <32 x i32> %[[KEPT]], %[[AGAIN]]
define void @entry(ptr %current, ptr %first, i64 %count, ptr %p, i32 %n) {
  %warp = call ptr @ferry_for_each_warp(ptr %current, ptr %first, i64 %count)
  %twice = shl i32 %n, 1
  %loaded = load <32 x i32>, ptr %p
  br label %rest
rest:
  %vector = insertelement <32 x i32> zeroinitializer, i32 %twice, i64 0
  call void @ferry_suspend(i32 0)
  %sum = add <32 x i32> %loaded, %vector
  store <32 x i32> %sum, ptr %warp
  ret void
}

declare ptr @ferry_for_each_warp(ptr, ptr, i64)
declare void @ferry_suspend(i32)
