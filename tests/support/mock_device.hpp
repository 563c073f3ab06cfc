#pragma once

#include <ferry/device.hpp>
#include <functional>
#include <memory>
#include <string_view>

#include "backends/backend.hpp"
#include "backends/opencl/opencl.hpp"

namespace test {

/// What is wrong with a device. A test may change it at any time.
struct MockBehavior {
  /// Called with the name of each call, such as "upload" or "host task": before it, or after one
  /// that waits. It may throw; if it returns false, queued work is dropped.
  std::function<bool(std::string_view call)> before = [](std::string_view) { return true; };
  /// Each download has one bit wrong, at this share of its length.
  std::optional<double> corrupt_at;
  /// What each kernel reports as its own limit, if that is lower.
  std::size_t max_kernel_threads = SIZE_MAX;
  /// Whether the host can reach its memory with no copy.
  bool maps = false;
  /// As on Rusticl 22.3, waiting for a queue misses a download that an event has flushed,
  /// if much work is ahead of it.
  bool finishes_early = false;
  /// The time between any two events is zero.
  bool has_stopped_clock = false;
};

/// A backend's first device, behind `behavior`. `edit` may lower what it claims it can do.
ferry::Device mock_device(
    std::shared_ptr<const MockBehavior> behavior,
    const std::function<void(ferry::DeviceInfo&)>& edit = {},
    std::unique_ptr<ferry::backend::Device> (*open)(std::size_t) = ferry::backend::opencl::open);

}  // namespace test
