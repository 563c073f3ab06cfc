#include <ferry/mapped.hpp>

#include "runtime/allocation.hpp"

namespace ferry::detail {

class WrapState {
 public:
  WrapState(Region on_device, void* on_host) : region(std::move(on_device)), host(on_host) {}
  WrapState(const WrapState&) = delete;
  WrapState& operator=(const WrapState&) = delete;

  ~WrapState() {
    region.allocation->is_unwrapped = true;
    if (is_in_place()) owner_of(region).wait_without_throwing();
  }

  bool is_in_place() const { return region.allocation->wrapped_at != 0; }

  const Region region;
  void* const host;
};

namespace {

const WrapState& require_state(const std::shared_ptr<const WrapState>& state) {
  if (!state) refuse("this Wrapped was moved from, or never wrapped anything");
  return *state;
}

std::optional<Region> wrap_in_place(const std::shared_ptr<DeviceState>& device, void* host,
                                    std::size_t count, ElementType type, bool writable) {
  const std::size_t bytes = count * type.size;
  if (bytes == 0 || bytes > device->info().max_allocation_bytes) return {};
  std::optional<backend::Borrowed> shared = device->backend().wrap(host, bytes, writable);
  if (!shared) return {};
  const auto allocation =
      std::make_shared<Allocation>(device, std::move(shared->allocation), shared->offset + bytes);
  allocation->wrapped_at = reinterpret_cast<std::uintptr_t>(host) - shared->offset;
  return Region{allocation, shared->offset, count, type};
}

}  // namespace

Wrap wrap(const Device& device, const void* host, std::size_t count, ElementType type,
          bool writable) {
  void* const data = const_cast<void*>(host);
  const std::optional<Region> in_place = state_of(device)->attempt(
      [&] { return wrap_in_place(state_of(device), data, count, type, writable); });
  const Region region = in_place ? *in_place : allocate(device, count, type);
  if (!in_place) upload(nullptr, region, host, count, {}, Completion::on_return);
  return {region, std::make_shared<WrapState>(region, data), !in_place && count != 0};
}

// For memory that is wrapped in place, mapping and unmapping makes the driver synchronise its
// caches.

void push(const Queue* queue, const std::shared_ptr<const WrapState>& state) {
  const WrapState& wrap = require_state(state);
  if (wrap.is_in_place()) return unmap(*map(queue, wrap.region, MapFor::overwriting).state);
  upload(queue, wrap.region, wrap.host, wrap.region.count, {}, Completion::on_return);
}

void pull(const Queue* queue, const std::shared_ptr<const WrapState>& state) {
  const WrapState& wrap = require_state(state);
  if (wrap.is_in_place()) return unmap(*map(queue, wrap.region, MapFor::reading).state);
  download(queue, wrap.host, wrap.region.count, wrap.region, {}, Completion::on_return);
}

}  // namespace ferry::detail
