#pragma once

#include "ops/operands.hpp"
#include "ops/reduce/pass.hpp"

namespace ferry::ops {

/// Queues the passes. `y` is null unless it is a dot product.
void launch_reduction(DeviceState& device, backend::Queue& queue, const Region& out,
                      const Region& x, const Region* y, const std::vector<Slabs>& steps,
                      PassTypes types);

/// Reduces all of `x` to one number, waits, and stores it in the host's `result`.
void launch_and_fetch(DeviceState& device, backend::Queue& queue, void* result, const Region& x,
                      const Region* y, PassTypes types);

}  // namespace ferry::ops
