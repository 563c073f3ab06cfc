; RUN (CHECK) --ferry-passes=canonicalize_nans

; CHECK-LABEL: @pays_once(
; CHECK-NEXT: fdiv
; CHECK-NEXT: fadd
; CHECK-NEXT: %[[IS_NAN:.+]] = fcmp uno float %sum, %sum
; CHECK-NEXT: %[[MENDED:.+]] = select i1 %[[IS_NAN]], float 0x7FFFFFFFE0000000, float %sum
; CHECK-NEXT: store float %[[MENDED]]
define void @pays_once(float %a, float %b, ptr %p) {
  %quotient = fdiv float %a, %b
  %sum = fadd float %quotient, %a
  store float %sum, ptr %p
  ret void
}

; CHECK-LABEL: @copies(
; CHECK-NEXT: load
; CHECK-NEXT: ret float %bits
define float @copies(ptr %p) {
  %bits = load float, ptr %p
  ret float %bits
}

; CHECK-LABEL: @sums(
; CHECK: %[[TOTAL:.+]] = select
; CHECK: %next = fadd float %sum, %x
; CHECK-NEXT: br
; CHECK: ret float %[[TOTAL]]
define float @sums(float %x, i1 %again) {
start:
  br label %loop
loop:
  %sum = phi float [0.0, %start], [%next, %loop]
  %next = fadd float %sum, %x
  br i1 %again, label %loop, label %end
end:
  ret float %sum
}
