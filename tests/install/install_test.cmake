# Makes the packages, unpacks each in another place, and uses it from outside.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

function(try_command prefix)
  run(${prefix}/bin/ferry run ${work}/examples/reduce.cu)
  run(${prefix}/bin/ferry check ${work}/examples/missing_barrier.cu --suppress race)
  file(WRITE ${work}/cccl.cu "#include <cuda/std/version>\nint main() {}\n")
  run(${prefix}/bin/ferry exec -- nvcc ${work}/cccl.cu -o ${work}/cccl -run)
  file(GLOB_RECURSE licences ${prefix}/LICENSE)
  if(NOT licences MATCHES "/ferry/cccl/LICENSE")
    message(FATAL_ERROR "${prefix} lacks CCCL's licence")
  endif()
  run(${CMAKE_COMMAND} -E env FERRY_SIMULATE=mlu-old ${prefix}/bin/ferry selftest --device mlu)
endfunction()

# PACKAGE in the command stands for the file.
function(unpack generator pattern)
  run(${CMAKE_CPACK_COMMAND} --config ${BUILD_DIR}/CPackConfig.cmake -G ${generator} -B ${work})
  file(GLOB package ${work}/${pattern})
  list(TRANSFORM ARGN REPLACE "^PACKAGE$" "${package}")
  run(${CMAKE_COMMAND} -E chdir ${work} ${ARGN})
endfunction()

unpack(TGZ *.tar.gz tar --strip-components=1 --one-top-level=moved\ prefix -xf PACKAGE)
set(prefix "${work}/moved prefix")
try_command(${prefix})
try_outside_project(${work}/examples -DCMAKE_PREFIX_PATH=${prefix})

file(GLOB_RECURSE binaries ${prefix}/libferry*.so ${prefix}/libcnrt.so ${prefix}/ferry-compiler)
foreach(binary IN LISTS binaries ITEMS ${prefix}/bin/ferry)
  run(ldd ${binary})
  string(REGEX REPLACE "[^\n]*(/bundled/|vdso|ld-linux|lib(c|m|gcc_s|stdc..)\\.so)[^\n]*\n" "" foreign "${output}")
  if(foreign)
    message(FATAL_ERROR "${binary} needs what the tarball lacks:\n${foreign}")
  endif()
endforeach()

# A vendor's symbol in libferry would clash with the real one in a user's program.
file(GLOB_RECURSE library ${prefix}/libferry.so)
run(${CMAKE_NM} --dynamic --defined-only --demangle --just-symbols ${library})
string(REGEX REPLACE "(typeinfo (name )?for |vtable for )?ferry::[^\n]*\n" "" foreign "${output}")
if(foreign OR NOT output MATCHES "ferry::Device::open")
  message(FATAL_ERROR "libferry should export Ferry's names alone, and has:\n${foreign}")
endif()

cmake_path(GET library PARENT_PATH libdir)
run(${CMAKE_COMMAND} -E env PKG_CONFIG_PATH=${libdir}/pkgconfig pkg-config --cflags --libs ferry)
separate_arguments(flags UNIX_COMMAND "${output}")
run(${CMAKE_CXX_COMPILER} -std=c++20 ${work}/examples/transpose.cpp ${flags} -o ${work}/transpose)
run(${work}/transpose)

find_program(has_dpkg dpkg-shlibdeps)
if(has_dpkg)
  unpack(DEB *.deb dpkg-deb --extract PACKAGE root)
  try_command(${work}/root/usr)
endif()

file(REMOVE_RECURSE ${work})
