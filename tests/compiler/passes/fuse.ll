; RUN (CHECK) --ferry-passes=fuse
; RUN (OFF) --ferry-passes=fuse --ferry-fmad=false
; OFF: define float @subtracts
; OFF-NOT: {{fma|contract}}

; CHECK-LABEL: @subtracts(
; CHECK-NEXT: %[[MINUS:.+]] = fneg float %a
; CHECK-NEXT: call float @llvm.fma.f32(float %[[MINUS]], float %b, float %c)
; CHECK-NEXT: ret
define float @subtracts(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %rest = fsub contract float %c, %product
  ret float %rest
}

; CHECK-LABEL: @negates(
; CHECK-NEXT: fneg float %a
; CHECK-NEXT: @llvm.fma
define float @negates(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %negated = fneg contract float %product
  %sum = fadd contract float %negated, %c
  ret float %sum
}

; CHECK-LABEL: @cancels(
; CHECK: fsub float %left, %right
define float @cancels(float %a, float %b) {
  %left = fmul contract float %a, %b
  %right = fmul contract float %b, %a
  %rest = fsub contract float %left, %right
  ret float %rest
}

; CHECK-LABEL: @needs_the_product_too(
; CHECK-NEXT: fmul float
; CHECK-NEXT: store
; CHECK-NEXT: fadd float
define float @needs_the_product_too(float %a, float %b, ptr %p) {
  %product = fmul contract float %a, %b
  store float %product, ptr %p
  %sum = fadd contract float %product, %a
  ret float %sum
}

; CHECK-LABEL: @names_its_rounding(
; CHECK-NEXT: fmul double
; CHECK-NEXT: fadd double
define double @names_its_rounding(double %a, double %b) {
  %product = fmul double %a, %b
  %sum = fadd contract double %product, %a
  ret double %sum
}
