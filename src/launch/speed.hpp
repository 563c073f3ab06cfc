#pragma once

#include "launch/trial.hpp"

namespace ferry::launch {

struct KernelSpeed {
  double seconds;
  /// The bytes moved: each array counts once, or twice if the kernel updates it in place.
  std::size_t bytes;
  /// The time of a copy within the device that moves as many bytes. Zero if there are no bytes.
  double copy_seconds;
};

/// Whether the kernel changed an array that had contents.
bool is_updated(const GuardedLaunch& guarded, const Trial& trial, std::size_t position);

/// Times the kernel, and leaves the arrays as they are after one run from fresh inputs.
KernelSpeed measure_speed(const GuardedLaunch& guarded, const Trial& trial);

}  // namespace ferry::launch
