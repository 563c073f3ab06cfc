#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

__device__ inline void memcpy_async(const thread_group& group, void* to, const void* from,
                                    size_t bytes) {
  if (group.thread_rank() == 0) memcpy(to, from, bytes);
}
template <class Value>
__device__ void memcpy_async(const thread_group& group, Value* to, size_t to_count,
                             const Value* from, size_t from_count) {
  memcpy_async(group, to, from, min(to_count, from_count) * sizeof(Value));
}
__device__ inline void wait(const thread_group& group) { group.sync(); }
template <unsigned Stages>
__device__ void wait_prior(const thread_group& group) {
  group.sync();
}

}  // namespace cooperative_groups
