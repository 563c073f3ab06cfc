#include <cstring>
#include <ferry/reduce.hpp>

#include "core/shape.hpp"
#include "ops/reduce/cpu.hpp"
#include "ops/reduce/kernels.hpp"

namespace ferry::ops {
namespace {

std::string_view name_of(Reduction reduction) {
  switch (reduction) {
    case Reduction::sum: return "sum";
    case Reduction::min: return "minimum";
    case Reduction::max: return "maximum";
  }
  refuse(fmt::format("reduce: {} is no Reduction", static_cast<int>(reduction)));
}

/// Integers are summed as unsigned, which wraps and gives the same bits.
NumberType unsigned_type(NumberType type) {
  return detail::number_type_for({ElementType::Kind::unsigned_integer, format_of(type).bytes})
      .value();
}

PassTypes checked_types(const DeviceInfo& device, NumberType out, NumberType in,
                        Reduction reduction, bool is_dot) {
  const std::string_view name = name_of(reduction);
  const auto refuse_types = [&](const char* advice) {
    refuse(fmt::format("reduce: a {} of {} cannot go to {}", name, to_string(in), to_string(out)),
           advice);
  };
  const bool is_sum = reduction == Reduction::sum;
  if (!is_sum && out != in) refuse_types("Give the output the input's type.");
  if (format_of(out).is_integer()) {
    if (!format_of(in).is_integer() || format_of(in).bytes > format_of(out).bytes)
      refuse_types(
          "Give the output a float type, or an integer type that is as wide as the input's.");
    const NumberType value = is_sum ? unsigned_type(out) : out;
    return {reduction, in, value, value, is_dot};
  }
  const bool is_wide = in == NumberType::float64 || out == NumberType::float64;
  if (is_wide && !device.has_double)
    fail(Error::Kind::unsupported, "reduce: this device has no float64");
  return {reduction, in, is_wide ? NumberType::float64 : NumberType::float32, out, is_dot};
}

void require_elements(Reduction reduction, const Shape& shape) {
  if (reduction == Reduction::sum) return;
  refuse(fmt::format("reduce: the input's shape is {}, and there is no {} of no elements",
                     to_string(shape), name_of(reduction)));
}

void check_inputs(const DeviceState& device, const Region& x, const Region* y) {
  detail::require_usable(device, x, y ? "dot: input x" : "reduce: the input");
  if (!y) return;
  detail::require_usable(device, *y, "dot: input y");
  if (x.count != y->count) {
    refuse(
        fmt::format("dot: x has {} and y {}: sizes differ", counted(x.count, "element"), y->count));
  }
}

Shape without(const Shape& shape, const Axes& axes) {
  Shape kept;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (std::ranges::count(axes, static_cast<std::int64_t>(axis)) == 0) kept.push_back(shape[axis]);
  }
  return kept;
}

void queue_reduction(const Queue* queue, NumericRegion out, NumericRegion x, const Region* y,
                     const Shape& shape, const Axes& axes, Reduction reduction) {
  DeviceState& device = detail::owner_of(out.region);
  device.attempt([&] {
    backend::Queue& target = device.queue(queue);
    const std::string_view output = y ? "dot: the output" : "reduce: the output";
    detail::require_usable(device, out.region, output);
    check_inputs(device, x.region, y);
    const Axes going = checked_subset(shape, axes);
    require_count(x.region, shape, "reduce: the input");
    require_count(out.region, without(shape, going), output);
    if (detail::overlap(out.region, x.region) || (y && detail::overlap(out.region, *y)))
      refuse(fmt::format("{} overlaps an input", output), "Reduce into another buffer.");
    const PassTypes types = checked_types(device.info(), out.type, x.type, reduction, y != nullptr);
    if (out.region.count == 0) return;
    if (x.region.count == 0) {
      require_elements(reduction, shape);
      return target.fill(detail::span_of(out.region), std::array<std::byte, 1>{});
    }

    require_kernels(device.info(), "reduce");
    const std::vector<Slabs> steps = reduction_steps(shape, going);
    if (!runs_on_host(device.info()))
      return launch_reduction(device, target, out.region, x.region, y, steps, types);
    target.run_on_host([&] {
      reduce_on_cpu(host_address(out.region), host_address(x.region),
                    y ? host_address(*y) : nullptr, steps, types);
    });
  });
}

}  // namespace
}  // namespace ferry::ops

namespace ferry::detail {

void reduce(const Queue* queue, NumericRegion out, NumericRegion in, const Shape& shape,
            const Axes& axes, Reduction reduction) {
  ops::queue_reduction(queue, out, in, nullptr, shape, axes, reduction);
}

void dot(const Queue* queue, NumericRegion out, NumericRegion x, const Region& y) {
  ops::queue_reduction(queue, out, x, &y, {x.region.count}, {0}, Reduction::sum);
}

void reduce_to_host(const Queue* queue, void* result, NumberType type, NumericRegion x,
                    const Region* y, Reduction reduction) {
  using namespace ops;
  DeviceState& device = owner_of(x.region);
  device.attempt([&] {
    backend::Queue& target = device.queue(queue);
    check_inputs(device, x.region, y);
    const PassTypes types = checked_types(device.info(), type, x.type, reduction, y != nullptr);
    if (x.region.count == 0) {
      require_elements(reduction, {0});
      std::memset(result, 0, format_of(type).bytes);
      return;
    }

    require_kernels(device.info(), "reduce");
    if (!runs_on_host(device.info()))
      return launch_and_fetch(device, target, result, x.region, y, types);
    target.run_on_host([&] {
      reduce_on_cpu(static_cast<std::byte*>(result), host_address(x.region),
                    y ? host_address(*y) : nullptr, {{1, x.region.count, 1}}, types);
    });
    device.wait(target);
  });
}

}  // namespace ferry::detail
