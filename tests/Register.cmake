# ferry_register(NAME PROGRAM [FILTER GTEST_FILTER] [QUICK] [SERIAL] [WITH VARIABLE=VALUE...])
# Gives CTest each of the program's tests that pass the filter, as NAME.Suite.Test. They are listed
# when CTest starts, since they depend on the devices that are present.
#
# `make test` runs only those that are QUICK, and `make test-long` runs all.
function(ferry_register name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "QUICK;SERIAL" FILTER WITH)
  if(NOT arg_FILTER)
    set(arg_FILTER *)
  endif()
  set(file ${CMAKE_CURRENT_BINARY_DIR}/registered/${name}.cmake)
  file(GENERATE OUTPUT ${file} CONTENT "
set(name ${name})
set(emulator [[${CMAKE_CROSSCOMPILING_EMULATOR}]])
set(program [[$<TARGET_FILE:${program}>]])
set(filter [[${arg_FILTER}]])
set(tier $<IF:$<BOOL:${arg_QUICK}>,quick,long>)
set(is_serial ${arg_SERIAL})
set(environment [[${test_environment};${arg_WITH}]])
set(cmake [[${CMAKE_COMMAND}]])
include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ListTests.cmake]])
")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${file})
endfunction()

# ferry_endurance_test(NAME COMMAND...) runs for minutes, so plain `ctest` leaves it out.
function(ferry_endurance_test name)
  add_test(NAME ${name} COMMAND ${ARGN} CONFIGURATIONS Endurance)
  set_tests_properties(${name} PROPERTIES LABELS endurance)
endfunction()
