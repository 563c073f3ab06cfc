#pragma once

#include "backend/program.hpp"
#include "backends/cuda/nvrtc.hpp"

namespace ferry::backend::cuda {

/// CUDA C++ to a Binary for one architecture. It needs no GPU and no driver.
class Compiler {
 public:
  /// `capability` is 90 for sm_90.
  Compiler(const Nvrtc& nvrtc, int capability);

  std::string identity() const;
  Binary compile(const Source& source) const;

 private:
  Binary compile_with_nvrtc(const Source& source) const;
  std::string target(bool machine_code) const;

  const Nvrtc& nvrtc_;
  int architecture_ = 0;  // The newest that both NVRTC and the device have.
  bool is_exact_ = false;
};

}  // namespace ferry::backend::cuda
