#pragma once

#include <cstddef>
#include <ferry/native.hpp>
#include <string_view>

// The part of the CUDA driver API that Ferry calls, declared here so that the build needs no SDK.
// Where one is installed, a test compares all of this with its cuda.h.

// NOLINTBEGIN(readability-identifier-naming)
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmod_st;
// NOLINTEND(readability-identifier-naming)

namespace ferry::backend::cuda {

using Address = unsigned long long;

enum class Result : unsigned {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  device_unavailable = 46,
  no_device = 100,
  invalid_image = 200,
  invalid_context = 201,
  uncorrectable_ecc = 214,
  uncorrectable_nvlink = 220,
  unsupported_ptx_version = 222,
  contained = 226,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  launch_timeout = 702,
  context_destroyed = 709,
  assertion = 710,
  hardware_stack = 714,
  illegal_instruction = 715,
  misaligned_address = 716,
  invalid_address_space = 717,
  invalid_program_counter = 718,
  launch_failed = 719,
  tensor_memory_leak = 721,
  mps_client_terminated = 810,
  external_device = 911,
};

enum class DeviceAttribute : unsigned {
  max_block_threads = 1,
  max_block_x = 2,
  max_block_y = 3,
  max_block_z = 4,
  max_grid_x = 5,
  max_grid_y = 6,
  max_grid_z = 7,
  clock_kilohertz = 13,
  multiprocessors = 16,
  integrated = 18,
  memory_kilohertz = 36,
  memory_bus_bits = 37,
  l2_bytes = 38,
  capability_major = 75,
  capability_minor = 76,
  max_shared_bytes_on_request = 97,
};

enum class FunctionAttribute : unsigned {
  max_block_threads = 0,
  static_shared_bytes = 1,
  max_dynamic_shared_bytes = 8,
};

enum class PointerAttribute : unsigned {
  context = 1,
  memory_type = 2,
  device_ordinal = 9,
  range_start = 11,
  range_bytes = 12,
};

enum class MemoryType : unsigned { host = 1, device = 2 };

struct StridedCopy {
  struct Side {
    std::size_t x = 0;
    std::size_t y = 0;
    MemoryType type;
    const void* host = nullptr;
    Address device = 0;
    void* array = nullptr;
    std::size_t pitch;
  };

  Side from;
  Side to;
  std::size_t width;
  std::size_t height;
};

// Each line declares a member of Driver and names the exported symbol that fills it.
// clang-format off
#define FERRY_CUDA_FUNCTIONS(X)                                                                    \
  X(init, cuInit, unsigned)                                                                        \
  X(version, cuDriverGetVersion, int*)                                                             \
  X(error_name, cuGetErrorName, Result, const char**)                                              \
  X(error_text, cuGetErrorString, Result, const char**)                                            \
  X(device_count, cuDeviceGetCount, int*)                                                          \
  X(device_at, cuDeviceGet, int*, int)                                                             \
  X(device_name, cuDeviceGetName, char*, int, int)                                                 \
  X(device_memory, cuDeviceTotalMem_v2, std::size_t*, int)                                         \
  X(device_attribute, cuDeviceGetAttribute, int*, DeviceAttribute, int)                            \
  X(retain_primary_context, cuDevicePrimaryCtxRetain, CUctx_st**, int)                             \
  X(release_primary_context, cuDevicePrimaryCtxRelease_v2, int)                                    \
  X(current_context, cuCtxGetCurrent, CUctx_st**)                                                  \
  X(push_context, cuCtxPushCurrent_v2, CUctx_st*)                                                  \
  X(pop_context, cuCtxPopCurrent_v2, CUctx_st**)                                                   \
  X(finish_context, cuCtxSynchronize, void)                                                        \
  X(memory_info, cuMemGetInfo_v2, std::size_t*, std::size_t*)                                      \
  X(allocate, cuMemAlloc_v2, Address*, std::size_t)                                                \
  X(free, cuMemFree_v2, Address)                                                                   \
  X(allocate_pinned, cuMemHostAlloc, void**, std::size_t, unsigned)                                \
  X(free_pinned, cuMemFreeHost, void*)                                                             \
  X(pointer_attribute, cuPointerGetAttribute, void*, PointerAttribute, Address)                    \
  X(pointer_attributes, cuPointerGetAttributes, unsigned, PointerAttribute*, void**, Address)      \
  X(upload, cuMemcpyHtoDAsync_v2, Address, const void*, std::size_t, CUstream_st*)                 \
  X(download, cuMemcpyDtoHAsync_v2, void*, Address, std::size_t, CUstream_st*)                     \
  X(copy, cuMemcpyDtoDAsync_v2, Address, Address, std::size_t, CUstream_st*)                       \
  X(copy_strided, cuMemcpy2DAsync_v2, const StridedCopy*, CUstream_st*)                            \
  X(fill8, cuMemsetD8Async, Address, unsigned char, std::size_t, CUstream_st*)                     \
  X(fill16, cuMemsetD16Async, Address, unsigned short, std::size_t, CUstream_st*)                  \
  X(fill32, cuMemsetD32Async, Address, unsigned, std::size_t, CUstream_st*)                        \
  X(create_stream, cuStreamCreate, CUstream_st**, unsigned)                                        \
  X(destroy_stream, cuStreamDestroy_v2, CUstream_st*)                                              \
  X(stream_context, cuStreamGetCtx, CUstream_st*, CUctx_st**)                                      \
  X(stream_wait, cuStreamWaitEvent, CUstream_st*, CUevent_st*, unsigned)                           \
  X(finish_stream, cuStreamSynchronize, CUstream_st*)                                              \
  X(create_event, cuEventCreate, CUevent_st**, unsigned)                                           \
  X(destroy_event, cuEventDestroy_v2, CUevent_st*)                                                 \
  X(record_event, cuEventRecord, CUevent_st*, CUstream_st*)                                        \
  X(query_event, cuEventQuery, CUevent_st*)                                                        \
  X(finish_event, cuEventSynchronize, CUevent_st*)                                                 \
  X(elapsed_milliseconds, cuEventElapsedTime, float*, CUevent_st*, CUevent_st*)                    \
  X(load_module, cuModuleLoadData, CUmod_st**, const void*)                                        \
  X(unload_module, cuModuleUnload, CUmod_st*)                                                      \
  X(find_variable, cuModuleGetGlobal_v2, Address*, std::size_t*, CUmod_st*, const char*) \
  X(find_function, cuModuleGetFunction, CUfunc_st**, CUmod_st*, const char*)                       \
  X(function_attribute, cuFuncGetAttribute, int*, FunctionAttribute, CUfunc_st*)                   \
  X(set_function_attribute, cuFuncSetAttribute, CUfunc_st*, FunctionAttribute, int)                \
  X(launch, cuLaunchKernel, CUfunc_st*, unsigned, unsigned, unsigned, unsigned, unsigned,          \
    unsigned, unsigned, CUstream_st*, void**, void**)
// clang-format on

struct Driver {
#define FERRY_DECLARE(member, symbol, ...) Result (*member)(__VA_ARGS__);
  FERRY_CUDA_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE
};

/// Loads and initialises the driver on first use. If there is no driver, it throws the reason.
const Driver& driver();

/// Returns the driver's version as a number, such as 12040 for CUDA 12.4.
int driver_version();
int attribute(int device, DeviceAttribute which);

/// Returns advice for an error that is known to kill the context, and null for any other error.
const char* fault_advice(Result result);

/// Throws an Error that says "`doing` failed". The context in which the call failed should still be
/// current.
[[noreturn]] void fail(Result result, std::string_view doing);

inline void check(Result result, std::string_view doing) {
  if (result != Result::success) fail(result, doing);
}

}  // namespace ferry::backend::cuda
