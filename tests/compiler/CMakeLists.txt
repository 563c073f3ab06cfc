# Each pass by itself, on a few lines of IR. A line "; RUN (PREFIX) OPTIONS" is a test: it gives those
# options to ferry-compiler, and FileCheck holds what that prints to the lines that start "; PREFIX".
find_program(FERRY_FILECHECK NAMES FileCheck-22 FileCheck HINTS /usr/lib/llvm-22/bin REQUIRED)
file(GLOB files CONFIGURE_DEPENDS passes/*.ll)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file IN LISTS files)
  cmake_path(GET file STEM stem)
  file(READ ${file} text)
  string(REGEX MATCHALL "RUN [^\n]+" runs "${text}")
  foreach(run IN LISTS runs)
    string(REGEX MATCH "RUN \\(([A-Z]+)\\) (.+)" run "${run}")
    set(name passes.${stem}.${CMAKE_MATCH_1})
    add_test(NAME ${name} COMMAND sh -c "\"$0\" ${CMAKE_MATCH_2} -- \"$2\" 2>&1 | \"$1\" --check-prefix=${CMAKE_MATCH_1} \"$2\""
      $<TARGET_FILE:ferry_compiler_program> ${FERRY_FILECHECK} ${file})
    set_tests_properties(${name} PROPERTIES LABELS quick)
  endforeach()
endforeach()
