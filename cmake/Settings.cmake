# How Ferry's own targets are compiled. None of this reaches a project that links Ferry.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(sim_dir ${PROJECT_BINARY_DIR}/lib/ferry/sim)
set(compiler_dir ${PROJECT_BINARY_DIR}/lib/ferry/compiler)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# In a project that has chosen no build type, too, Ferry is of use only if it is fast.
add_compile_options($<$<CONFIG:>:-O2>)

find_program(FERRY_CCACHE ccache)
if(FERRY_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # In its depend mode, a miss costs no extra run of the preprocessor.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 ${FERRY_CCACHE})
endif()

set(ferry_warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
                   -Wnon-virtual-dtor -Woverloaded-virtual $<$<BOOL:${FERRY_WERROR}>:-Werror>
                   # g++ takes a source that a unity build includes for a header.
                   $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${ferry_warnings}>")

if(FERRY_SANITIZE)
  add_compile_options(-fsanitize=${FERRY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${FERRY_SANITIZE})
endif()
