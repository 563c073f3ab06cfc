#include "runtime/geometry.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/text.hpp"

namespace ferry::detail {
namespace {

std::size_t volume(const Dim3& dim) { return dim.x * dim.y * dim.z; }

bool within(const Dim3& dim, const Dim3& limit) {
  return dim.x <= limit.x && dim.y <= limit.y && dim.z <= limit.z;
}

/// Chooses 256 threads, or fewer if the limits require it. Rows are 32 threads or more, so that a
/// warp reads neighbouring elements.
Dim3 default_block(const Dim3& extent, std::size_t max_threads, const Dim3& max_block) {
  Dim3 block = extent.z > 1 ? Dim3(32, 4, 2) : extent.y > 1 ? Dim3(32, 8) : Dim3(256);
  block = {std::min(block.x, max_block.x), std::min(block.y, max_block.y),
           std::min(block.z, max_block.z)};
  while (volume(block) > std::max<std::size_t>(max_threads, 1)) {
    (block.z > 1 ? block.z : block.y > 1 ? block.y : block.x) /= 2;
  }
  return block;
}

void check_block(const Dim3& block, const KernelState& kernel, const DeviceInfo& device) {
  const auto refuse_block = [&](std::string_view reason, std::string advice = {}) {
    refuse(fmt::format("{}: a block of {} threads {}", kernel.signature.name, format_dim(block),
                       reason),
           std::move(advice));
  };
  const backend::KernelLimits& limits = kernel.limits;
  if (!within(block, device.max_block)) {
    refuse_block(fmt::format("is over the device's limit of {} along its axes and {} in all",
                             format_dim(device.max_block), device.max_block_threads));
  }
  if (volume(block) == 0) refuse_block("is empty");
  if (volume(block) > device.max_block_threads) {
    refuse_block(fmt::format("is over the device's limit of {}", device.max_block_threads));
  }
  if (limits.required_block && block != *limits.required_block) {
    refuse_block(
        fmt::format("is not the {} that the kernel requires", format_dim(*limits.required_block)));
  }
  if (volume(block) > limits.max_block_threads) {
    refuse_block(fmt::format("is over this kernel's limit of {}", limits.max_block_threads),
                 "Its registers or its launch bounds keep it under the device's limit.");
  }
}

void check_shared(const Grid& grid, std::size_t bytes, const KernelState& kernel,
                  const DeviceInfo& device) {
  if (Access::state(grid).shared_bytes != 0 && device.language == Language::opencl) {
    refuse(
        kernel.signature.name + ": OpenCL has no extern __shared__ array for with_shared_bytes()",
        "Give the kernel a __local pointer, and pass ferry::shared<T>(count) for it.");
  }
  const std::size_t fixed = kernel.limits.static_shared_bytes;
  if (bytes > device.max_shared_bytes || bytes + fixed > device.max_shared_bytes) {
    refuse(
        fmt::format("{}: {} of dynamic and {} of static shared memory are over the device's "
                    "limit of {} a block",
                    kernel.signature.name, format_bytes(bytes), format_bytes(fixed),
                    format_bytes(device.max_shared_bytes)));
  }
}

}  // namespace

backend::Geometry fit_grid(const Grid& grid, std::size_t shared_bytes, const KernelState& kernel,
                           const DeviceInfo& device) {
  const auto& request = Access::state(grid);
  const Dim3& extent = request.extent;
  const std::optional<Dim3>& fixed = request.block ? request.block : kernel.limits.required_block;
  const Dim3 block =
      fixed ? *fixed : default_block(extent, kernel.limits.max_block_threads, device.max_block);
  check_block(block, kernel, device);
  check_shared(grid, shared_bytes, kernel, device);

  const Dim3 blocks = request.counts_blocks
                          ? extent
                          : Dim3(divide_up(extent.x, block.x), divide_up(extent.y, block.y),
                                 divide_up(extent.z, block.z));
  if (!within(blocks, device.max_blocks)) {
    refuse(fmt::format("{}: a grid of {} blocks is over the device's limit of {}",
                       kernel.signature.name, format_dim(blocks), format_dim(device.max_blocks)),
           "Put the longest axis first, or give each thread more than one element.");
  }
  return {blocks, block, shared_bytes};
}

}  // namespace ferry::detail
