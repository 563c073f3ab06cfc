#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

inline void memcpy_async(const thread_group& group, void* to, const void* from, size_t bytes) {
  if (group.thread_rank() == 0) memcpy(to, from, bytes);
}
template <class Value>
void memcpy_async(const thread_group& group, Value* to, size_t to_count, const Value* from,
                  size_t from_count) {
  memcpy_async(group, to, from, min(to_count, from_count) * sizeof(Value));
}
inline void wait(const thread_group& group) { group.sync(); }
template <unsigned Stages>
void wait_prior(const thread_group& group) {
  group.sync();
}

}  // namespace cooperative_groups
