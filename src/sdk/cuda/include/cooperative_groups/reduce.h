#pragma once

#include <ferry_sim/group_operations.h>

namespace cooperative_groups {

/// In the order of a butterfly of shuffles, so that floats round as they do on a GPU.
template <class Value, class Operation>
Value reduce(const coalesced_group& group, Value value, Operation operation) {
  group.ferry_together(value, [&](auto at) {
    if (group.thread_rank() != 0) return;
    for (unsigned count = group.size(); count > 1;) {
      const unsigned kept = (count + 1) / 2;
      for (unsigned i = kept; i < count; ++i) at(i - kept) = operation(at(i - kept), at(i));
      count = kept;
    }
    for (unsigned i = 1; i < group.size(); ++i) at(i) = at(0);
  });
  return value;
}

}  // namespace cooperative_groups
