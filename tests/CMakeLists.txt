find_package(GTest REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PNG REQUIRED)
find_package(CUDAToolkit QUIET)
include(Register.cmake)

# The programs.

add_library(test_support STATIC
  support/conversions.cpp support/data.cpp support/devices.cpp support/expect.cpp support/main.cpp
  support/numbers.cpp support/permutes.cpp support/reductions.cpp support/scratch.cpp)
target_include_directories(test_support PUBLIC . ../include)
target_link_libraries(test_support PUBLIC GTest::gmock)

add_library(workload STATIC support/workload.cpp)
target_include_directories(workload PUBLIC . ../include)

# Optimising the tests' own code would only make the build slow.
add_compile_options(-O0)

# ferry_tests(NAME FOLDER...) compiles the tests of those folders as one unit, for NAME_tests.
function(ferry_tests name)
  add_library(${name}_objects OBJECT)
  ferry_add_folders(${name}_objects ${ARGN})
  get_property(sources TARGET ${name}_objects PROPERTY SOURCES)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP UnifiedSource_${name})
  target_link_libraries(${name}_objects PUBLIC test_support)
  add_executable(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE ${name}_objects)
endfunction()

# Keeps a file out of the programs here, though its folder is listed.
function(ferry_leave_out source)
  set_source_files_properties(${source} PROPERTIES HEADER_FILE_ONLY ON)
endfunction()

add_library(mock_device STATIC support/mock_device.cpp)
target_link_libraries(mock_device PUBLIC ferry_runtime test_support)
ferry_targets_of(everything cli/bench cli/selftest check/oclgrind compiler/driver launch
  ${ferry_public_folders})

# The folders that handle memory or parse input, built again with AddressSanitizer and the cheap
# checks of UndefinedBehaviorSanitizer. In a program, these objects win over the plain libraries.
# The other checks double the time to compile, so they are left to a build with FERRY_SANITIZE.
add_library(sanitized INTERFACE)
target_link_libraries(sanitized INTERFACE ${everything})
if(NOT FERRY_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  set(folders
    backends backends/* check check/oclgrind check/rules check/rules/races compare/causes compare/diff
    core mirror ndarray ops/convert ops/permute ops/reduce runtime source)
  list(TRANSFORM folders PREPEND ../src/)
  add_library(sanitized_objects OBJECT)
  ferry_add_folders(sanitized_objects ${folders})
  # Highway compiles these once for each instruction set, which would take a minute.
  foreach(file compare/diff/marks ops/convert/cpu_casts ops/permute/host_planes ops/reduce/cpu_folds)
    ferry_leave_out(../src/${file}.cpp)
  endforeach()
  target_link_libraries(sanitized_objects PRIVATE ${everything})
  target_compile_options(sanitized_objects PRIVATE
    -Og -g1 -D_GLIBCXX_ASSERTIONS -fno-omit-frame-pointer -fsanitize=address,undefined
    -fno-sanitize=alignment,null,object-size,pointer-overflow,vptr -fno-sanitize-recover=all)
  target_sources(sanitized INTERFACE $<TARGET_OBJECTS:sanitized_objects>)
  target_link_options(sanitized INTERFACE -fsanitize=address,undefined)
endif()
add_dependencies(sanitized ferry_sdk)

# Each part from inside, in the folder that has its name.
ferry_tests(unit
  backends/cuda backends/cuda/toolkit check cli/in_process compare core executor measure mirror ndarray ops
  runtime sdk source)
target_include_directories(unit_objects SYSTEM PRIVATE ../src/sdk/cnrt/include)
target_link_libraries(unit_objects PUBLIC mock_device workload ${everything})
target_link_libraries(unit_tests PRIVATE sanitized)

# The public interface, on every device that is present: through the shared library, and sanitized.
ferry_tests(conformance conformance)
target_include_directories(conformance_objects SYSTEM PRIVATE ../src/sdk/cnrt/include)
target_link_libraries(conformance_objects PUBLIC workload ferry_opencl_headers ${CMAKE_DL_LIBS})
target_link_libraries(conformance_tests PRIVATE ferry::ferry)
add_executable(sanitized_conformance_tests)
target_link_libraries(sanitized_conformance_tests PRIVATE conformance_objects sanitized)

if(TARGET CUDA::cudart_static AND TARGET CUDA::nvrtc)
  target_link_libraries(conformance_objects PUBLIC CUDA::cudart_static)
  target_link_libraries(unit_objects PRIVATE CUDA::toolkit)
  find_file(FERRY_CUDA_H cuda.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
  target_compile_definitions(unit_objects PRIVATE CUDA_H="${FERRY_CUDA_H}")
else()
  message(STATUS "No CUDA toolkit, so no tests beside its runtime or against its headers")
  ferry_leave_out(conformance/cuda_interop_test.cpp)
  ferry_leave_out(backends/cuda/toolkit/cuda_declarations_test.cpp)
endif()

add_executable(soak soak/soak.cpp)
target_link_libraries(soak PRIVATE workload ferry::ferry)

# What runs where.

set(caches ${CMAKE_CURRENT_BINARY_DIR}/caches)
add_test(NAME empty_caches COMMAND ${CMAKE_COMMAND} -E rm -rf ${caches})
set_tests_properties(empty_caches PROPERTIES FIXTURES_SETUP caches)
set(test_environment
  FERRY_TEST_CACHES=${caches}
  # LeakSanitizer guesses at the thread-local blocks of loaded drivers, and crashes on a bad guess.
  # And NVIDIA's driver maps memory where AddressSanitizer would keep a gap.
  ASAN_OPTIONS=intercept_tls_get_addr=0:protect_shadow_gap=0
  LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp)
# Loading OpenCL's drivers takes longer than most tests do.
set(no_opencl FERRY_OPENCL_LIBRARY=/absent/libOpenCL.so)

# No other test could allocate while this one takes all of a GPU's memory.
set(exhaustion Memory.RecoversFromRunningOut/*)

# These repeat, at size or at random, what smaller tests show. cpu alone has them in `make test`.
set(heavy Convert.Casts*/@ Convert.*Large*/@ Devices.ServeEight*/@ MirrorOf.AListOfTenMillion/@
  MirrorProperty.*/@ Permute.*Large*/@ Reduce.*Large*/@ Reduce.Serves*/@ Reduce.SumsSlabs*/@)
list(JOIN heavy : heavy)
foreach(device mlu_1 opencl_0 sim)
  string(REPLACE @ ${device} heavy_on_${device} ${heavy})
endforeach()

ferry_register(unit unit_tests QUICK)
set(longest_list MirrorOf.AListOfTenMillion/cpu)
ferry_register(cpu sanitized_conformance_tests QUICK FILTER */cpu-${longest_list} WITH ${no_opencl})
ferry_register(cpu_list conformance_tests QUICK FILTER ${longest_list} WITH ${no_opencl})
# sim has the same queues as cpu, and their tests are slow under the checker.
set(slow_on_sim ${heavy_on_sim}:Order.*/sim:Queues.*/sim)
ferry_register(sim conformance_tests QUICK FILTER */sim-${slow_on_sim} WITH ${no_opencl})
ferry_register(sim_long conformance_tests FILTER ${slow_on_sim} WITH ${no_opencl})
# On the second of two, so that each call has to choose its device. Four threads stage both ways.
set(two_mlus FERRY_SIMULATED_MLUS=2 FERRY_THREADS=4 ${no_opencl})
ferry_register(mlu sanitized_conformance_tests QUICK FILTER *mlu_1-${heavy_on_mlu_1}
  WITH FERRY_SIMULATE=mlu ${two_mlus})
ferry_register(mlu_long conformance_tests FILTER ${heavy_on_mlu_1} WITH FERRY_SIMULATE=mlu ${two_mlus})
foreach(mlu mlu-old mlu220)
  ferry_register(${mlu} conformance_tests FILTER *mlu_1 WITH FERRY_SIMULATE=${mlu} ${two_mlus})
endforeach()

# The rest start programs of the target's, which qemu-user cannot do.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

if(TARGET ferry_compiler_program)
  add_subdirectory(compiler)
endif()
add_subdirectory(fakes)
add_dependencies(conformance_tests fake_cuda faulty_opencl)

ferry_register(drivers conformance_tests QUICK FILTER -*/cpu:*/sim:${exhaustion}:${heavy_on_opencl_0})
ferry_register(drivers_long conformance_tests FILTER ${heavy_on_opencl_0})
ferry_register(exhaustion conformance_tests QUICK SERIAL FILTER ${exhaustion}-*/cpu:*/sim)

# The CUDA backend with no GPU. The loader takes the linked fake for libcuda.so.1, on any machine.
ferry_tests(fake_cuda backends/cuda/fake_driver)
target_link_libraries(fake_cuda_objects PUBLIC fake_cuda ferry_launch)
target_link_libraries(fake_cuda_tests PRIVATE sanitized)
target_compile_definitions(fake_cuda_objects PRIVATE FAKE_NVRTC="$<TARGET_FILE:fake_nvrtc>")
add_dependencies(fake_cuda_tests fake_nvrtc)
# Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH, which may lead to a real driver.
target_link_options(fake_cuda_tests PRIVATE LINKER:--disable-new-dtags)
ferry_register(fake_cuda fake_cuda_tests QUICK)

# The fake runs no kernel of a test's, so it gets the conformance tests that only move data.
ferry_register(fake_cuda_copies sanitized_conformance_tests QUICK
  FILTER Memory.*/cuda_0:Transfer.*/cuda_0:Queues.Pipeline*/cuda_0-${exhaustion}
  WITH LD_LIBRARY_PATH=$<TARGET_FILE_DIR:fake_cuda> FERRY_THREADS=4 ${no_opencl})

# What a driver's faults could spoil.
ferry_register(faulty_opencl sanitized_conformance_tests QUICK
  FILTER Order.*/opencl_2:TwoViews.*MayBeWritten*/opencl_2
  WITH FERRY_OPENCL_LIBRARY=$<TARGET_FILE:faulty_opencl>)

# The command, the examples and users' programs, as processes.
ferry_tests(command cli cli/docs)
target_include_directories(command_objects PRIVATE ../src)
target_link_libraries(command_objects PUBLIC ferry::ferry nlohmann_json::nlohmann_json PNG::PNG)
target_compile_definitions(command_objects PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  BUILD_DIR="${PROJECT_BINARY_DIR}" PYTHON_PROGRAM="$<$<BOOL:${FERRY_PYTHON}>:${Python_EXECUTABLE}>"
  FAULTY_OPENCL="$<TARGET_FILE:faulty_opencl>" FAKE_CUDA_FOLDER="$<TARGET_FILE_DIR:fake_cuda>")
get_property(examples DIRECTORY ../examples PROPERTY BUILDSYSTEM_TARGETS)
add_dependencies(command_tests fake_cuda faulty_opencl ferry_command ${examples})

# These repeat another test: with clang++ for g++, in another kind of build, or with less said of the arrays.
# Thrust's algorithms run CUB's kernels.
set(repeats *Clang*:Recorded.IsTheSame*:Recorded.*/thrust:Vectors.*OnMany*:Planted.*WithNoShape)
ferry_register(command command_tests QUICK FILTER -${repeats})
ferry_register(command_long command_tests FILTER ${repeats})
ferry_register(command_mlu command_tests QUICK FILTER *mlu_1 WITH FERRY_SIMULATE=mlu ${two_mlus})
foreach(mlu mlu-old mlu220)
  ferry_register(command_${mlu} command_tests FILTER *mlu_1 WITH FERRY_SIMULATE=${mlu} ${two_mlus})
endforeach()

# What follows either runs the same host code again, or needs a library that is not sanitized.
if(FERRY_SANITIZE)
  ferry_leave_out(cli/docs/examples_test.cpp)
  return()
endif()

# Without protection keys, device memory is closed to the host by page protection.
add_dependencies(command_tests no_protection_keys)
set(no_keys LD_PRELOAD=$<TARGET_FILE:no_protection_keys>)
set(some_faults Faults.*/pointers:Faults.*/unwritten:Faults.*/graph_order)
ferry_register(command_no_keys command_tests QUICK FILTER ${some_faults} WITH ${no_keys})
ferry_register(command_no_keys_long command_tests FILTER Check.*:Exec.*:Faults.*-${some_faults} WITH ${no_keys})

add_dependencies(conformance_tests mali_profile)
target_compile_definitions(command_objects PRIVATE MALI_FOLDER="$<TARGET_FILE_DIR:mali_profile>")
# PoCL would compile each kernel again for each size of block.
set(mali FERRY_OPENCL_LIBRARY=$<TARGET_FILE:mali_profile> POCL_WORK_GROUP_SPECIALIZATION=0)
ferry_register(mali command_tests QUICK FILTER Examples.*/opencl_0 WITH MALI_PROFILE=T860 ${mali})
foreach(gpu T860 G52 G610)
  ferry_register(mali_${gpu} conformance_tests FILTER *opencl_0 WITH MALI_PROFILE=${gpu} ${mali})
  ferry_register(command_mali_${gpu} command_tests FILTER *opencl_0 WITH MALI_PROFILE=${gpu} ${mali})
endforeach()

# Ferry's own OpenCL kernels, with Oclgrind's race checks.
ferry_tests(oclgrind ops/under_oclgrind)
find_library(FERRY_OCLGRIND_LIBRARY oclgrind-rt PATH_SUFFIXES oclgrind)
target_link_libraries(oclgrind_objects PUBLIC mock_device ${everything})
target_compile_definitions(oclgrind_objects PRIVATE
  OCLGRIND_LIBRARY="${FERRY_OCLGRIND_LIBRARY}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
ferry_register(oclgrind oclgrind_tests QUICK)

# The code that copies, built again with ThreadSanitizer. The rest comes from the plain libraries.
ferry_tests(race runtime/races)
ferry_add_folders(race_objects ../src/core ../src/mirror ../src/runtime)
target_compile_options(race_objects PRIVATE -fsanitize=thread -g1)
target_link_options(race_tests PRIVATE -fsanitize=thread)
target_link_libraries(race_objects PUBLIC ferry_launch ferry_ops_reduce)
# ThreadSanitizer does not start under the address randomisation of newer kernels.
add_test(NAME races COMMAND sh -c "setarch -R true && exec setarch -R \"$@\"; exec \"$@\""
  sh $<TARGET_FILE:race_tests> --gtest_brief=1)
set_tests_properties(races PROPERTIES ENVIRONMENT FERRY_THREADS=4 LABELS quick)

add_subdirectory(fuzz)
if(FERRY_PYTHON)
  add_subdirectory(python)
endif()

add_test(NAME install COMMAND ${CMAKE_COMMAND}
  -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DBUILD_DIR=${PROJECT_BINARY_DIR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/install/install_test.cmake)
set_tests_properties(install PROPERTIES LABELS quick)

ferry_register(huge conformance_tests SERIAL FILTER Permute.*TwoToThe32*/cpu:Permute.*TwoToThe32*/opencl_0
  WITH FERRY_TEST_HUGE=1)

ferry_endurance_test(fetch_content ${CMAKE_COMMAND}
  -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DBUILD_DIR=${PROJECT_BINARY_DIR}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/install/fetch_test.cmake)
foreach(device cpu opencl)
  ferry_endurance_test(soak.${device} soak ${device} 600)
endforeach()

add_custom_target(quick_tier DEPENDS
  command_tests conformance_tests fake_cuda_tests oclgrind_tests race_tests
  sanitized_conformance_tests unit_tests $<TARGET_NAME_IF_EXISTS:ferry_python>)
