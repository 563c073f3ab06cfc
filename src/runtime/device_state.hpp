#pragma once

#include <ferry/device.hpp>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "core/fail.hpp"
#include "core/recent.hpp"
#include "runtime/in_flight.hpp"
#include "runtime/launch_log.hpp"
#include "runtime/pinned_blocks.hpp"
#include "runtime/small_uploads.hpp"
#include "runtime/staging_ring.hpp"
#include "runtime/workspace.hpp"

namespace ferry::detail {

/// An open device. Each public object shares ownership of one, and it owns none of them.
class DeviceState {
 public:
  explicit DeviceState(std::unique_ptr<backend::Device> device);
  DeviceState(const DeviceState&) = delete;
  DeviceState& operator=(const DeviceState&) = delete;
  ~DeviceState();

  backend::Device& backend() const { return *device_; }
  const DeviceInfo& info() const { return info_; }

  /// Runs `call`, and adds to any Error this device's id and, for a fault, the kernels that may
  /// have caused it. Every public function works inside this.
  template <class Call>
  decltype(auto) attempt(Call&& call) const {
    try {
      return call();
    } catch (const Error& error) {
      throw explain(error);
    }
  }

  backend::Queue& default_queue() const { return *default_queue_; }
  /// The backend's side of `queue`, ready for work. It must be this device's; null is the default.
  backend::Queue& queue(const Queue* queue);
  backend::Queue& add_queue(std::unique_ptr<backend::Queue> queue);
  void remove_queue(backend::Queue& queue) noexcept;

  void wait(backend::Queue& queue);
  /// Waits for every queue. It throws only after waiting for all, since the caller may then free
  /// memory that another queue uses.
  void wait_all();
  /// For destructors. A failure is kept for the next wait_all().
  void wait_without_throwing() noexcept;
  /// Waits when the device closes or the process exits. On `cpu` and `sim`, it prints any fault.
  void wait_for_the_last_time() noexcept;
  bool runs_on_the_host() const { return info_.backend == "cpu" || info_.backend == "sim"; }

  /// The kernel kept under `key`. `make` is called if there is none.
  const KernelState& kept_kernel(const std::string& key,
                                 const std::function<std::unique_ptr<KernelState>()>& make);

  /// The plans that built-in operations have made for recent shapes.
  Recent<void>& plans() { return plans_; }
  Workspace& workspace(const backend::Queue& queue);
  LaunchLog& launches() { return launches_; }
  PinnedBlocks& pinned() { return pinned_; }
  InFlight& in_flight() { return in_flight_; }
  StagingRing& ring() { return ring_; }
  SmallUploads& small_uploads() { return small_uploads_; }
  /// Divides `bytes` between the staging ring and the small uploads.
  void limit_staging(std::size_t bytes);

 private:
  Error explain(const Error& error) const;
  /// Records an event, so that wait_all() still covers the queue's work once the queue is
  /// destroyed. If that fails, it waits for the work now.
  void keep_track_of_work(backend::Queue& queue);

  std::unique_ptr<backend::Device> device_;  // First, so that it is destroyed last.
  const DeviceInfo& info_;
  std::unique_ptr<backend::Queue> default_queue_;
  LaunchLog launches_;
  PinnedBlocks pinned_;
  InFlight in_flight_;
  StagingRing ring_;
  SmallUploads small_uploads_;

  std::mutex mutex_;
  std::vector<std::shared_ptr<backend::Queue>> other_queues_;
  std::map<std::string, std::unique_ptr<KernelState>> kernels_;
  std::map<const backend::Queue*, Workspace> workspaces_;
  Recent<void> plans_{256};
};

/// The state behind a public object, which may have been moved from.
template <class Handle>
const auto& state_of(const Handle& handle, std::string_view what) {
  const auto& state = Access::state(handle);
  if (!state) refuse(fmt::format("this {} was moved from", what));
  return state;
}

inline const std::shared_ptr<DeviceState>& state_of(const Device& device) {
  return state_of(device, "Device");
}

/// Wraps any implementation of backend.hpp in a public Device.
Device make_device(std::unique_ptr<backend::Device> device);

/// Returns the Device that is open under `key`, or else makes one from the result of `open`.
Device shared_device(const std::string& key,
                     const std::function<std::unique_ptr<backend::Device>()>& open);

}  // namespace ferry::detail
