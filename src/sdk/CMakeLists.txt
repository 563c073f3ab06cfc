# What users' programs include and link, laid out in lib/ferry/sim as it is installed.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${sim_dir})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${sim_dir})

add_library(ferry_cudart SHARED
  findings_log.cpp
  journal.cpp
  cudart/allocations.cpp
  cudart/checking.cpp
  cudart/copies.cpp
  cudart/device.cpp
  cudart/events.cpp
  cudart/faults.cpp
  cudart/journal.cpp
  cudart/launch.cpp
  cudart/memory.cpp
  cudart/status.cpp
  cudart/streams.cpp)
target_link_libraries(ferry_cudart PRIVATE ferry_executor nlohmann_json::nlohmann_json)
target_link_options(ferry_cudart PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cudart/exports.map LINKER:-z,nodelete)

add_library(ferry_cnrt_objects OBJECT
  ../sim/heap.cpp
  ../sim/streams.cpp
  journal.cpp
  cnrt/common.cpp
  cnrt/copies.cpp
  cnrt/devices.cpp
  cnrt/memory.cpp
  cnrt/queues.cpp
  cnrt/status.cpp)
target_include_directories(ferry_cnrt_objects PUBLIC ..)
target_include_directories(ferry_cnrt_objects SYSTEM PUBLIC ../sim/include)
target_link_libraries(ferry_cnrt_objects PUBLIC fmt::fmt Threads::Threads)

# Each is a libcnrt.so, as the vendor's is, so each has a folder.
function(ferry_add_cnrt edition folder)
  set(target ferry_cnrt_${edition})
  add_library(${target} SHARED cnrt/edition.cpp ${ARGN})
  target_compile_definitions(${target} PRIVATE FERRY_CNRT_EDITION=${edition})
  target_link_libraries(${target} PRIVATE ferry_cnrt_objects)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cnrt/exports.map LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME cnrt LIBRARY_OUTPUT_DIRECTORY ${sim_dir}/${folder})
  add_dependencies(ferry_standins ${target})
endfunction()

add_custom_target(ferry_standins DEPENDS ferry_cudart ferry_device ferry_opencl)
ferry_add_cnrt(both . cnrt/only_4.cpp cnrt/only_6.cpp)
ferry_add_cnrt(strict_4 cnrt-4 cnrt/only_4.cpp)
ferry_add_cnrt(strict_6 cnrt-6 cnrt/only_6.cpp)

# These become part of what Ferry compiles, which is never sanitized.
add_library(ferry_device STATIC
  ../sim/device/checked.cpp ../sim/device/checked_exits.cpp ../sim/device/checked_libc.cpp
  ../sim/device/hooks.cpp ../sim/device/libc.cpp)
add_library(ferry_opencl STATIC opencl/checked_calls.cpp opencl/fallback.cpp opencl/oclgrind_shadow.cpp)
target_include_directories(ferry_device SYSTEM PRIVATE ../sim/include)
target_include_directories(ferry_opencl PRIVATE ..)
target_include_directories(ferry_opencl SYSTEM PRIVATE ../sim/include ${FERRY_OPENCL_INCLUDE_DIR})
target_compile_definitions(ferry_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # As host_compiler.cpp does for the rest of a module.
  target_compile_options(ferry_device PRIVATE $<$<CXX_COMPILER_ID:GNU>:-mtls-dialect=trad>)
endif()
# A program takes only the members that it needs.
set_target_properties(ferry_device ferry_opencl PROPERTIES UNITY_BUILD OFF)
foreach(target ferry_device ferry_opencl)
  target_compile_options(${target} PRIVATE -fno-sanitize=all -O2)
endforeach()

# The checker takes the innermost line outside its own library for the user's, so these have none.
foreach(target ferry_device ferry_opencl ferry_cnrt_objects ferry_cnrt_both ferry_cnrt_strict_4 ferry_cnrt_strict_6)
  target_compile_options(${target} PRIVATE -g0)
endforeach()

# For a build that links with the host compiler and -lcudart.
file(CONFIGURE OUTPUT ${sim_dir}/libcudart.so CONTENT "INPUT(libferry_device.a libferry_cudart.so)\n")
configure_file(../sim/device/program.map ${sim_dir}/program.map COPYONLY)

set(header_dir ${PROJECT_SOURCE_DIR}/src/sim/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${header_dir} ${header_dir}/*)
foreach(header IN LISTS headers)
  configure_file(${header_dir}/${header} ${sim_dir}/include/${header} COPYONLY)
endforeach()

function(ferry_alias_headers real)
  foreach(alias IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${sim_dir}/include/${alias}.h CONTENT "#include <${real}.h>\n")
  endforeach()
endfunction()

ferry_alias_headers(cutil cutil_inline)
ferry_alias_headers(cuda_runtime
  builtin_types cuda cuda_device_runtime_api cuda_occupancy cuda_profiler_api cuda_runtime_api
  device_atomic_functions device_functions device_launch_parameters device_types driver_functions
  driver_types host_defines math_functions sm_20_atomic_functions sm_60_atomic_functions
  vector_functions vector_types
  # Out of scope, but often included and never used. These also keep a system's own out of sight.
  cublas cublas_v2 cuda_texture_types cufft curand curand_kernel cusolverDn cusparse mma
  texture_fetch_functions texture_types)
