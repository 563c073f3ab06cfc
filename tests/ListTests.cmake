# CTest runs this for each call of ferry_register(), which sets the variables.
cmake_policy(VERSION 3.25)
list(FILTER environment INCLUDE REGEX =)
execute_process(
  COMMAND ${cmake} -E env ${environment} ${emulator} ${program} --gtest_list_tests --gtest_filter=${filter}
  OUTPUT_VARIABLE listing ERROR_QUIET)

# A suite's line is "Suite.", and each of its tests is indented. Either may end with a comment.
string(REGEX REPLACE " +#[^\n]*" "" listing "${listing}")
string(REPLACE "\n" ";" lines "${listing}")
set(tests)
foreach(line IN LISTS lines)
  if(line MATCHES "^[^ ]+\\.$")
    set(suite ${line})
  elseif(line MATCHES "^  ([^ ]+)$")
    set(test ${suite}${CMAKE_MATCH_1})
    add_test(${name}.${test} ${emulator} ${program} --gtest_brief=1 --gtest_filter=${test})
    list(APPEND tests ${name}.${test})
  endif()
endforeach()

# A program that is not built, or a device that is missing, must not pass for having no tests.
if(NOT tests)
  set(tests ${name}.HasTests)
  add_test(${tests} ${cmake} -E false)
endif()
set_tests_properties(${tests} PROPERTIES
  ENVIRONMENT "${environment}" LABELS "${tier}" RUN_SERIAL ${is_serial}
  FIXTURES_REQUIRED caches SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
