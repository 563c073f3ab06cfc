; RUN (CHECK) --ferry-passes=lower_atomics

; CHECK-LABEL: @locks(
; CHECK: %[[HAS_SWAPPED:.+]] = extractvalue { i32, i1 } %old, 1
; CHECK: and i1 %[[HAS_SWAPPED]]
; CHECK: call void @ferry_spend_patience(i32 %
; CHECK-NEXT: fence
; CHECK-NEXT: call void @ferry_spend_patience(i32 0)
define void @locks(ptr %p) {
  %old = cmpxchg ptr %p, i32 0, i32 1 seq_cst seq_cst
  fence seq_cst
  ret void
}

; CHECK-LABEL: @adds(
; CHECK-NEXT: call float @ferry_add_atomically(ptr %p, float %x, ptr @ferry_shared_offset)
define void @adds(ptr %p, float %x) {
  atomicrmw fadd ptr %p, float %x seq_cst
  ret void
}

; CHECK-LABEL: @keeps_in_step(
; CHECK-NEXT: alloca
; CHECK-NEXT: store volatile i32 0, ptr %own
; CHECK-NEXT: call void @ferry_step(ptr %p)
; CHECK-NEXT: call void @ferry_observe_access
; CHECK-NEXT: load volatile
; CHECK-NEXT: call void @ferry_step(ptr null)
; CHECK-NEXT: store volatile
define void @keeps_in_step(ptr %p) {
  %own = alloca i32
  store volatile i32 0, ptr %own
  call void @ferry_observe_access(ptr %p, i64 4, i64 0, ptr null)
  %value = load volatile i32, ptr %p
  store volatile i32 %value, ptr %p
  ret void
}

declare void @ferry_observe_access(ptr, i64, i64, ptr)
