# What the scripts beside this share. They take SOURCE_DIR and BUILD_DIR.
cmake_minimum_required(VERSION 3.25)
load_cache(${BUILD_DIR} READ_WITH_PREFIX "" CMAKE_CXX_COMPILER CMAKE_GENERATOR CMAKE_NM)

set(work ${BUILD_DIR}/install-test)
file(REMOVE_RECURSE ${work})
file(COPY ${SOURCE_DIR}/examples DESTINATION ${work})
set(ENV{XDG_CACHE_HOME} ${work}/cache)
set(ENV{FERRY_DEVICE} cpu)

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN} failed:\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

# Builds and runs an example as an outside project. The arguments go to CMake.
function(try_outside_project folder)
  run(${CMAKE_COMMAND} -S ${folder} -B ${work}/build -G ${CMAKE_GENERATOR}
      -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} ${ARGN})
  run(${CMAKE_COMMAND} --build ${work}/build --target example_vector_add example_conjugate_gradient)
  run(${work}/build/example_vector_add)
  run(${work}/build/example_conjugate_gradient)
endfunction()
