#pragma once

#include "backends/cuda/target.hpp"
#include "backends/program.hpp"

// A whole program has host code and the system's headers, which NVRTC refuses and nvcc takes.
namespace ferry::backend::cuda {

struct Nvcc {
  std::string path;
  Target target;
};

/// The first of `candidates` that can compile for the GPU. Otherwise it throws
/// Error::Kind::unavailable, saying what is wrong with each.
Nvcc find_nvcc(const std::vector<std::string>& candidates, const Gpu& gpu);

Binary compile_with_nvcc(const Nvcc& nvcc, const Source& source);
/// Returns a digest of what nvcc's preprocessor makes of the source.
std::string digest_with_nvcc(const Nvcc& nvcc, const Source& source);

}  // namespace ferry::backend::cuda
