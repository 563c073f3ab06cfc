find_package(GTest REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CUDAToolkit QUIET)

add_library(test_support STATIC support/expect.cpp support/main.cpp support/scratch.cpp)
target_include_directories(test_support PUBLIC . ../include)
target_link_libraries(test_support PUBLIC GTest::gmock)

# Optimising the tests' own code would only make the build slow.
add_compile_options(-O1)

function(ferry_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  # LeakSanitizer guesses at the thread-local blocks of loaded drivers, and crashes on a bad guess.
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    ASAN_OPTIONS=intercept_tls_get_addr=0
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp)
endfunction()

# Through the shared library and the public headers, on every device that is present.
ferry_test(conformance_tests
  conformance/add_test.cpp
  conformance/arguments_test.cpp
  conformance/cache_test.cpp
  conformance/compile_test.cpp
  conformance/cuda_language_test.cpp
  conformance/device_test.cpp
  conformance/fault_test.cpp
  conformance/grid_test.cpp
  conformance/mapping_test.cpp
  conformance/memory_test.cpp
  conformance/mirror_property_test.cpp
  conformance/mirror_test.cpp
  conformance/mirror_types_test.cpp
  conformance/opencl_test.cpp
  conformance/queue_test.cpp
  conformance/transfer_test.cpp
  conformance/transpose_test.cpp
  support/devices.cpp)
target_link_libraries(conformance_tests PRIVATE ferry::ferry ${CMAKE_DL_LIBS})
target_include_directories(conformance_tests SYSTEM PRIVATE ${FERRY_OPENCL_INCLUDE_DIR})
target_compile_definitions(conformance_tests PRIVATE CL_TARGET_OPENCL_VERSION=120)

add_test(NAME offsets_tests COMMAND conformance_tests --gtest_brief=1 --gtest_filter=Mirror*opencl*)
get_property(environment TEST conformance_tests PROPERTY ENVIRONMENT)
set_property(TEST offsets_tests PROPERTY ENVIRONMENT ${environment} FERRY_OPENCL_SVM=0)

# The insides, and devices that misbehave on purpose.
ferry_test(unit_tests
  unit/cpu_test.cpp
  unit/disk_cache_test.cpp
  unit/executor_test.cpp
  unit/holders_test.cpp
  unit/nvrtc_test.cpp
  unit/rewrite_test.cpp
  unit/rigged_device.cpp
  unit/runtime_test.cpp
  unit/scalar_test.cpp
  unit/source_test.cpp
  unit/tools_test.cpp
  unit/verify_test.cpp)
target_link_libraries(unit_tests PRIVATE ferry_internal)

# The command and the examples, as processes.
ferry_test(command_tests command/command_test.cpp command/process.cpp support/devices.cpp)
target_link_libraries(command_tests PRIVATE ferry::ferry nlohmann_json::nlohmann_json)

# Whole CUDA and OpenCL programs, through ferry run and ferry cc.
ferry_test(program_tests
  command/cc_test.cpp command/descriptions_test.cpp command/process.cpp command/project.cpp
  command/recorded_test.cpp command/run_test.cpp command/sources_test.cpp)
target_link_libraries(program_tests PRIVATE ferry::ferry nlohmann_json::nlohmann_json)
target_compile_definitions(program_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(TARGET CUDA::cudart_static AND TARGET CUDA::nvrtc)
  target_sources(conformance_tests PRIVATE conformance/cuda_interop_test.cpp)
  target_link_libraries(conformance_tests PRIVATE CUDA::cudart_static)
  target_sources(unit_tests PRIVATE unit/cuda_declarations_test.cpp)
  target_link_libraries(unit_tests PRIVATE CUDA::toolkit)
else()
  message(STATUS "No CUDA toolkit, so no tests beside its runtime or against its headers")
endif()

# The code that copies, built again with ThreadSanitizer. The rest comes from the plain library.
if(NOT FERRY_SANITIZE)
  set(watched
    core/streaming core/thread_pool mirror/image mirror/mirror runtime/copy runtime/device_state
    runtime/in_flight runtime/region runtime/small_uploads runtime/staged_copy runtime/staging_ring
    runtime/transfer)
  list(TRANSFORM watched REPLACE ".+" "../src/\\0.cpp")
  add_executable(race_tests races/bus.cpp races/transfer_test.cpp ${watched})
  target_compile_options(race_tests PRIVATE -fsanitize=thread -g1)
  target_link_options(race_tests PRIVATE -fsanitize=thread)
  target_link_libraries(race_tests PRIVATE test_support ferry_internal)
  # ThreadSanitizer does not start under the address randomisation of newer kernels.
  add_test(NAME race_tests COMMAND sh -c "setarch -R true && exec setarch -R \"$@\"; exec \"$@\""
    sh $<TARGET_FILE:race_tests> --gtest_brief=1)
  set_property(TEST race_tests PROPERTY ENVIRONMENT FERRY_THREADS=4)
endif()

# A sanitized library works only in a sanitized program.
if(NOT FERRY_SANITIZE)
  add_test(NAME install_test COMMAND ${CMAKE_COMMAND}
    -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DBUILD_DIR=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR}
    -DCOMPILER=${CMAKE_CXX_COMPILER} -DNM=${CMAKE_NM} -P ${CMAKE_CURRENT_SOURCE_DIR}/install_test.cmake)
endif()
