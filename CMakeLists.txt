cmake_minimum_required(VERSION 3.25)
project(ferry VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Takes data to an accelerator, runs a kernel, and brings the result back")

option(FERRY_TESTS "Build the tests" OFF)
option(FERRY_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(FERRY_PEERS "Build the benchmarks against whichever peers are installed" OFF)
option(FERRY_WERROR "Treat warnings as errors" OFF)
set(FERRY_SANITIZE "" CACHE STRING "A list for -fsanitize=, such as address,undefined")

include(GNUInstallDirs)
include(cmake/Settings.cmake)
include(cmake/Embed.cmake)

add_subdirectory(src)
add_subdirectory(cli)
if(FERRY_EXAMPLES OR FERRY_TESTS)
  add_subdirectory(examples)
endif()
if(FERRY_PEERS)
  add_subdirectory(bench)
endif()
if(FERRY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Install.cmake)
