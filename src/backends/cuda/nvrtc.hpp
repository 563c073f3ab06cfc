#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "backends/cuda/target.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
struct _nvrtcProgram;

namespace ferry::backend::cuda {

using NvrtcProgram = _nvrtcProgram*;

enum class NvrtcResult : unsigned { success = 0, invalid_option = 5, compilation = 6 };

// clang-format off
#define FERRY_NVRTC_FUNCTIONS(X)                                                                   \
  X(version, nvrtcVersion, NvrtcResult, int*, int*)                                                \
  X(error_name, nvrtcGetErrorString, const char*, NvrtcResult)                                     \
  X(architecture_count, nvrtcGetNumSupportedArchs, NvrtcResult, int*)                              \
  X(architectures, nvrtcGetSupportedArchs, NvrtcResult, int*)                                      \
  X(create, nvrtcCreateProgram, NvrtcResult, NvrtcProgram*, const char*, const char*, int,         \
    const char* const*, const char* const*)                                                        \
  X(destroy, nvrtcDestroyProgram, NvrtcResult, NvrtcProgram*)                                      \
  X(add_name, nvrtcAddNameExpression, NvrtcResult, NvrtcProgram, const char*)                      \
  X(compile, nvrtcCompileProgram, NvrtcResult, NvrtcProgram, int, const char* const*)              \
  X(lowered_name, nvrtcGetLoweredName, NvrtcResult, NvrtcProgram, const char*, const char**)       \
  X(log_size, nvrtcGetProgramLogSize, NvrtcResult, NvrtcProgram, std::size_t*)                     \
  X(log, nvrtcGetProgramLog, NvrtcResult, NvrtcProgram, char*)                                     \
  X(ptx_size, nvrtcGetPTXSize, NvrtcResult, NvrtcProgram, std::size_t*)                            \
  X(ptx, nvrtcGetPTX, NvrtcResult, NvrtcProgram, char*)                                            \
  X(cubin_size, nvrtcGetCUBINSize, NvrtcResult, NvrtcProgram, std::size_t*)                        \
  X(cubin, nvrtcGetCUBIN, NvrtcResult, NvrtcProgram, char*)
// clang-format on

/// CUDA's run-time compiler, 11.2 or later.
struct Nvrtc {
#define FERRY_DECLARE(member, symbol, Return, ...) Return (*member)(__VA_ARGS__) = nullptr;
  FERRY_NVRTC_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE

  std::filesystem::path path;
  Release release;
  /// The headers of the same installation, such as cuda_fp16.h.
  std::vector<std::string> include_dirs;
};

/// Returns the first NVRTC that can compile for the GPU. Otherwise it throws
/// Error::Kind::unavailable, saying what is wrong with each one that it found, and what to install.
Nvrtc find_nvrtc(const Gpu& gpu);

}  // namespace ferry::backend::cuda
