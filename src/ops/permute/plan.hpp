#pragma once

#include <functional>

#include "ops/operands.hpp"
#include "ops/permute/problem.hpp"

namespace ferry::ops {

/// Queues one permutation, for any arrays that are aligned as its Problem says. It owns its kernel.
using Plan = std::function<void(backend::Queue& queue, const Region& out, const Region& in)>;

// One for each family. None takes a problem that is a copy.

/// A block turns a tile in shared memory, with a kernel that is compiled for this problem alone.
Plan plan_tiles(DeviceState& device, const Problem& problem);
/// A thread turns a few words by itself, with a kernel that serves all shapes.
Plan plan_registers(DeviceState& device, const Problem& problem);
/// A core turns a tile in its cache.
Plan plan_on_host(const Problem& problem);

}  // namespace ferry::ops
