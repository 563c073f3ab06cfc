#pragma once

#include <cstddef>
#include <string>

namespace ferry::executor {

/// The environment variable that chooses which GPU the kernels on the CPU are told they run on.
constexpr const char* gpu_variable = "FERRY_GPU";

struct Gpu {
  std::string model;
  unsigned architecture;  ///< In the form of __CUDA_ARCH__, such as 900.
  unsigned multiprocessors;
  // These three limits apply to each multiprocessor.
  unsigned threads;
  unsigned blocks;
  std::size_t shared_bytes;

  /// Returns how much of a multiprocessor's shared memory the system reserves for each block.
  std::size_t reserved_shared_bytes() const { return architecture >= 800 ? 1024 : 0; }
  /// Returns the most shared memory that one block can ask for.
  std::size_t max_shared_bytes() const { return shared_bytes - reserved_shared_bytes(); }
};

/// Parses a model, limits, or both, as in "t4", "sms=4" and "a100,shared=100". Throws on other
/// text.
Gpu parse_gpu(const std::string& text);

/// Returns the GPU that FERRY_GPU describes, or an H100 if it is not set.
const Gpu& gpu();

}  // namespace ferry::executor
