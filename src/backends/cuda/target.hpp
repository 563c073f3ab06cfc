#pragma once

#include <string>
#include <vector>

// Whether a release of NVRTC or nvcc can compile for a GPU, and what to ask of it.
// A version is numbered as the driver's is, so 12040 is CUDA 12.4. The architecture 90 is sm_90.
namespace ferry::backend::cuda {

constexpr int oldest_release = 11020;

struct Gpu {
  int architecture;
  int driver_version;
};

struct Release {
  int version = 0;
  std::vector<int> architectures{};
};

struct Target {
  int architecture = 0;  ///< The newest that both the compiler and the GPU have.
  bool is_exact = false;

  /// "compute_90"
  std::string ptx() const;
  /// Returns the target for machine code, such as "sm_90". For a GPU that the compiler does not
  /// know, it returns ptx(), which the driver translates.
  std::string code() const;
};

/// Throws Error::Kind::unavailable if the GPU could not load that release's code. The reason starts
/// with `compiler`, which is its path.
Target target_for(const Gpu& gpu, const Release& release, const std::string& compiler);

/// Returns the newest major version of CUDA that supports the GPU, or 0 if that is too old for
/// Ferry.
int newest_major_for(const Gpu& gpu);

constexpr int major_of(int version) { return version / 1000; }
constexpr int version_of(int major, int minor) { return major * 1000 + minor * 10; }
/// "12.4"
std::string format_version(int version);

}  // namespace ferry::backend::cuda
