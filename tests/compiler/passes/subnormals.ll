; RUN (FTZ) --ferry-passes=flush_subnormals,optimize --ferry-ftz
; RUN (FAST) --ferry-passes=flush_subnormals,optimize --ferry-ftz --ferry-fast-math
; RUN (KEPT) --ferry-passes=flush_subnormals,optimize

; In turn: -2^-127 * 2, 2^-126 / 2, 2^126 / 2^127, and a subnormal double.
; FTZ: @see(float -0.000000e+00, float 0.000000e+00, float 5.000000e-01, double 9.881310e-324)
; FAST: @see(float -0.000000e+00, float 0.000000e+00, float 0.000000e+00, double 9.881310e-324)
; KEPT: @see(float 0xB810000000000000, float 0x3800000000000000, float 5.000000e-01,
define void @calculates() {
  %of_operand = fmul float 0xB800000000000000, 2.0
  %of_result = fdiv float 0x3810000000000000, 2.0
  %by_large = fdiv float 0x47D0000000000000, 0x47E0000000000000
  %double = fmul double 0x0000000000000001, 2.0
  call void (...) @see(float %of_operand, float %of_result, float %by_large, double %double)
  ret void
}

declare void @see(...)
