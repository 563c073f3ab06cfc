#pragma once

#include <functional>

#include "ops/operands.hpp"
#include "ops/permute/problem.hpp"

namespace ferry::ops {

/// Queues one permutation, for any arrays that are aligned as its Problem says. It owns its kernel.
/// The converter has that Problem's conversion, and this call's scales and offsets.
using Plan = std::function<void(backend::Queue& queue, const Region& out, const Region& in,
                                const Converter& converter)>;

// The three kinds of plan. None accepts a problem that leaves the order unchanged.

/// A block turns a tile in shared memory, with a kernel that is compiled for this problem alone.
/// `runners_up` is as for best_for_block().
Plan plan_tiles(DeviceState& device, const Problem& problem, std::size_t runners_up = 0);
/// A thread turns a few words by itself, with a kernel that serves all shapes.
Plan plan_registers(DeviceState& device, const Problem& problem);
/// A core transposes a tile in its cache. It finds an element's scaling by its place in the output,
/// where the scaled axis has a stride of `scaled_stride` elements.
Plan plan_on_host(const DeviceInfo& device, const Problem& problem, std::size_t scaled_stride);

}  // namespace ferry::ops
