; RUN (WHOLE) --ferry-passes=name_symbols
; RUN (RDC) --ferry-passes=name_symbols --ferry-rdc
; RUN (HIDDEN) --ferry-passes=name_symbols,hide_local_symbols

; Another file's host code may name a variable, even with no -rdc.
; HIDDEN: @count.device.local = internal global
; HIDDEN: @count.device = weak hidden alias
@count = global i32 0, !ferry.variable !0

; WHOLE: define internal void @helper.device()
; RDC: define hidden void @helper.device()
define void @helper() {
  call void @ferry_trap()
  ret void
}

; WHOLE-NOT: @unused
; RDC: define hidden void @unused.device()
define void @unused() {
  ret void
}

; WHOLE: define hidden void @kernel.device()
; HIDDEN: define internal void @kernel.device()
define void @kernel__intern__ferry() !ferry.kernel !{} {
  call void @helper()
  ret void
}

; WHOLE: declare void @ferry_trap()
declare void @ferry_trap()

!0 = !{!"count", i64 0, !{!"i", i64 4, i64 4, i64 2, i64 0, i64 1}, !"a.cu", i64 1}
