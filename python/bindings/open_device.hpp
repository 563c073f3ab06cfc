#pragma once

#include <ferry/device.hpp>
#include <map>
#include <mutex>

namespace ferry::python {

/// A device, with what the bindings keep beside it. It stays open until the process ends.
class OpenDevice {
 public:
  /// The same object for any two names of one device.
  static OpenDevice& open(std::string_view id);

  /// Returns the queue on another library's CUDA stream.
  const Queue& queue_on(void* stream);

  const Device device;
  const Queue default_queue;
  const bool runs_on_host;
  const int cuda_ordinal;  ///< Negative for a device of any other backend.
  /// All addresses from 0. A user's kernel gets only an array's address, so this serves for any, at
  /// no cost.
  const std::shared_ptr<detail::Allocation> address_space;
  /// On `cpu` and `sim`, a call holds this so that a fault goes to the thread that caused it.
  std::mutex one_call_at_a_time;

 private:
  explicit OpenDevice(Device opened);

  std::mutex mutex_;
  std::map<void*, Queue> streams_;
};

}  // namespace ferry::python
