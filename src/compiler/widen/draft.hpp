#pragma once

#include "compiler/widen/operations.hpp"

namespace ferry::compiler {

/// A copy of a kernel that is made ready for widening, while it is still code for one thread. The
/// kernel's parameters are followed by those that say which thread it is.
class Draft {
 public:
  /// `lane` counts within the vector. `rank` is there unless the vector is a whole warp, and `warp`
  /// if it is.
  enum class Index { x, y, z, rank, warp, lane, count };

  /// Inlines all that can be, and drops the code that this shows to be dead.
  Draft(Function& kernel, const Settings& settings);
  /// A copy of `general` for rows of that length, optimised, and in the form that ControlFlow
  /// needs.
  Draft(const Draft& general, unsigned row_lanes);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { function_->eraseFromParent(); }

  /// Brings it into that form again, after a change that has added these local variables.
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
