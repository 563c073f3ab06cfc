# Installs, moves the prefix, and builds the examples against it as an outside project.

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN} failed:\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

set(work ${BUILD_DIR}/install-test)
set(prefix "${work}/moved prefix")
file(REMOVE_RECURSE ${work})
run(${CMAKE_COMMAND} --install ${BUILD_DIR} --prefix ${work}/prefix)
file(RENAME ${work}/prefix ${prefix})
file(COPY ${SOURCE_DIR}/examples DESTINATION ${work})

run(${CMAKE_COMMAND} -S ${work}/examples -B ${work}/build -G ${GENERATOR}
    -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_PREFIX_PATH=${prefix})
run(${CMAKE_COMMAND} --build ${work}/build --target example_blur)
set(in_scratch ${CMAKE_COMMAND} -E env XDG_CACHE_HOME=${work}/cache FERRY_DEVICE=opencl)
run(${in_scratch} ${work}/build/example_blur)
run(${in_scratch} ${prefix}/bin/ferry selftest --device cpu)
run(${in_scratch} ${prefix}/bin/ferry selftest --device sim)
run(${in_scratch} FERRY_SIMULATE=mlu-old ${prefix}/bin/ferry selftest --device mlu)
run(${in_scratch} ${prefix}/bin/ferry run ${work}/examples/reduce.cu)
run(${in_scratch} FERRY_DEVICE=cpu ${work}/build/example_blur)

# A vendor's symbol in libferry would clash with the real one in a user's program.
file(GLOB_RECURSE library ${prefix}/libferry.so)
run(${NM} --dynamic --defined-only --demangle --just-symbols ${library})
string(REGEX REPLACE "(typeinfo (name )?for |vtable for )?ferry::[^\n]*\n" "" foreign "${output}")
if(foreign OR NOT output MATCHES "ferry::Device::open")
  message(FATAL_ERROR "libferry should export Ferry's names alone, and has:\n${foreign}")
endif()

file(REMOVE_RECURSE ${work})
