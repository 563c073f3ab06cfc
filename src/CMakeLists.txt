set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
find_package(fmt 9 REQUIRED)
find_package(hwy 1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(Threads REQUIRED)
find_path(FERRY_DW_INCLUDE_DIR elfutils/libdwfl.h REQUIRED)
find_library(FERRY_DW_LIBRARY dw REQUIRED)
find_library(FERRY_ELF_LIBRARY elf REQUIRED)
find_path(FERRY_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(FERRY_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(FERRY_XXHASH_LIBRARY NAMES libxxhash.a xxhash REQUIRED)

# The folders, lowest first. cmake/Folders.cmake holds each to what it says it uses.

ferry_folder(core LINKS fmt::fmt hwy::hwy Threads::Threads ${FERRY_XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(ferry_core PUBLIC . ../include)
target_include_directories(ferry_core SYSTEM PRIVATE ${FERRY_XXHASH_INCLUDE_DIR})
target_compile_definitions(ferry_core PUBLIC
  FERRY_VERSION="${PROJECT_VERSION}"
  FERRY_LIBDIR="${CMAKE_INSTALL_LIBDIR}"
  # The transpose keeps vectors in arrays, which those of unknown size cannot be. NEON serves there.
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3)")

ferry_folder(source USES core)
ferry_embed(ferry_source ../include/ferry/kernel.h)

ferry_folder(report USES core LINKS nlohmann_json::nlohmann_json)

ferry_folder(executor USES core LINKS Boost::context)

add_subdirectory(compiler)

ferry_folder(check/symbols USES executor report LINKS ${FERRY_DW_LIBRARY} ${FERRY_ELF_LIBRARY})
target_include_directories(ferry_check_symbols SYSTEM PRIVATE ${FERRY_DW_INCLUDE_DIR})
ferry_folder(check USES check/symbols)
ferry_folder(check/rules/races USES check)
ferry_folder(check/rules USES check/rules/races)
ferry_folder(check/oclgrind USES report source)

add_library(ferry_opencl_headers INTERFACE)
target_include_directories(ferry_opencl_headers SYSTEM INTERFACE ${FERRY_OPENCL_INCLUDE_DIR})
target_compile_definitions(ferry_opencl_headers INTERFACE
  CL_TARGET_OPENCL_VERSION=200 CL_USE_DEPRECATED_OPENCL_1_2_APIS)

add_subdirectory(sdk)

ferry_folder(backends USES core)
ferry_folder(backends/cpu USES backends check/rules compiler/driver sdk/simulator)
ferry_folder(backends/cuda USES backends source)
ferry_embed(ferry_backends_cuda backends/cuda/probe.h)
ferry_folder(backends/opencl USES backends source LINKS ferry_opencl_headers)
ferry_embed(ferry_backends_opencl backends/opencl/probe.cl)
ferry_folder(backends/mlu USES backends)

ferry_folder(runtime USES backends/cpu backends/cuda backends/opencl backends/mlu)
ferry_embed(ferry_runtime ../include/ferry/detail/marks.hpp)

ferry_folder(mirror USES runtime)
ferry_folder(ops USES runtime)
ferry_folder(ops/add USES ops)
ferry_embed(ferry_ops_add ops/add/add.cu)
ferry_folder(ops/convert USES ops)
ferry_embed(ferry_ops_convert ops/convert/convert.cu)
ferry_folder(ops/reduce USES ops/convert)
ferry_embed(ferry_ops_reduce ops/reduce/reduce.cu)
# These leave their vectors to the compiler, which g++ does only with such options.
set_source_files_properties(ops/convert/cpu_casts.cpp ops/reduce/cpu_folds.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
ferry_folder(ops/permute USES ops/convert)
ferry_embed(ferry_ops_permute ops/permute/registers.cu ops/permute/tiled_kernel.cu)
ferry_folder(compare/diff USES core)
ferry_folder(compare/causes USES compare/diff)
ferry_folder(compare USES compare/causes)
ferry_folder(measure USES runtime)

ferry_folder(ndarray USES compare ops/permute LINKS PNG::PNG)
ferry_folder(launch USES measure ndarray)

# What users link: the public interface, and no other symbol.
add_library(ferry SHARED)
add_library(ferry::ferry ALIAS ferry)
set(ferry_public_folders compare measure mirror ops/add ops/permute ops/reduce CACHE INTERNAL "")
ferry_folders_under(public ${ferry_public_folders})
ferry_link_whole(ferry ${public})
target_include_directories(ferry PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(ferry PUBLIC cxx_std_20)
target_link_options(ferry PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(ferry PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
add_dependencies(ferry ferry_sdk)
