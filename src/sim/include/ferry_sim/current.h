#pragma once

#include <ferry_sim/abi.h>

// Marks Ferry's own functions, whose accesses the hooks should not see.
#define FERRY_SIM_UNSEEN __attribute__((no_sanitize("thread")))

namespace ferry_sim {

/// Null in host code.
inline thread_local Block* current = nullptr;

FERRY_SIM_UNSEEN inline void take(Turn turn) {
  if (!turn.context) return;
  const Turn back = current->jump(turn.context, turn.slot);
  *back.slot = back.context;
}

}  // namespace ferry_sim
