#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "compiler/widen/operations.hpp"

// Loops in which a thread may wait for another through memory.
namespace ferry::compiler {

/// A read that a loop may repeat for ever, unless some other thread writes.
struct Wait {
  Instruction* read;
  /// Whether the read looks like a probe of a hash table or a claim from a work counter, whose
  /// loops end by themselves. This is only a hint: a search for a free slot and a semaphore look
  /// the same.
  bool seems_to_move_on;
};

SmallVector<Wait> waits_of(const Loop& loop);

/// Has each loop that may wait let the block's other warps run now and then.
void spend_patience_in_loops(Function& function);

/// Returns whether the function has a loop that may wait, or a barrier of the grid. Call it after
/// spend_patience_in_loops().
bool may_wait(const Function& function);

}  // namespace ferry::compiler
