#pragma once

#include <ferry_sim/abi.h>

namespace ferry_sim {

/// Null in host code.
inline thread_local Block* current = nullptr;
/// Null unless the build is checked.
inline Monitor* monitor = nullptr;

#ifdef FERRY_SIM_CHECKED
#define FERRY_SIM_NOTE_WAIT(block) (block).waiting_call = FERRY_SIM_THIS_CALL
#else
#define FERRY_SIM_NOTE_WAIT(block) static_cast<void>(0)
#endif

/// An operation that changes nothing may be part of a wait, and so spends more patience.
FERRY_SIM_UNSEEN inline void spend_patience(bool made_progress) {
  if (!current) return;
  current->patience -= made_progress ? 1 : 64;
  if (current->patience < 0) current->poll();
}

}  // namespace ferry_sim
