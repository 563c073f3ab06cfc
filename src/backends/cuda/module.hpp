#pragma once

#include "backends/cuda/context.hpp"

namespace ferry::backend::cuda {

class CudaKernel final : public Kernel {
 public:
  /// `context` must be current.
  CudaKernel(const Context& context, CUfunc_st* function);

  KernelLimits limits() const override { return limits_; }
  CUfunc_st* function() const { return function_; }

 private:
  CUfunc_st* function_;
  KernelLimits limits_;
};

std::unique_ptr<Module> load_module(const Context& context, const Binary& binary, Modules earlier);

}  // namespace ferry::backend::cuda
