; RUN (CHECK) --ferry-passes=refuse_unresolved

@threadIdx = external global [3 x i32]
@_ZL5limit.device = external constant i32

; CHECK: error: 'limit' is a variable of the host's
define i32 @kernel.device() {
  load i32, ptr @threadIdx
  call void asm sideeffect "", "~{memory}"()
  %limit = load i32, ptr @_ZL5limit.device
  ret i32 %limit
}
