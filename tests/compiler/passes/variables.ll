; RUN (CHECK) --ferry-passes=list_variables
; RUN (CHECKED) --ferry-passes=list_variables --ferry-check=unread
; RUN (MODULE) --ferry-passes=list_variables --ferry-module

; CHECK: @count.device = externally_initialized global i32 5
; CHECK: @[[FIVE:.+]] = private constant i32 5
; CHECK: { ptr @count.device, ptr @[[FIVE]], i64 4,
; CHECK-NOT: ptr @text
; CHECK: @ferry_module = constant
; CHECKED: @count.device = externally_initialized global <{ i32, [8192 x i8] }>
; CHECKED: { ptr @text, ptr null, i64 2,
@count.device = constant i32 5, !ferry.variable !0
@text = private unnamed_addr constant [2 x i8] c"a\00"

; MODULE-LABEL: @reads(
; MODULE-NEXT: %[[ADDRESS:.+]] = load ptr, ptr @ferry.record
; MODULE-NEXT: load i32, ptr %[[ADDRESS]]
define i32 @reads() {
  %value = load i32, ptr @count.device
  ret i32 %value
}

!0 = !{!"count", i64 1, !{!"i", i64 4, i64 4, i64 2, i64 0, i64 1}, !"a.cu", i64 1}
