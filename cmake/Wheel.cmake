# What a build by pip needs besides. CMakeLists.txt includes this first, and calls the function last.

# pip cannot install the system's packages, and shows this only if the build fails.
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../scripts/install-packages --name-missing build compiler)
# pip's build sets CXX to the compiler that built Python, whether or not this machine has it.
string(REGEX MATCH "[^ ]+" named_compiler "$ENV{CXX}")
find_program(FERRY_ANY_COMPILER NAMES ${CMAKE_CXX_COMPILER} ${named_compiler} c++ g++ clang++)
if(NOT FERRY_ANY_COMPILER)
  message(FATAL_ERROR "There is no C++ compiler. On Debian or Ubuntu, run: apt-get install g++")
endif()

function(ferry_finish_wheel)
  if(FERRY_COMPILER AND NOT TARGET ferry_compiler_program)
    message(FATAL_ERROR "Kernels on cpu and sim need LLVM 22 and SLEEF: see docs/install.md, and the packages named above. "
                        "To do without them, give pip -Ccmake.define.FERRY_COMPILER=OFF")
  endif()
  install(SCRIPT cmake/Bundle.cmake)
  install(CODE [[
    ferry_bundle(${CMAKE_INSTALL_PREFIX} lib)
    ferry_replace_links(${CMAKE_INSTALL_PREFIX})]])
endfunction()
