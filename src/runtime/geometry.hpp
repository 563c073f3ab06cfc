#pragma once

#include "runtime/kernel.hpp"

namespace ferry::detail {

/// Chooses the block if `grid` leaves it open, and refuses what the kernel or device cannot run.
/// `shared_bytes` is all of the launch's dynamic shared memory.
backend::Geometry fit_grid(const Grid& grid, std::size_t shared_bytes, const KernelState& kernel,
                           const DeviceInfo& device);

}  // namespace ferry::detail
