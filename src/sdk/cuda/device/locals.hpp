#pragma once

#include "executor/observed.hpp"
#include "sdk/cuda/device/thread_state.hpp"

// In a checked build, each thread lists those of its local variables that live in memory.
namespace ferry_sim {

inline bool holds(const Local& local, const void* address, std::size_t bytes) {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(local.data);
  return offset <= local.bytes && bytes <= local.bytes - offset;
}

/// Returns the current thread's variable that holds the address in its bytes or its margins, or
/// null.
inline const Local* local_near(const Block& block, const void* address) {
  if (!block.own_stack.holds(reinterpret_cast<std::uintptr_t>(address))) return nullptr;
  const Local* local = block.checks->locals[block.rank];
  const auto is_near = [&] {
    return Range{reinterpret_cast<std::uintptr_t>(local->data) - Local::margin_bytes,
                 local->bytes + 2 * Local::margin_bytes}
        .holds(reinterpret_cast<std::uintptr_t>(address));
  };
  while (local && !is_near()) local = local->outer;
  return local;
}

}  // namespace ferry_sim
