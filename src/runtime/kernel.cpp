#include "runtime/kernel.hpp"

#include "runtime/arguments.hpp"
#include "runtime/geometry.hpp"

namespace ferry {

void detail::launch(DeviceState& device, backend::Queue& queue, const KernelState& kernel,
                    const Grid& grid, std::span<const Argument> arguments) {
  const BoundArguments bound(device, kernel, arguments, Access::state(grid).shared_bytes);
  const backend::Geometry geometry = fit_grid(grid, bound.shared_bytes(), kernel, device.info());
  if (geometry.blocks.x == 0 || geometry.blocks.y == 0 || geometry.blocks.z == 0) return;
  queue.launch(*kernel.kernel, geometry, bound.bindings());
  device.launches().add(queue, kernel.signature.name);
}

void Kernel::enqueue(const Queue* queue, const Grid& grid,
                     std::initializer_list<detail::Argument> arguments) const {
  const detail::KernelState& kernel = *detail::state_of(*this, "Kernel");
  device_->attempt(
      [&] { detail::launch(*device_, device_->queue(queue), kernel, grid, arguments); });
}

const std::string& Kernel::name() const {
  return detail::state_of(*this, "Kernel")->signature.name;
}

std::string Kernel::signature() const {
  return to_string(detail::state_of(*this, "Kernel")->signature);
}

std::size_t Kernel::max_block_threads() const {
  return detail::state_of(*this, "Kernel")->limits.max_block_threads;
}

}  // namespace ferry
