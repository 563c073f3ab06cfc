#pragma once

#include <ferry_sim/current.h>

namespace ferry_sim {

enum class Form { scalar, aggregate, is_volatile, atomic_load };

/// Tells whoever cares of an access that the caller's caller is about to make, or that `call` is.
[[gnu::always_inline]] inline void note(const volatile void* pointer, std::size_t bytes,
                                        Access::Kind kind, Form form = Form::scalar,
                                        const Call* call = nullptr) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  const auto access = [&](const Call* own) {
    return Access{pointer,
                  bytes,
                  kind,
                  call ? call : own,
                  form >= Form::is_volatile,
                  form == Form::aggregate};
  };
  Block* const block = current;
  if (!block) {
    if (monitor && (monitor->may_watch(address) || bytes > Monitor::page_bytes))
      monitor->host_accessed(access(FERRY_SIM_THIS_CALL));
    return;
  }
  if (form == Form::is_volatile) block->step(access(FERRY_SIM_THIS_CALL));
  if (block->is_observed && !block->own_stack.holds(address) && !block->harmless.holds(address))
    block->observe(access(FERRY_SIM_THIS_CALL));
}

inline void note_fence() {
  if (current && current->is_observed) current->observe_fence(Scope::system);
}

}  // namespace ferry_sim
