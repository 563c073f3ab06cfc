ferry_folder(compiler USES source)
ferry_folder(compiler/driver USES compiler executor)

# ferry-compiler, in lib/ferry/compiler with all that it reads. Only it links LLVM, since an OpenCL
# driver may load another version into a process that has libferry.so.
set(FERRY_NATIVE_COMPILER "" CACHE PATH "In a cross build, the lib/ferry/compiler of a native one, for the tests")
find_program(FERRY_CLANG NAMES clang++-22 clang++ HINTS /usr/lib/llvm-22/bin)
find_library(FERRY_SLEEF_LIBRARY sleef)
if(FERRY_CLANG)
  file(REAL_PATH ${FERRY_CLANG} llvm_root)
  cmake_path(SET llvm_root NORMALIZE ${llvm_root}/../../)
  find_path(FERRY_CLANG_INCLUDE_DIR clang/Driver/CreateInvocationFromArgs.h HINTS ${llvm_root}include NO_CMAKE_FIND_ROOT_PATH)
  find_library(FERRY_LLVM_LIBRARY LLVM-22 HINTS ${llvm_root}lib)
  find_library(FERRY_CLANG_LIBRARY libclang-cpp.so.22.1 HINTS ${llvm_root}lib)
  find_library(FERRY_OMP_LIBRARY libomp.so.5 omp HINTS ${llvm_root}lib)
endif()
if(NOT FERRY_COMPILER OR NOT FERRY_SLEEF_LIBRARY OR NOT FERRY_CLANG_INCLUDE_DIR
   OR NOT (FERRY_NATIVE_COMPILER OR (FERRY_LLVM_LIBRARY AND FERRY_CLANG_LIBRARY)))
  message(NOTICE "Building without LLVM 22 and SLEEF: all will work but CUDA C++ on the CPU")
  return()
endif()

file(MAKE_DIRECTORY ${compiler_dir}/clang ${sim_dir})
file(CREATE_LINK ${llvm_root}lib/clang/22/include ${compiler_dir}/clang/include SYMBOLIC)
# Users' programs link these, and find them here when they run.
foreach(library FERRY_SLEEF_LIBRARY FERRY_OMP_LIBRARY)
  if(${library})
    file(REAL_PATH ${${library}} real)
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${real} OUTPUT_VARIABLE headers)
    string(REGEX MATCH "SONAME +([^\n]+)" soname "${headers}")
    cmake_path(REPLACE_FILENAME real ${CMAKE_MATCH_1})
    file(CREATE_LINK ${real} ${sim_dir}/${CMAKE_MATCH_1} SYMBOLIC)
    list(APPEND links ${sim_dir}/${CMAKE_MATCH_1})
  endif()
endforeach()
set(ferry_sdk_links ${links} CACHE INTERNAL "")

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -dumpmachine OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE)
foreach(library libc ptx threads)
  set(source ${PROJECT_SOURCE_DIR}/src/sdk/cuda/device/bitcode/${library}.cpp)
  # Its casts saturate and nothing is fused, for the passes to treat it as they do users' code.
  add_custom_command(OUTPUT ${compiler_dir}/${library}.bc DEPENDS ${source} DEPFILE ${library}.d VERBATIM
    COMMAND ${FERRY_CLANG} --target=${triple} -std=c++20 -O1 -fPIC -fno-exceptions -fno-math-errno -DFERRY_SIM_BITCODE
      -ffp-contract=off -fno-strict-float-cast-overflow -fno-strict-aliasing -Wall -Wextra $<IF:$<BOOL:${FERRY_WERROR}>,-Werror,-Wno-error>
      -I${PROJECT_SOURCE_DIR}/src -isystem ${PROJECT_SOURCE_DIR}/src/sdk/cuda/include
      -MD -MF ${library}.d -emit-llvm -c ${source} -o ${compiler_dir}/${library}.bc)
  list(APPEND bitcode ${compiler_dir}/${library}.bc)
endforeach()
add_custom_target(ferry_bitcode ALL DEPENDS ${bitcode})

if(FERRY_NATIVE_COMPILER)
  # A copy, since it looks for the bitcode beside itself.
  configure_file(${FERRY_NATIVE_COMPILER}/ferry-compiler ${compiler_dir}/ferry-compiler COPYONLY)
  return()
endif()

add_library(ferry_llvm INTERFACE)
target_include_directories(ferry_llvm SYSTEM INTERFACE ${FERRY_CLANG_INCLUDE_DIR})
target_link_libraries(ferry_llvm INTERFACE ${FERRY_CLANG_LIBRARY} ${FERRY_LLVM_LIBRARY})
ferry_folder(compiler/passes USES executor LINKS ferry_llvm)
ferry_folder(compiler/observe USES compiler/passes)
ferry_folder(compiler/widen USES compiler/passes)
ferry_folder(compiler/ptx USES compiler/passes)
target_include_directories(ferry_compiler_ptx SYSTEM PRIVATE ../sdk/cuda/include)
ferry_folder(compiler/frontend USES compiler/observe compiler/ptx compiler/widen source)
# pipeline.cpp uses LLVM's names unqualified, where the folder's other files use clang's.
set_source_files_properties(frontend/pipeline.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_executable(ferry_compiler_program $<TARGET_OBJECTS:ferry_compiler_frontend>)
target_link_libraries(ferry_compiler_program PRIVATE ferry_compiler_observe ferry_compiler_ptx ferry_compiler_widen ferry_source)
target_link_options(ferry_compiler_program PRIVATE LINKER:--as-needed)
set_target_properties(ferry_compiler_program PROPERTIES OUTPUT_NAME ferry-compiler RUNTIME_OUTPUT_DIRECTORY ${compiler_dir})
add_dependencies(ferry_compiler_program ferry_bitcode)
foreach(target ferry_compiler_observe ferry_compiler_passes ferry_compiler_ptx ferry_compiler_widen ferry_compiler_frontend)
  # ferry-compiler spends its time in LLVM's libraries, which have no sanitizer, so its own code is
  # built without optimisation or sanitizers, which is quicker.
  target_compile_options(${target} PRIVATE -O0 -fno-sanitize=all)
endforeach()
