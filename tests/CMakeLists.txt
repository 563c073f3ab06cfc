find_package(GTest REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PNG REQUIRED)
find_package(CUDAToolkit QUIET)

add_library(test_support STATIC
  support/data.cpp support/devices.cpp support/expect.cpp support/main.cpp support/permutes.cpp
  support/scratch.cpp)
target_include_directories(test_support PUBLIC . ../include)
target_link_libraries(test_support PUBLIC GTest::gmock)

add_library(workload STATIC support/workload.cpp)
target_include_directories(workload PUBLIC . ../include)

# Optimising the tests' own code would only make the build slow.
add_compile_options(-O0)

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
  conformance/mirror_sharing_test.cpp
  conformance/mirror_test.cpp
  conformance/mirror_types_test.cpp
  conformance/mlu_test.cpp
  conformance/opencl_test.cpp
  conformance/permute_test.cpp
  conformance/queue_test.cpp
  conformance/sim_test.cpp
  conformance/transfer_test.cpp)
target_link_libraries(conformance_tests PRIVATE workload ferry::ferry ${CMAKE_DL_LIBS})
target_include_directories(conformance_tests SYSTEM PRIVATE ${FERRY_OPENCL_INCLUDE_DIR})
# For this file alone, since that folder would hide a CUDA toolkit's headers.
set_source_files_properties(conformance/mlu_test.cpp PROPERTIES
  COMPILE_OPTIONS "-isystem;${PROJECT_SOURCE_DIR}/src/sim/include")
target_compile_definitions(conformance_tests PRIVATE CL_TARGET_OPENCL_VERSION=120)

# ferry_test_part(NAME PROGRAM FILTER VARIABLE=VALUE...) runs a part of a suite as a test of its own.
function(ferry_test_part name program filter)
  add_test(NAME ${name} COMMAND ${program} --gtest_brief=1 --gtest_filter=${filter})
  get_property(environment TEST ${program} PROPERTY ENVIRONMENT)
  set_property(TEST ${name} PROPERTY ENVIRONMENT ${environment} ${ARGN})
endfunction()

# The insides, and devices that misbehave on purpose.
ferry_test(unit_tests)
ferry_add_folders(unit_tests unit)
target_link_libraries(unit_tests PRIVATE workload ferry_internal)

add_executable(soak soak/soak.cpp)
target_link_libraries(soak PRIVATE workload ferry::ferry)

# On the second of two, so that each call has to choose its device. Four threads stage both ways.
set(simulated_mlus mlu mlu-old mlu220)
foreach(mlu IN LISTS simulated_mlus)
  ferry_test_part(${mlu}_tests conformance_tests *mlu_1
    FERRY_SIMULATE=${mlu} FERRY_SIMULATED_MLUS=2 FERRY_THREADS=4)
endforeach()

# The rest start programs of the target's, which qemu-user cannot do.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

# The checked device takes longest, so it has a core to itself. And no other test could allocate
# while one takes all of a GPU's memory.
set(exhaustion Memory.RecoversFromRunningOut/*)
ferry_test_part(sim_tests conformance_tests */sim-${exhaustion})
ferry_test_part(exhaustion_tests conformance_tests ${exhaustion})
set_property(TEST exhaustion_tests PROPERTY RUN_SERIAL ON)
set_property(TEST conformance_tests APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-*/sim:${exhaustion})

# The command, the examples and users' programs, as processes.
ferry_test(command_tests)
ferry_add_folders(command_tests command)
target_link_libraries(command_tests PRIVATE ferry::ferry nlohmann_json::nlohmann_json PNG::PNG)
target_compile_definitions(command_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# The longest start first.
set_tests_properties(sim_tests conformance_tests command_tests PROPERTIES COST 100 TIMEOUT 3000)

foreach(mlu IN LISTS simulated_mlus)
  ferry_test_part(${mlu}_command_tests command_tests *mlu_1
    FERRY_SIMULATE=${mlu} FERRY_SIMULATED_MLUS=2)
endforeach()

add_subdirectory(fakes)

# The CUDA backend with no GPU. The loader takes the linked fake for libcuda.so.1, on any machine.
ferry_test(fake_cuda_tests)
ferry_add_folders(fake_cuda_tests cuda)
target_link_libraries(fake_cuda_tests PRIVATE fake_cuda ferry_internal)
target_compile_definitions(fake_cuda_tests PRIVATE FAKE_NVRTC="$<TARGET_FILE:fake_nvrtc>")
add_dependencies(fake_cuda_tests fake_nvrtc)
# Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH, which may lead to a real driver.
target_link_options(fake_cuda_tests PRIVATE LINKER:--disable-new-dtags)

# The fake runs no kernel of a test's, so it gets the conformance tests that only move data.
ferry_test_part(fake_cuda_conformance_tests conformance_tests
  Discovery.FindsTheRequiredBackends:Memory.*/cuda_0:Transfer.*/cuda_0:Queues.Pipeline*/cuda_0-${exhaustion}
  FERRY_TEST_BACKENDS=cuda FERRY_THREADS=4)
set_property(TEST fake_cuda_conformance_tests PROPERTY ENVIRONMENT_MODIFICATION
  LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:fake_cuda>)

# What a driver's faults could spoil. The first test fails if the device is missing.
ferry_test_part(faulty_opencl_tests conformance_tests
  Discovery.FindsTheRequiredBackends:Order.*/opencl_2:TwoViews.*MayBeWritten*/opencl_2
  FERRY_OPENCL_LIBRARY=$<TARGET_FILE:faulty_opencl>)
target_compile_definitions(command_tests PRIVATE FAULTY_OPENCL="$<TARGET_FILE:faulty_opencl>"
  FAKE_CUDA_FOLDER="$<TARGET_FILE_DIR:fake_cuda>")
add_dependencies(command_tests fake_cuda faulty_opencl)
add_dependencies(conformance_tests fake_cuda faulty_opencl)

# These run the same host code as the suites above, so sanitizing them again would add only time.
if(NOT FERRY_SANITIZE)
  add_library(mali_profile MODULE mali/profile.cpp)
  set_target_properties(mali_profile PROPERTIES CXX_VISIBILITY_PRESET default
    OUTPUT_NAME mali SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mali)
  target_include_directories(mali_profile SYSTEM PRIVATE ${FERRY_OPENCL_INCLUDE_DIR})
  target_compile_definitions(mali_profile PRIVATE CL_TARGET_OPENCL_VERSION=200)
  target_link_libraries(mali_profile PRIVATE -Wl,--no-as-needed -l:libOpenCL.so.1)
  target_compile_definitions(command_tests PRIVATE MALI_FOLDER="$<TARGET_FILE_DIR:mali_profile>")
  foreach(gpu T860 G52 G610)
    # PoCL would compile each kernel again for each size of block.
    set(profile MALI_PROFILE=${gpu} FERRY_OPENCL_LIBRARY=$<TARGET_FILE:mali_profile>
      POCL_WORK_GROUP_SPECIALIZATION=0)
    ferry_test_part(mali_${gpu}_tests conformance_tests *opencl_0 ${profile})
    ferry_test_part(mali_${gpu}_command_tests command_tests *opencl_0 ${profile})
  endforeach()

  target_sources(command_tests PRIVATE command/docs/docs_test.cpp)
  add_subdirectory(fuzz)

  ferry_test(oclgrind_tests oclgrind/kernels_test.cpp unit/rigged_device.cpp)
  find_library(FERRY_OCLGRIND_LIBRARY oclgrind-rt PATH_SUFFIXES oclgrind)
  target_link_libraries(oclgrind_tests PRIVATE ferry_internal)
  target_compile_definitions(oclgrind_tests PRIVATE
    OCLGRIND_LIBRARY="${FERRY_OCLGRIND_LIBRARY}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()

if(TARGET CUDA::cudart_static AND TARGET CUDA::nvrtc)
  target_sources(conformance_tests PRIVATE conformance/cuda_interop_test.cpp)
  target_link_libraries(conformance_tests PRIVATE CUDA::cudart_static)
  target_sources(unit_tests PRIVATE unit/toolkit/cuda_declarations_test.cpp)
  target_link_libraries(unit_tests PRIVATE CUDA::toolkit)
  find_file(FERRY_CUDA_H cuda.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
  target_compile_definitions(unit_tests PRIVATE CUDA_H="${FERRY_CUDA_H}")
else()
  message(STATUS "No CUDA toolkit, so no tests beside its runtime or against its headers")
endif()

# The code that copies, built again with ThreadSanitizer. The rest comes from the plain library.
if(NOT FERRY_SANITIZE)
  file(GLOB watched CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    ../src/core/*.cpp ../src/mirror/*.cpp ../src/runtime/*.cpp)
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
    -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DBUILD_DIR=${PROJECT_BINARY_DIR}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/install/install_test.cmake)
endif()
