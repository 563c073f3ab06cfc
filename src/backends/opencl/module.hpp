#pragma once

#include <mutex>

#include "backends/opencl/context.hpp"

namespace ferry::backend::opencl {

class OpenClKernel final : public Kernel {
 public:
  OpenClKernel(const Context& context, Owned<cl_kernel> kernel);

  KernelLimits limits() const override { return limits_; }
  void enqueue(cl_command_queue queue, const Geometry& geometry,
               std::span<const Binding> arguments) const;

 private:
  const Context& context_;
  Owned<cl_kernel> kernel_;
  KernelLimits limits_;
  mutable std::mutex mutex_;  // A cl_kernel holds its arguments until it is queued.
};

std::unique_ptr<Module> load_module(const Context& context, const std::string& code);

}  // namespace ferry::backend::opencl
