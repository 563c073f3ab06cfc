set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
find_package(fmt 9 REQUIRED)
find_package(hwy 1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(Threads REQUIRED)
find_path(FERRY_DW_INCLUDE_DIR elfutils/libdw.h REQUIRED)
find_library(FERRY_DW_LIBRARY dw REQUIRED)
find_library(FERRY_ELF_LIBRARY elf REQUIRED)
find_path(FERRY_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(FERRY_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(FERRY_XXHASH_LIBRARY NAMES libxxhash.a xxhash REQUIRED)

# What the library shares with the stand-in CUDA runtime.
add_library(ferry_executor OBJECT
  core/bitmap.cpp
  core/error.cpp
  core/files.cpp
  core/host.cpp
  core/map.cpp
  core/symbols.cpp
  core/text.cpp
  core/thread_pool.cpp
  core/unicode.cpp)
ferry_add_folders(ferry_executor sim sim/checker sim/checks sim/checks/races)
target_include_directories(ferry_executor PUBLIC . ../include)
# These have CUDA's names and habits, and are checked with the programs that use them.
target_include_directories(ferry_executor SYSTEM PUBLIC sim/include PRIVATE ${FERRY_DW_INCLUDE_DIR})
target_link_libraries(ferry_executor
  PUBLIC Boost::context fmt::fmt Threads::Threads ${FERRY_DW_LIBRARY} ${FERRY_ELF_LIBRARY}
  PRIVATE nlohmann_json::nlohmann_json)

if(FERRY_SANITIZE)
  # The checker runs for each access of a kernel, which makes sim the longest sanitized test.
  target_compile_options(ferry_executor PRIVATE -O2)
endif()

add_library(ferry_objects OBJECT
  core/disk_cache.cpp
  core/element.cpp
  core/first_failure.cpp
  core/library.cpp
  core/process.cpp
  core/shape.cpp
  core/streaming.cpp)
ferry_add_folders(ferry_objects
  source backend backends/* runtime mirror ops/* verify verify/causes)
ferry_embed(ferry_objects
  ../include/ferry/kernel.h
  sim/include/ferry_sim/probe.h
  backends/opencl/probe.cl
  ops/add/add.cu
  ops/permute/registers.cu
  ops/permute/tiles.cu)
target_include_directories(ferry_objects SYSTEM
  PUBLIC ${FERRY_OPENCL_INCLUDE_DIR}
  PRIVATE ${FERRY_XXHASH_INCLUDE_DIR})
target_compile_definitions(ferry_objects PUBLIC
  FERRY_VERSION="${PROJECT_VERSION}"
  FERRY_LIBDIR="${CMAKE_INSTALL_LIBDIR}"
  CL_TARGET_OPENCL_VERSION=200
  CL_USE_DEPRECATED_OPENCL_1_2_APIS
  # The transpose keeps vectors in arrays, which those of unknown size cannot be. NEON serves there.
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3)")
target_link_libraries(ferry_objects
  PUBLIC ferry_executor hwy::hwy ${FERRY_XXHASH_LIBRARY} ${CMAKE_DL_LIBS}
  PRIVATE nlohmann_json::nlohmann_json)

# What users link: the public interface, and no other symbol.
add_library(ferry SHARED)
add_library(ferry::ferry ALIAS ferry)
target_link_libraries(ferry PRIVATE ferry_objects ferry_executor)
target_include_directories(ferry PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(ferry PUBLIC cxx_std_20)
# nodelete: the pool's threads run this library's code until the process ends.
target_link_options(ferry PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-z,nodelete)
set_target_properties(ferry PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# What the command and the tests link: all of the above with its insides, and the tools.
add_library(ferry_internal STATIC
  $<TARGET_OBJECTS:ferry_objects>
  $<TARGET_OBJECTS:ferry_executor>
  standins/findings_log.cpp
  standins/journal.cpp)
ferry_add_folders(ferry_internal tools tools/launch)
ferry_embed(ferry_internal tools/tools.cu)
target_link_libraries(ferry_internal PUBLIC ferry_objects PNG::PNG)

add_subdirectory(standins)
add_dependencies(ferry ferry_standins)
add_dependencies(ferry_internal ferry_standins)
