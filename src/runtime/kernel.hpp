#pragma once

#include <ferry/program.hpp>
#include <initializer_list>

#include "core/embedded.hpp"
#include "runtime/device_state.hpp"
#include "source/unit.hpp"

namespace ferry::detail {

class KernelSource;

struct KernelState {
  std::shared_ptr<const backend::Module> module;
  std::unique_ptr<backend::Kernel> kernel;
  backend::Signature signature;
  backend::KernelLimits limits;
  std::shared_ptr<const KernelSource> source{};  // Null for a built-in kernel.
};

/// Checks the grid and the arguments, then queues the kernel.
void launch(DeviceState& device, backend::Queue& queue, const KernelState& kernel, const Grid& grid,
            std::span<const Argument> arguments);
inline void launch(DeviceState& device, backend::Queue& queue, const KernelState& kernel,
                   const Grid& grid, std::initializer_list<Argument> arguments) {
  launch(device, queue, kernel, grid, std::span(arguments));
}

/// Compiles one of Ferry's own kernels. `defines` is "NAME=VALUE;NAME=VALUE".
std::unique_ptr<KernelState> compile_built_in(DeviceState& device, const EmbeddedFile& file,
                                              std::string_view name, std::string_view defines);
/// Like compile_built_in, but compiles on first use and keeps the kernel while the device is open.
const KernelState& built_in_kernel(DeviceState& device, const EmbeddedFile& file,
                                   std::string_view name, std::string_view defines);

/// As Device::compile_file, for a source that has been read.
Program compile(const Device& device, source::Unit unit, const CompileOptions& options);

}  // namespace ferry::detail
