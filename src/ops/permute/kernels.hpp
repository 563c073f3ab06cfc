#pragma once

#include "ops/operands.hpp"
#include "ops/permute/plan.hpp"

namespace ferry::ops {

/// False, with nothing queued, if the compiled kernel cannot have the plan's number of threads.
bool launch_tiles(DeviceState& device, backend::Queue& queue, const Plan& plan, const Region& out,
                  const Region& in);
bool launch_in_registers(DeviceState& device, backend::Queue& queue, const Plan& plan,
                         const Region& out, const Region& in);

}  // namespace ferry::ops
