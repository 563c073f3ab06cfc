#pragma once

#include "launch/trial.hpp"

namespace ferry::launch {

struct KernelSpeed {
  double seconds;
  /// Each array once, or twice if the kernel changes what it was given.
  std::size_t bytes;
  /// Of a copy within the device that reads and writes as many. Zero if there are none.
  double copy_seconds;
};

/// Whether the kernel changed an array that had contents.
bool is_updated(const GuardedLaunch& guarded, const Trial& trial, std::size_t position);

/// Leaves the arrays as one run from fresh inputs does.
KernelSpeed measure_speed(const GuardedLaunch& guarded, const Trial& trial);

}  // namespace ferry::launch
