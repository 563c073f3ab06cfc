#pragma once

#include <ferry_sim/group_operations.h>

namespace cooperative_groups {

template <class Value, class Operation = plus<Value>>
Value inclusive_scan(const coalesced_group& group, Value value, Operation operation = {}) {
  group.ferry_together(value, [&](auto at) {
    if (group.thread_rank() != 0) return;
    for (unsigned i = 1; i < group.size(); ++i) at(i) = operation(at(i - 1), at(i));
  });
  return value;
}

template <class Value, class Operation = plus<Value>>
Value exclusive_scan(const coalesced_group& group, Value value, Operation operation = {}) {
  const Value before = group.shfl_up(inclusive_scan(group, value, operation), 1);
  return group.thread_rank() == 0 ? Value{} : before;
}

}  // namespace cooperative_groups
