#pragma once

#include <ferry_sim/group_operations.h>

namespace cooperative_groups {

/// Combines in a GPU's order, so that floats round as they do there: within each warp by halves,
/// and then likewise the warps' results.
template <class Value, class Operation>
__device__ Value reduce(const coalesced_group& group, Value value, Operation operation) {
  const auto fold = [&](unsigned widest, unsigned narrowest) {
    for (unsigned step = widest; step >= narrowest; step /= 2) {
      if (step >= group.size()) continue;
      const Value other = group.shfl_down(value, step);
      if (group.thread_rank() + step < group.size()) value = operation(value, other);
    }
  };
  fold(warpSize / 2, 1);
  fold(group.size() / 2, warpSize);
  return group.shfl(value, 0);
}

}  // namespace cooperative_groups
