#include <ferry/mapped.hpp>

#include "core/host.hpp"
#include "runtime/allocation.hpp"
#include "runtime/queue.hpp"
#include "runtime/transfer.hpp"

namespace ferry::detail {
namespace {

/// The host's hold on an allocation: one writer's, or any number of readers'.
class Hold {
 public:
  Hold(const Region& region, MapFor use)
      : holds_(region.allocation->mappings), step_(use == MapFor::reading ? 1 : -1) {
    int seen = holds_;
    require_still_wrapped(region, "the buffer");
    do {
      if (seen < 0 || (seen > 0 && step_ < 0)) {
        refuse("the buffer is mapped already",
               "Only const views of one buffer can be mapped together.");
      }
    } while (!holds_.compare_exchange_weak(seen, seen + step_));
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { holds_ -= step_; }

 private:
  std::atomic<int>& holds_;
  int step_;
};

}  // namespace

class MappingState {
 public:
  MappingState(const Queue* chosen, Region region, MapFor use)
      : region_(std::move(region)),
        device_(owner_of(region_)),
        queue_(device_.queue(chosen)),
        queue_owner_(chosen ? Access::state(*chosen) : nullptr),
        use_(use),
        hold_(std::make_unique<Hold>(region_, use)) {}
  MappingState(const MappingState&) = delete;
  MappingState& operator=(const MappingState&) = delete;

  ~MappingState() {
    try {
      close();
    } catch (const std::exception&) {
      device_.in_flight().keep_failure();
    }
  }

  /// This is separate from the constructor so that the destructor cleans up if it fails.
  void open() {
    if (region_.count != 0) in_place_ = queue_.map(span_of(region_), use_);
    device_.wait(queue_);
    if (in_place_ || region_.count == 0) return;
    HostBlock copy = make_host_block(region_.bytes());
    touch_pages(copy.get(), region_.bytes());
    if (use_ != MapFor::overwriting)
      fetch(device_, queue_, copy.get(), span_of(region_), contiguous(region_.bytes()));
    copy_ = std::move(copy);
  }

  /// Waits until the data is back on the device, so that any queue may use the buffer next.
  void close() {
    const std::unique_ptr<Hold> hold = std::move(hold_);
    const HostBlock copy = std::move(copy_);
    void* const in_place = std::exchange(in_place_, nullptr);
    device_.attempt([&] {
      if (in_place) {
        queue_.unmap(span_of(region_), in_place);
        device_.wait(queue_);
      } else if (copy && use_ != MapFor::reading) {
        send(device_, queue_, span_of(region_), copy.get(), contiguous(region_.bytes()));
      }
    });
  }

  void* data() const { return in_place_ ? in_place_ : copy_.get(); }
  bool copied() const { return copy_ != nullptr; }

 private:
  const Region region_;
  DeviceState& device_;
  backend::Queue& queue_;
  const std::shared_ptr<QueueState> queue_owner_;
  const MapFor use_;
  std::unique_ptr<Hold> hold_;
  void* in_place_ = nullptr;
  HostBlock copy_;
};

Mapping map(const Queue* queue, const Region& region, MapFor use) {
  return owner_of(region).attempt([&] {
    const auto state = std::make_shared<MappingState>(queue, region, use);
    state->open();
    return Mapping{state, state->data(), region.count, state->copied()};
  });
}

void unmap(MappingState& state) { state.close(); }

}  // namespace ferry::detail
