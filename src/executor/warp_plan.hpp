#pragma once

#include <vector>

#include "executor/abi.hpp"

namespace ferry::executor {

/// The most vectors that a block is divided into. Partly filled rows can make this more than 32.
constexpr unsigned max_vectors = 64;

/// How the threads of a launch's blocks are assigned to vectors, and the code that runs them.
struct WarpPlan {
  /// Null if the launch has to run one thread at a time, or is faster that way.
  const ferry_sim::Widened* code = nullptr;
  std::vector<ferry_sim::WarpRows> warps{};
};

/// The value of FERRY_VECTORS. With `off`, every launch runs one thread at a time. `explain` prints
/// whether each kernel runs as vectors, and if not, why.
enum class VectorSetting { on, off, explain };
VectorSetting vector_setting();

WarpPlan plan_warps(const ferry_sim::Kernel& kernel, const ferry_sim::Configuration& configuration);

}  // namespace ferry::executor
