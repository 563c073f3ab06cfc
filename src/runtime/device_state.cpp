#include "runtime/device_state.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/first_failure.hpp"
#include "core/text.hpp"
#include "executor/executor.hpp"
#include "runtime/kernel.hpp"
#include "runtime/queue.hpp"

namespace ferry::detail {
namespace {

constexpr std::size_t max_staging_bytes = 61 * mib;

/// The devices that are open.
struct Registry {
  void report_faults() {
    // Waiting would deadlock if a kernel called exit(), since the kernel holds its queue. A forked
    // child would only repeat its parent's faults.
    if (executor::in_kernel() || getpid() != process) return;
    const std::lock_guard lock(mutex);
    for (const auto& [key, device] : devices) {
      if (const auto state = device.lock(); state && state->runs_on_the_host())
        state->wait_for_the_last_time();
    }
  }

  std::mutex mutex;
  std::map<std::string, std::weak_ptr<DeviceState>> devices;
  pid_t process = getpid();
};

}  // namespace

DeviceState::DeviceState(std::unique_ptr<backend::Device> device)
    : device_(std::move(device)),
      info_(device_->info()),
      default_queue_(device_->create_queue()),
      ring_(*device_),
      small_uploads_(*device_, *default_queue_) {
  limit_staging(
      environment_number("FERRY_STAGING_MIB", 0, SIZE_MAX / mib).value_or(SIZE_MAX / mib) * mib);
}

DeviceState::~DeviceState() { wait_for_the_last_time(); }

void DeviceState::wait_for_the_last_time() noexcept {
  try {
    wait_all();
  } catch (const std::exception& failure) {
    // No caller is left to catch this. On the CPU it is printed, since users run there to find
    // faults.
    if (runs_on_the_host())
      std::fprintf(stderr, "ferry: %s is closed, and nothing has waited for this: %s\n",
                   info_.id.c_str(), failure.what());
  }
}

Error DeviceState::explain(const Error& error) const {
  Error::Details details = error.details();
  if (!details.device.empty()) return error;
  details.device = info_.id;
  if (details.kind == Error::Kind::fault) {
    const std::vector<std::string> suspects = launches_.suspects();
    details.advice = fmt::format(
        "{}\n{}\n{}",
        suspects.empty() ? "Ferry has launched no kernel since the last wait."
                         : fmt::format("Launched since the last wait: {}.", join(suspects)),
        details.device_lost ? "The device is lost, with all its memory, until the process ends."
                            : "The device is still usable.",
        details.advice);
  }
  return Error(details);
}

backend::Queue& DeviceState::queue(const Queue* queue) {
  if (!queue) return *default_queue_;
  const QueueState& state = *state_of(*queue, "Queue");
  if (state.device.get() != this) {
    refuse(fmt::format("the queue belongs to {}", state.device->info().id));
  }
  small_uploads_.go_before(state.queue);
  return state.queue;
}

backend::Queue& DeviceState::add_queue(std::unique_ptr<backend::Queue> queue) {
  const std::lock_guard lock(mutex_);
  return *other_queues_.emplace_back(std::move(queue));
}

void DeviceState::remove_queue(backend::Queue& queue) noexcept {
  if (&queue == default_queue_.get()) return;
  try {
    if (!device_->can_finish()) keep_track_of_work(queue);
  } catch (const std::exception&) {
    in_flight_.keep_failure();
  }
  const std::lock_guard lock(mutex_);
  workspaces_.erase(&queue);
  std::erase_if(other_queues_, [&](const auto& other) { return other.get() == &queue; });
}

Workspace& DeviceState::workspace(const backend::Queue& queue) {
  const std::lock_guard lock(mutex_);
  return workspaces_[&queue];
}

void DeviceState::keep_track_of_work(backend::Queue& queue) {
  try {
    in_flight_.add(queue.record(), nullptr);
  } catch (const std::exception&) {
    queue.finish();
    throw;
  }
}

void DeviceState::wait(backend::Queue& queue) {
  const LaunchLog::Mark mark = launches_.mark();
  queue.finish();
  launches_.clear(&queue, mark);
  in_flight_.collect();
}

void DeviceState::wait_all() {
  const LaunchLog::Mark mark = launches_.mark();
  FirstFailure failure;
  if (device_->can_finish()) {
    failure.run([&] { device_->finish(); });
  } else {
    std::unique_lock lock(mutex_);
    const std::vector<std::shared_ptr<backend::Queue>> others = other_queues_;
    lock.unlock();
    failure.run([&] { wait(*default_queue_); });
    for (const auto& queue : others) failure.run([&] { wait(*queue); });
  }
  failure.run([&] { in_flight_.wait(); });
  failure.run([&] { in_flight_.throw_kept_failure(); });
  failure.rethrow();
  launches_.clear(nullptr, mark);
}

void DeviceState::wait_without_throwing() noexcept {
  try {
    wait_all();
  } catch (const std::exception&) {
    in_flight_.keep_failure();
  }
}

void DeviceState::limit_staging(std::size_t bytes) {
  const std::size_t usable = info_.unified_memory ? 0 : std::min(bytes, max_staging_bytes);
  const bool has_small = usable >= SmallUploads::block_bytes;
  small_uploads_.enable(has_small);
  ring_.set_limit(has_small ? usable - SmallUploads::block_bytes : 0);
}

const KernelState& DeviceState::kept_kernel(
    const std::string& key, const std::function<std::unique_ptr<KernelState>()>& make) {
  std::unique_lock lock(mutex_);
  if (const auto kept = kernels_.find(key); kept != kernels_.end()) return *kept->second;
  lock.unlock();  // Compiling takes long, and other threads have work that needs none.
  std::unique_ptr<KernelState> made = make();
  lock.lock();
  return *kernels_.try_emplace(key, std::move(made)).first->second;
}

Device make_device(std::unique_ptr<backend::Device> device) {
  return Access::make<Device>(std::make_shared<DeviceState>(std::move(device)));
}

Device shared_device(const std::string& key,
                     const std::function<std::unique_ptr<backend::Device>()>& open) {
  static auto* const registry = new Registry;  // Never destroyed: it may be needed at exit.
  // exit() destroys no local variable, so a device may still be open then.
  [[maybe_unused]] static const int at_exit = std::atexit([] { registry->report_faults(); });

  const std::lock_guard lock(registry->mutex);
  if (auto state = registry->devices[key].lock()) return Access::make<Device>(std::move(state));
  std::erase_if(registry->devices, [](const auto& entry) { return entry.second.expired(); });
  Device device = make_device(open());
  registry->devices[key] = state_of(device);
  return device;
}

}  // namespace ferry::detail
