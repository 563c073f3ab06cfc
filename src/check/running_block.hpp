#pragma once

#include "check/order.hpp"
#include "check/symbols/traces.hpp"

namespace ferry::check {

/// A block while it runs.
struct RunningBlock {
  /// Invalidates all shortcuts, so that the next access at each site reaches the rules again.
  void revoke_shortcuts() const;

  OperationPtr launch;
  ferry_sim::Block& worker;
  ferry_sim::Checks& checks;
  /// A small number that no other running block has. Rules index their per-block state by it.
  unsigned slot;
  std::uint64_t serial = 0;
  std::uint64_t rank = 0;  ///< The block's linear index in the grid.
};

/// A kernel's thread, and the place in the code that it has reached.
struct ThreadAt {
  const RunningBlock& block;
  unsigned thread;
  TraceId trace;
};

}  // namespace ferry::check
