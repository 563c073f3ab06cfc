#pragma once

#include <ferry_sim/group_operations.h>

namespace cooperative_groups {

/// Combines in a GPU's order, so that floats round as they do there: within each warp by doubling
/// steps, and then likewise the warps' totals.
template <class Value, class Operation = plus<Value>>
__device__ Value inclusive_scan(const coalesced_group& group, Value value,
                                Operation operation = {}) {
  const unsigned rank = group.thread_rank();
  const auto scan = [&](Value own, unsigned first_step, unsigned width) {
    for (unsigned step = first_step; step < width && step < group.size(); step *= 2) {
      const Value other = group.shfl_up(own, step);
      if (rank % width >= step) own = operation(own, other);
    }
    return own;
  };
  value = scan(value, 1, warpSize);
  if (group.size() <= warpSize) return value;
  const Value before = group.shfl(scan(value, warpSize, group.size()), rank - rank % warpSize - 1);
  return rank < warpSize ? value : operation(value, before);
}

template <class Value, class Operation = plus<Value>>
__device__ Value exclusive_scan(const coalesced_group& group, Value value,
                                Operation operation = {}) {
  const Value before = group.shfl_up(inclusive_scan(group, value, operation), 1);
  return group.thread_rank() == 0 ? Value{} : before;
}

}  // namespace cooperative_groups
