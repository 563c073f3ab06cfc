#pragma once

#include "backends/cuda/nvrtc.hpp"
#include "backends/program.hpp"

namespace ferry::backend::cuda {

/// CUDA C++ to a Binary for one kind of GPU. It needs no GPU and no driver.
class Compiler {
 public:
  /// Finds an NVRTC for the GPU, or throws as find_nvrtc does.
  explicit Compiler(const Gpu& gpu);

  std::string identity() const;
  Binary compile(const Source& source) const;
  /// Digests what nvcc's preprocessor makes of the source. Only sources that needed nvcc come here.
  std::string digest_preprocessed(const Source& source) const;

 private:
  Binary compile_with_nvrtc(const Source& source) const;
  /// What to do about a source that NVRTC has refused with `log`, when no nvcc can take it over.
  std::string advice_without_nvcc(std::string_view log, std::string_view why_no_nvcc) const;

  Gpu gpu_;
  Nvrtc nvrtc_;
  Target target_;
};

}  // namespace ferry::backend::cuda
