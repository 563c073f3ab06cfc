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
  sim/baton.cpp
  sim/checker/areas.cpp
  sim/checker/arena.cpp
  sim/checker/checker.cpp
  sim/checker/checker_launch.cpp
  sim/checker/checker_memory.cpp
  sim/checker/finding.cpp
  sim/checker/footprint.cpp
  sim/checker/image.cpp
  sim/checker/ledger.cpp
  sim/checker/options.cpp
  sim/checker/order.cpp
  sim/checker/report_json.cpp
  sim/checker/report_text.cpp
  sim/checker/shadow.cpp
  sim/checker/sites.cpp
  sim/checker/wording.cpp
  sim/checks/barriers.cpp
  sim/checks/bounds.cpp
  sim/checks/copies.cpp
  sim/checks/frees.cpp
  sim/checks/gaps.cpp
  sim/checks/initialization.cpp
  sim/checks/launches.cpp
  sim/checks/outputs.cpp
  sim/checks/pointers.cpp
  sim/checks/races/contest.cpp
  sim/checks/races/happens_before.cpp
  sim/checks/races/races.cpp
  sim/checks/races/timeline.cpp
  sim/checks/traffic.cpp
  sim/executor.cpp
  sim/fiber.cpp
  sim/grid.cpp
  sim/heap.cpp
  sim/limits.cpp
  sim/warp.cpp
  sim/worker.cpp
  sim/worker_observed.cpp
  sim/worker_waits.cpp)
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
  core/library.cpp
  core/process.cpp
  core/shape.cpp
  core/streaming.cpp
  source/directives.cpp
  source/encoding.cpp
  source/frames.cpp
  source/hooks.cpp
  source/host_compiler.cpp
  source/launches.cpp
  source/out_of_scope.cpp
  source/outline.cpp
  source/parameter_names.cpp
  source/pasted.cpp
  source/rewrite.cpp
  source/sides.cpp
  source/system_headers.cpp
  source/tokens.cpp
  source/unit.cpp
  backend/backend.cpp
  backend/probe.cpp
  backend/program.cpp
  backends/cpu/checked_space.cpp
  backends/cpu/cpu.cpp
  backends/cpu/list.cpp
  backends/cpu/memory.cpp
  backends/cpu/program.cpp
  backends/cuda/compiler.cpp
  backends/cuda/cuda.cpp
  backends/cuda/driver.cpp
  backends/cuda/memory.cpp
  backends/cuda/module.cpp
  backends/cuda/nvcc.cpp
  backends/cuda/nvrtc.cpp
  backends/cuda/queue.cpp
  backends/cuda/signatures.cpp
  backends/mlu/api.cpp
  backends/mlu/cnrt_4.cpp
  backends/mlu/cnrt_5.cpp
  backends/mlu/mlu.cpp
  backends/mlu/queue.cpp
  backends/opencl/api.cpp
  backends/opencl/compiler.cpp
  backends/opencl/context.cpp
  backends/opencl/log.cpp
  backends/opencl/memory.cpp
  backends/opencl/module.cpp
  backends/opencl/opencl.cpp
  backends/opencl/queue.cpp
  backends/opencl/signatures.cpp
  runtime/arguments.cpp
  runtime/binary_codec.cpp
  runtime/build.cpp
  runtime/copy.cpp
  runtime/device_state.cpp
  runtime/discovery.cpp
  runtime/fill.cpp
  runtime/geometry.cpp
  runtime/in_flight.cpp
  runtime/kernel.cpp
  runtime/kernel_source.cpp
  runtime/launch_log.cpp
  runtime/mapping.cpp
  runtime/native.cpp
  runtime/program.cpp
  runtime/queue.cpp
  runtime/region.cpp
  runtime/scalar.cpp
  runtime/small_uploads.cpp
  runtime/staged_copy.cpp
  runtime/staging_ring.cpp
  runtime/transfer.cpp
  runtime/wrap.cpp
  mirror/image.cpp
  mirror/mirror.cpp
  mirror/names.cpp
  mirror/placement.cpp
  mirror/selection.cpp
  mirror/shape.cpp
  mirror/walk.cpp
  ops/add/add.cpp
  ops/add/cpu.cpp
  ops/permute/host.cpp
  ops/permute/host_planes.cpp
  ops/permute/host_runs.cpp
  ops/permute/host_tables.cpp
  ops/permute/model.cpp
  ops/permute/permute.cpp
  ops/permute/problem.cpp
  ops/permute/registers.cpp
  ops/permute/tile.cpp
  ops/permute/tiles.cpp
  ops/permute/turn.cpp
  verify/causes/byte_order.cpp
  verify/causes/edge.cpp
  verify/causes/not_finite.cpp
  verify/causes/reordered.cpp
  verify/causes/rounding.cpp
  verify/causes/scaled.cpp
  verify/causes/shifted.cpp
  verify/causes/transposed.cpp
  verify/causes/unwritten.cpp
  verify/compare.cpp
  verify/comparison.cpp
  verify/evidence.cpp
  verify/fingerprint.cpp
  verify/marks.cpp
  verify/measure.cpp
  verify/moves.cpp
  verify/numbers.cpp
  verify/region.cpp
  verify/report.cpp)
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
  tools/array.cpp
  tools/array_pair.cpp
  tools/bench.cpp
  tools/cc.cpp
  tools/data.cpp
  tools/launch/binding.cpp
  tools/launch/launch.cpp
  tools/launch/named_kernel.cpp
  tools/launch/rig.cpp
  tools/launch/speed.cpp
  tools/launch/threads.cpp
  tools/launch/trial.cpp
  tools/launch/values.cpp
  tools/npy.cpp
  tools/npy_header.cpp
  tools/nvcc_flags.cpp
  tools/oclgrind.cpp
  tools/oclgrind_entries.cpp
  tools/oclgrind_log.cpp
  tools/opencl_check.cpp
  tools/permute_file.cpp
  tools/picture.cpp
  tools/program_build.cpp
  tools/run.cpp
  tools/selftest.cpp
  tools/sheet.cpp
  tools/supervisor.cpp)
ferry_embed(ferry_internal tools/tools.cu)
target_link_libraries(ferry_internal PUBLIC ferry_objects PNG::PNG)

add_subdirectory(standins)
add_dependencies(ferry ferry_standins)
add_dependencies(ferry_internal ferry_standins)
