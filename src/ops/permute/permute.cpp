#include <ferry/permute.hpp>

#include "core/arithmetic.hpp"
#include "core/shape.hpp"
#include "core/streaming.hpp"
#include "core/text.hpp"
#include "ops/permute/model.hpp"
#include "ops/permute/plan.hpp"

namespace ferry::ops {
namespace {

/// All that a plan depends on.
struct Request {
  Shape shape;
  Axes axes;
  std::size_t element_bytes;
  std::size_t in_alignment = chunk_bytes;
  std::size_t out_alignment = cache_line;

  bool operator==(const Request&) const = default;
};
static_assert(std::has_unique_object_representations_v<Request>, "its bytes are a key");

Request with_alignments(Request request, const DeviceInfo& device, const Region& out,
                        const Region& in) {
  if (runs_on_host(device)) {
    const auto address = reinterpret_cast<std::uintptr_t>(host_address(out));
    request.out_alignment = alignment_of(address | cache_line);
  } else {
    request.in_alignment = alignment_of(in.byte_offset | chunk_bytes);
    request.out_alignment = alignment_of(out.byte_offset | cache_line);
  }
  return request;
}

void copy_whole(backend::Queue& queue, const Region& out, const Region& in) {
  queue.copy(detail::span_of(out), detail::span_of(in));
}

Plan make_plan(DeviceState& device, const Request& request) {
  const DeviceInfo& info = device.info();
  // The host's accesses need no alignment, so there it does not narrow the word.
  const std::size_t max_word =
      runs_on_host(info) ? chunk_bytes : std::min(request.in_alignment, request.out_alignment);
  Problem problem = simplify(request.shape, request.axes, request.element_bytes, max_word);
  problem.in.alignment = request.in_alignment;
  problem.out.alignment = request.out_alignment;

  if (problem.is_copy()) return copy_whole;
  if (runs_on_host(info)) return plan_on_host(problem);
  return tiles_pay(problem, info) ? plan_tiles(device, problem) : plan_registers(device, problem);
}

std::shared_ptr<const Plan> find_plan(DeviceState& device, const Request& request) {
  require_kernels(device.info(), "permute");
  const std::string_view key(reinterpret_cast<const char*>(&request), sizeof request);
  return std::static_pointer_cast<const Plan>(device.plans().find_or_make(
      key, [&] { return std::make_shared<const Plan>(make_plan(device, request)); }));
}

void check_arrays(const DeviceState& device, const Region& out, const Region& in,
                  const Shape& shape) {
  detail::require_usable(device, out, "permute: the output");
  detail::require_usable(device, in, "permute: the input");
  const std::size_t count = element_count(shape);
  if (in.count != count || out.count != count) {
    refuse(fmt::format("permute: sizes differ: {} is {}, but the input has {} and the output {}",
                       to_string(shape), counted(count, "element"), in.count, out.count));
  }
  if (detail::overlap(out, in)) {
    refuse("permute: the input and the output overlap", "Permute into another buffer.");
  }
}

/// `ready` is the plan for `request` as it stands, or null.
void run(DeviceState& device, const Queue* queue, const Region& out, const Region& in,
         const Request& request, const Plan* ready) {
  backend::Queue& target = device.queue(queue);
  check_arrays(device, out, in, request.shape);
  if (out.count == 0) return;
  const Request aligned = with_alignments(request, device.info(), out, in);
  if (ready && aligned == request) {
    (*ready)(target, out, in);
  } else {
    (*find_plan(device, aligned))(target, out, in);
  }
}

}  // namespace
}  // namespace ferry::ops

namespace ferry::detail {

struct PermutationState {
  std::shared_ptr<DeviceState> device;
  ops::Request request;
  std::shared_ptr<const ops::Plan> plan;  // Null if the shape is empty.
};

void permute(const Queue* queue, const Region& out, const Region& in, const Shape& shape,
             const Axes& axes) {
  DeviceState& device = owner_of(out);
  device.attempt([&] {
    ops::run(device, queue, out, in, {shape, checked_axes(shape, axes), in.type.size}, nullptr);
  });
}

std::shared_ptr<const PermutationState> plan_permutation(const Device& device, const Shape& shape,
                                                         const Axes& axes,
                                                         std::size_t element_bytes) {
  const std::shared_ptr<DeviceState>& state = state_of(device);
  return state->attempt([&] {
    const ops::Request request{shape, checked_axes(shape, axes), element_bytes};
    const std::size_t bytes = checked_product(element_count(shape), element_bytes, "the array");
    if (bytes > state->info().max_allocation_bytes) {
      refuse(fmt::format("permute: {} takes {}, and no buffer here has more than {}",
                         to_string(shape), format_bytes(bytes),
                         format_bytes(state->info().max_allocation_bytes)));
    }
    return std::make_shared<const PermutationState>(
        PermutationState{state, request, bytes == 0 ? nullptr : ops::find_plan(*state, request)});
  });
}

void permute(const Queue* queue, const Region& out, const Region& in,
             const PermutationState* planned) {
  if (!planned) refuse("this Permutation is empty, or was moved from");
  planned->device->attempt(
      [&] { ops::run(*planned->device, queue, out, in, planned->request, planned->plan.get()); });
}

}  // namespace ferry::detail
