#pragma once

#include "compiler/widen/operations.hpp"

namespace ferry::compiler {

/// A copy of a kernel that is prepared for widening, but is still code for one thread. It has the
/// kernel's parameters, followed by one for each Index, which together identify the thread.
class Draft {
 public:
  /// `lane` is the thread's position in the vector. Code that needs whole warps uses `warp` and
  /// `lane` in place of `rank`, the thread's linear index in the block.
  enum class Index { x, y, z, rank, warp, lane, count };

  /// Copies the kernel, inlines every call that it can, and drops the code that is then dead.
  Draft(Function& kernel, const Settings& settings);
  /// Copies `general` for rows of `row_lanes` threads, optimises the copy, and puts it in the form
  /// that ControlFlow needs.
  Draft(const Draft& general, unsigned row_lanes);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { function_->eraseFromParent(); }

  /// Puts the draft in that form again, after a change that has added these local variables.
  void restore_form(ArrayRef<AllocaInst*> new_variables);

  Function& function() const { return *function_; }
  Argument* index(Index which) const {
    return function_->getArg(kernel_parameters_ + static_cast<unsigned>(which));
  }
  unsigned kernel_parameters() const { return kernel_parameters_; }
  unsigned row_lanes() const { return row_lanes_; }
  /// Whether lanes work together, so that it matters which threads share a vector.
  bool needs_whole_warps() const { return needs_whole_warps_; }

 private:
  void bind_indices();
  void state_launch_facts();

  const Settings& settings_;
  unsigned kernel_parameters_;
  unsigned row_lanes_ = 0;
  bool needs_whole_warps_ = false;
  Function* function_ = nullptr;
};

}  // namespace ferry::compiler
