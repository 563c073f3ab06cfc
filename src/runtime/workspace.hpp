#pragma once

#include <ferry/detail/region.hpp>
#include <mutex>

namespace ferry::detail {

class DeviceState;

/// Device memory for what an operation passes from one of its kernels to the next. Each queue keeps
/// its own, since allocating and freeing on each call would wait for the device.
class Workspace {
 public:
  /// Keep it until the last kernel that uses the bytes is queued.
  struct Lease {
    std::unique_lock<std::mutex> lock;
    Region bytes;
  };

  Lease lease(DeviceState& device, std::size_t bytes);

 private:
  std::mutex mutex_;
  Region kept_;
};

}  // namespace ferry::detail
