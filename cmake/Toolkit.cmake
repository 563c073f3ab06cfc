# The folders that `ferry exec` passes off as a CUDA toolkit: lib/ferry/toolkit, and toolkit-check, whose
# nvcc makes checked builds. Each is only links and scripts, which lead to lib/ferry/sim.

# Each library is the runtime, so that a link succeeds if it names one that the program never calls.
set(toolkit_libraries cudart.so cudart_static.a cudadevrt.a culibos.a cuda.so cublas.so cublasLt.so
  cublas_static.a cublasLt_static.a curand_static.a cufft.so curand.so cusolver.so cusparse.so nvrtc.so nvToolsExt.so)
list(TRANSFORM ferry_sdk_links REPLACE ".*/" "../../sim/" OUTPUT_VARIABLE needed)
list(JOIN needed " " needed)
set(linker_script "INPUT(../../sim/libferry_hooks.a ../../sim/libferry_device.a ../../sim/libferry_cudart.so AS_NEEDED(${needed} -lm))\n")

function(ferry_write_nvcc file way_to_command option)
  file(CONFIGURE OUTPUT ${file} @ONLY CONTENT
    "#!/bin/sh\nexec \"$(dirname \"$(readlink -f \"$0\")\")/@way_to_command@/ferry\" cc @option@ \"$@\"\n")
  file(CHMOD ${file} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

function(ferry_add_toolkit name option)
  set(root ${PROJECT_BINARY_DIR}/lib/ferry/${name})
  ferry_write_nvcc(${root}/bin/nvcc ../../../../bin "${option}")
  # cli/exec/exec_command.cpp says why there are two.
  foreach(folder lib64 search)
    foreach(library IN LISTS toolkit_libraries)
      file(CONFIGURE OUTPUT ${root}/${folder}/lib${library} CONTENT "${linker_script}")
    endforeach()
    # Clang's code needs LLVM's OpenMP runtime. That serves g++'s code too, and a process must have only one.
    if(needed MATCHES "[^ ]*libomp[^ ]*")
      file(CREATE_LINK ${CMAKE_MATCH_0} ${root}/${folder}/libgomp.so SYMBOLIC)
    endif()
  endforeach()
  file(CREATE_LINK ../../cccl/lib/cmake ${root}/lib64/cmake SYMBOLIC)
  # A wheel cannot hold an empty folder, so this one has a file.
  file(CONFIGURE OUTPUT ${root}/nvvm/libdevice/README CONTENT "CMake knows a CUDA toolkit by this folder.\n")
  file(CREATE_LINK lib64 ${root}/lib SYMBOLIC)
  file(CREATE_LINK ../sim/include ${root}/include SYMBOLIC)
  file(CONFIGURE OUTPUT ${root}/version.json CONTENT [[{"cuda": {"name": "CUDA SDK", "version": "13.0.0"}}]])

  set(installed ${CMAKE_INSTALL_LIBDIR}/ferry)
  file(RELATIVE_PATH way ${CMAKE_INSTALL_FULL_LIBDIR}/ferry/${name}/bin ${CMAKE_INSTALL_FULL_BINDIR})
  ferry_write_nvcc(${PROJECT_BINARY_DIR}/to-install/${name}/nvcc ${way} "${option}")
  install(DIRECTORY ${root} DESTINATION ${installed} PATTERN nvcc EXCLUDE)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/to-install/${name}/nvcc DESTINATION ${installed}/${name}/bin)
endfunction()

ferry_add_toolkit(toolkit "")
ferry_add_toolkit(toolkit-check --check)
install(DIRECTORY ${cccl_dir} DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry)
