#include "launch/guarded_launch.hpp"

#include <algorithm>

#include "backends/cpu/cpu.hpp"
#include "core/arithmetic.hpp"
#include "launch/stdout_redirect.hpp"
#include "runtime/allocation.hpp"
#include "runtime/arguments.hpp"
#include "runtime/geometry.hpp"

namespace ferry::launch {
namespace {

using detail::Access;
using detail::Argument;

ElementType type_of(const backend::Parameter& parameter) {
  return parameter.type.size != 0 ? parameter.type : element_type_of<std::uint8_t>();
}

/// A guard band is wide enough to catch an overrun by whole rows. sim needs none, since the checker
/// tests bounds itself.
std::size_t guard_bytes_for(const DeviceInfo& device, std::size_t bytes) {
  if (device.backend == "sim") return 0;
  return round_up(std::clamp(bytes, 256 * kib, 16 * mib), std::max(device.view_alignment, 4 * kib));
}

}  // namespace

GuardedLaunch::GuardedLaunch(const NamedKernel& kernel, std::vector<LaunchValue> values,
                             const Grid& grid)
    : kernel_(kernel), values_(std::move(values)), grid_(grid) {
  const Device& device = kernel.device;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const auto& [kind, array, shared_count] = values_[i];
    const ElementType type = type_of(kernel.signature.parameters[i]);
    if (!array) {
      arguments_.push_back(
          {.kind = kind == LaunchValue::Kind::null ? Argument::Kind::null : Argument::Kind::shared,
           .type = type,
           .shared_count = shared_count});
    } else if (kind == LaunchValue::Kind::scalar) {
      arguments_.push_back(
          {Argument::Kind::value, {type.kind, array->bytes().size()}, array->bytes().data()});
    } else {
      const std::size_t bytes = array->bytes().size();
      const std::size_t guard_bytes = guard_bytes_for(device.info(), bytes);
      Buffer<std::byte> buffer = device.allocate<std::byte>(bytes + 2 * guard_bytes);
      detail::Region region =
          detail::reinterpret(Access::state(buffer.view(guard_bytes, bytes)), type, 1);
      const Slot& slot =
          slots_.emplace(i, Slot{std::move(buffer), guard_bytes, std::move(region)}).first->second;
      arguments_.push_back({.kind = Argument::Kind::buffer, .type = type, .region = &slot.region});
    }
  }
  const detail::KernelState& state = *Access::state(kernel.kernel);
  const detail::BoundArguments bound(*Access::state(device), state, arguments_,
                                     Access::state(grid).shared_bytes);
  geometry_ = detail::fit_grid(grid, bound.shared_bytes(), state, device.info());
}

double GuardedLaunch::run(const Fills& fills) {
  const StdoutRedirect redirect(std::exchange(has_run_, true)
                                    ? StdoutRedirect::To::nowhere
                                    : StdoutRedirect::To::standard_output);
  fills_ = fills;
  for (const auto& [position, slot] : slots_) {
    for (const bool is_after : {false, true}) guard(position, is_after).fill(guard_byte(position));
    const LaunchValue& value = values_[position];
    if (value.kind == LaunchValue::Kind::input) {
      view(position).upload(value.bytes());
    } else if (fills.outputs) {
      view(position).fill(*fills.outputs);
    }
  }
  const Queue queue = kernel_.device.default_queue();
  const Event start = queue.record();
  launch();
  const Event end = queue.record();
  kernel_.device.wait();
  return end.seconds_since(start);
}

void GuardedLaunch::run_for_checker() {
  run({.outputs = {}});
  for (const auto& [position, slot] : slots_) {
    if (is_writable(position)) download(position);
  }
}

std::optional<check::Party> GuardedLaunch::find_writer(std::size_t position, std::size_t byte) {
  return backend::cpu::find_last_writer(
      detail::span_of(Access::state(view(position).view(byte, 1))), [&] { run({}); });
}

void GuardedLaunch::launch() const {
  detail::DeviceState& device = *Access::state(kernel_.device);
  device.attempt([&] {
    detail::launch(device, device.queue(nullptr), *Access::state(kernel_.kernel), grid_,
                   arguments_);
  });
}

bool GuardedLaunch::is_writable(std::size_t position) const {
  return slots_.contains(position) && !kernel_.signature.parameters[position].is_const;
}

View<std::byte> GuardedLaunch::view(std::size_t position) const {
  Slot& slot = slots_.at(position);
  return slot.buffer.view(slot.guard_bytes, slot.region.bytes());
}

NdArray GuardedLaunch::download(std::size_t position) const {
  const NdArray& like = values_[position].numbers();
  NdArray array(like.type(), like.shape());
  view(position).download(array.bytes());
  return array;
}

/// Each array has its own guard byte, or a copy from one guard band to another would not show.
std::byte GuardedLaunch::guard_byte(std::size_t position) const {
  return static_cast<std::byte>(std::to_integer<std::size_t>(fills_.guards) + 1 + position % 8);
}

View<std::byte> GuardedLaunch::guard(std::size_t position, bool is_after) const {
  Slot& slot = slots_.at(position);
  return slot.buffer.view(is_after ? slot.guard_bytes + slot.region.bytes() : 0, slot.guard_bytes);
}

std::vector<GuardedLaunch::Overrun> GuardedLaunch::overruns() const {
  std::vector<Overrun> found;
  for (const auto& [position, slot] : slots_) {
    for (const bool is_after : {false, true}) {
      std::vector<std::byte> band = guard(position, is_after).download();
      if (!is_after) std::ranges::reverse(band);
      Overrun overrun{position, is_after, 0, 0};
      const std::byte intact = guard_byte(position);
      for (std::size_t at = 0; at < band.size(); ++at) {
        if (band[at] == intact) continue;
        const std::size_t distance = at / slot.region.type.size + 1;
        overrun.elements += std::exchange(overrun.farthest, distance) == distance ? 0U : 1U;
      }
      if (overrun.elements != 0) found.push_back(overrun);
    }
  }
  return found;
}

}  // namespace ferry::launch
