; RUN (WHOLE) --ferry-passes=refuse_unresolved
; RUN (RDC) --ferry-passes=refuse_unresolved --ferry-rdc

; WHOLE: a.cu:2:7: error: 'elsewhere' is not defined in this file; device code in another needs -rdc=true
; WHOLE-NEXT: a.cu:5:3: note: called by 'kernel'
; RDC: a.cu:6:9: error: 'rand' is a function of the host's
define void @helper.device() !dbg !2 {
  call void @elsewhere.device(), !dbg !DILocation(line: 2, column: 7, scope: !2)
  ret void
}

define void @kernel.device() !dbg !3 !ferry.kernel !{} {
  call void @helper.device(), !dbg !DILocation(line: 5, column: 3, scope: !3)
  call i32 @rand.device(), !dbg !DILocation(line: 6, column: 9, scope: !3)
  ret void
}

declare void @elsewhere.device()
declare i32 @rand.device() "ferry-system"

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "a.cu", directory: "/")
!2 = distinct !DISubprogram(name: "helper", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!3 = distinct !DISubprogram(name: "kernel", file: !1, line: 4, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !DISubroutineType(types: !{})
