#pragma once

#include <ferry/device.hpp>
#include <functional>
#include <memory>
#include <string_view>

#include "backend/backend.hpp"

namespace test {

/// What is wrong with a device. A test may change it at any time.
struct Rigging {
  /// Called with "upload", "download", "copy", "fill", "launch" or "host task" before that call,
  /// and with "finish" after one. It may throw; if it returns false, the call is dropped.
  std::function<bool(std::string_view call)> before = [](std::string_view) { return true; };
  /// Each download has one bit wrong, at this share of its length.
  std::optional<double> corrupt_at;
  /// What each kernel reports as its own limit, if that is lower.
  std::size_t max_kernel_threads = SIZE_MAX;
};

/// The first OpenCL device, behind `rigging`. `edit` may lower what it claims it can do.
ferry::Device rigged_device(std::shared_ptr<const Rigging> rigging,
                            const std::function<void(ferry::DeviceInfo&)>& edit = {});

}  // namespace test
