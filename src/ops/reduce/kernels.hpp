#pragma once

#include "ops/operands.hpp"
#include "ops/reduce/pass.hpp"

namespace ferry::ops {

/// Queues the passes. `y` is null unless it is a dot product.
void launch_reduction(DeviceState& device, backend::Queue& queue, const Region& out,
                      const Region& x, const Region* y, const std::vector<Slabs>& steps,
                      PassTypes types);

/// The same for one result, which it then waits for.
void launch_and_fetch(DeviceState& device, backend::Queue& queue, void* result, const Region& x,
                      const Region* y, PassTypes types);

}  // namespace ferry::ops
