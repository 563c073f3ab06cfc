#include <ferry/permute.hpp>

#include "core/arithmetic.hpp"
#include "core/shape.hpp"
#include "core/streaming.hpp"
#include "core/text.hpp"
#include "ops/convert/convert.hpp"
#include "ops/permute/model.hpp"
#include "ops/permute/plan.hpp"

namespace ferry::ops {
namespace {

/// All that a plan depends on.
struct Request {
  Shape shape;
  Axes axes;
  std::size_t element_bytes;
  Conversion conversion{};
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

Plan plan_in_order(DeviceState& device, const Request& request) {
  const std::size_t stride = stride_of(request.shape, request.conversion.axis);
  return [&device, stride](backend::Queue& queue, const Region& out, const Region& in,
                           const Converter& converter) {
    convert_in_order(device, queue, out, in, converter, stride);
  };
}

Plan make_plan(DeviceState& device, const Request& request) {
  const DeviceInfo& info = device.info();
  // The host's accesses need no alignment, so there alignment does not limit the word size.
  const std::size_t max_word =
      runs_on_host(info) ? chunk_bytes : std::min(request.in_alignment, request.out_alignment);
  // Nor does the host need the axis of a conversion to stay apart from its neighbours.
  Conversion conversion = request.conversion;
  if (runs_on_host(info) && conversion.is_by_index()) conversion.scalings = 1;
  Problem problem = conversion.changes_words()
                        ? simplify(request.shape, request.axes, conversion)
                        : simplify(request.shape, request.axes, request.element_bytes, max_word);
  problem.in.alignment = request.in_alignment;
  problem.out.alignment = request.out_alignment;

  if (problem.keeps_order()) return plan_in_order(device, request);
  if (runs_on_host(info)) {
    const auto place = std::ranges::find(request.axes, conversion.axis) - request.axes.begin();
    return plan_on_host(info, problem,
                        stride_of(permuted(request.shape, request.axes), Size(place)));
  }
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

/// `ready` is a plan that was made earlier for `request`, or null. It is used if the arrays are as
/// aligned as it assumes.
void run(DeviceState& device, const Queue* queue, const Region& out, const Region& in,
         const Request& request, const Converter& converter, const Plan* ready = nullptr) {
  backend::Queue& target = device.queue(queue);
  check_arrays(device, out, in, request.shape);
  if (out.count == 0) return;
  const Request aligned = with_alignments(request, device.info(), out, in);
  if (ready && aligned == request) {
    (*ready)(target, out, in, converter);
  } else {
    (*find_plan(device, aligned))(target, out, in, converter);
  }
}

}  // namespace
}  // namespace ferry::ops

namespace ferry::detail {

struct PermutationState {
  std::shared_ptr<DeviceState> device;
  ops::Request request;
  ops::Converter converter;
  std::shared_ptr<const ops::Plan> plan;  // Null if the shape is empty.
};

namespace {

std::shared_ptr<const PermutationState> plan_ahead(const std::shared_ptr<DeviceState>& device,
                                                   const ops::Request& request,
                                                   const ops::Converter& converter) {
  const std::size_t limit = device->info().max_allocation_bytes;
  const std::size_t bytes =
      checked_product(element_count(request.shape), request.element_bytes, "the array");
  if (bytes > limit) {
    refuse(fmt::format("permute: {} takes {}, and no buffer here has more than {}",
                       to_string(request.shape), format_bytes(bytes), format_bytes(limit)));
  }
  return std::make_shared<const PermutationState>(PermutationState{
      device, request, converter, bytes == 0 ? nullptr : ops::find_plan(*device, request)});
}

}  // namespace

void permute(const Queue* queue, const Region& out, const Region& in, const Shape& shape,
             const Axes& axes) {
  DeviceState& device = owner_of(out);
  device.attempt([&] {
    ops::run(device, queue, out, in, {shape, checked_axes(shape, axes), in.type.size}, {});
  });
}

void permute(const Queue* queue, NumericRegion out, NumericRegion in, const Shape& shape,
             const Axes& axes, const Convert& how) {
  DeviceState& device = owner_of(out.region);
  device.attempt([&] {
    const ops::Converter converter =
        ops::make_converter(device.info(), out.type, in.type, shape, how);
    ops::run(device, queue, out.region, in.region,
             {shape, checked_axes(shape, axes), in.region.type.size, converter.conversion},
             converter);
  });
}

std::shared_ptr<const PermutationState> plan_permutation(const Device& device, const Shape& shape,
                                                         const Axes& axes,
                                                         std::size_t element_bytes) {
  const std::shared_ptr<DeviceState>& state = state_of(device);
  return state->attempt([&] {
    return plan_ahead(state, {shape, checked_axes(shape, axes), element_bytes}, {});
  });
}

std::shared_ptr<const PermutationState> plan_permutation(const Device& device, const Shape& shape,
                                                         const Axes& axes, NumberType to,
                                                         NumberType from, const Convert& how) {
  const std::shared_ptr<DeviceState>& state = state_of(device);
  return state->attempt([&] {
    const ops::Converter converter = ops::make_converter(state->info(), to, from, shape, how);
    return plan_ahead(
        state, {shape, checked_axes(shape, axes), format_of(from).bytes, converter.conversion},
        converter);
  });
}

void permute(const Queue* queue, const Region& out, const Region& in,
             const PermutationState* planned) {
  if (!planned) refuse("this Permutation is empty, or was moved from");
  planned->device->attempt([&] {
    ops::run(*planned->device, queue, out, in, planned->request, planned->converter,
             planned->plan.get());
  });
}

}  // namespace ferry::detail
