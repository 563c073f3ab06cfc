#pragma once

#include <vector>

#include "executor/abi.hpp"

namespace ferry::executor {

/// The most vectors that a block is dealt into. Rows that are not full make it more than 32.
constexpr unsigned max_vectors = 64;

/// How the threads of a launch's blocks are dealt into vectors, and the code that runs those.
struct WarpPlan {
  /// Null if the launch has to run a thread at a time, or is faster so.
  const ferry_sim::Widened* code = nullptr;
  std::vector<ferry_sim::WarpRows> warps{};
};

/// FERRY_VECTORS. With `off`, every launch runs a thread at a time. `explain` prints each kernel's
/// choice and its reason.
enum class VectorSetting { on, off, explain };
VectorSetting vector_setting();

WarpPlan plan_warps(const ferry_sim::Kernel& kernel, const ferry_sim::Configuration& configuration);

}  // namespace ferry::executor
