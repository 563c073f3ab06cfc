; RUN (CHECK) --ferry-passes=lower_long_double

; CHECK: %[[X:.+]] = fptrunc x86_fp80 %x to double
; CHECK: %[[Y:.+]] = fptrunc x86_fp80 %y to double
; CHECK: %[[SUM:.+]] = fadd contract double %[[X]], %[[Y]]
; CHECK: fpext double %[[SUM]] to x86_fp80
define x86_fp80 @add(x86_fp80 %x, x86_fp80 %y) {
  %sum = fadd contract x86_fp80 %x, %y
  ret x86_fp80 %sum
}

; CHECK: %[[ROUNDED:.+]] = sitofp i64 %n to double
; CHECK: fpext double %[[ROUNDED]] to fp128
define fp128 @convert(i64 %n) {
  %real = sitofp i64 %n to fp128
  ret fp128 %real
}
