; LLVM's optimiser works out the values, and so would also show any that is left undefined.
; RUN (CHECK) --ferry-passes=lower_integers,optimize

; CHECK-LABEL: @shifts(
; CHECK-NEXT: call void (...) @see(i32 0, i32 -1, i64 2)
define void @shifts() {
  %left = shl i32 1, 32
  %right = ashr i32 -8, 40
  %wide = shl i64 1, 4294967297
  call void (...) @see(i32 %left, i32 %right, i64 %wide)
  ret void
}

; CHECK-LABEL: @divisions(
; CHECK-NEXT: call void (...) @see(i32 -1, i32 -1, i32 -2147483648, i64 4294967295)
define void @divisions() {
  %quotient = sdiv i32 7, 0
  %remainder = urem i32 7, 0
  %overflow = sdiv i32 -2147483648, -1
  %wide = udiv i64 7, 0
  call void (...) @see(i32 %quotient, i32 %remainder, i32 %overflow, i64 %wide)
  ret void
}

; CHECK-LABEL: @conversions(
; CHECK-NEXT: call void (...) @see(i8 44, i32 0, i32 -2147483648)
define void @conversions() {
  %cut = call i8 @llvm.fptoui.sat.i8.f32(float 300.0)
  %of_float = call i32 @llvm.fptosi.sat.i32.f32(float 0x7FF8000000000000)
  %of_double = call i32 @llvm.fptosi.sat.i32.f64(double 0x7FF8000000000000)
  call void (...) @see(i8 %cut, i32 %of_float, i32 %of_double)
  ret void
}

; CHECK-LABEL: @orders_zeros(
; CHECK-NEXT: @llvm.minimumnum.f32
define float @orders_zeros(float %a, float %b) {
  %least = call float @llvm.minnum.f32(float %a, float %b)
  ret float %least
}

declare void @see(...)
