#include "ops/convert/convert.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/shape.hpp"
#include "ops/convert/casts.hpp"
#include "ops/convert/cpu.hpp"

namespace ferry::embedded {
extern const EmbeddedFile convert_cu;
}

namespace ferry::ops {
namespace {

void launch_convert(DeviceState& device, backend::Queue& queue, const Region& out, const Region& in,
                    const Converter& converter, std::size_t stride) {
  constexpr std::size_t packs = 4;
  // Wide accesses need both arrays to reach an alignment boundary at the same element.
  const std::size_t out_start = out.byte_offset / out.type.size;
  const std::size_t in_start = in.byte_offset / in.type.size;
  const std::size_t lanes =
      alignment_of((out_start ^ in_start) | widest_access / std::max(out.type.size, in.type.size));
  const std::size_t head = std::min(out.count, gap_to(lanes, out_start));

  const detail::KernelState& kernel = detail::built_in_kernel(
      device, embedded::convert_cu, "ferry_convert",
      fmt::format("{}{}PACKS={}", conversion_defines(converter.conversion, 0),
                  pack_defines(converter.conversion.from, lanes), packs));
  const std::size_t threads = block_threads(kernel);
  const Operand to(out);
  const Operand from(in);
  const ScalingOperands scaling(device, converter);
  detail::launch(device, queue, kernel,
                 Grid::of(divide_up(out.count, lanes * packs * threads), threads),
                 {to.bytes(), to.offset(), from.bytes(), from.offset(), detail::to_argument(head),
                  detail::to_argument(out.count), detail::to_argument(stride), scaling.scale(),
                  scaling.offset(), scaling.table()});
}

}  // namespace

void convert_in_order(DeviceState& device, backend::Queue& queue, const Region& out,
                      const Region& in, const Converter& converter, std::size_t stride) {
  if (!converter.conversion.changes_words()) {
    if (!detail::overlap(out, in)) queue.copy(detail::span_of(out), detail::span_of(in));
  } else if (runs_on_host(device.info())) {
    queue.run_on_host([&] {
      convert_on_cpu(host_address(out), host_address(in), out.count,
                     HostConverter(converter, stride));
    });
  } else {
    launch_convert(device, queue, out, in, converter, stride);
  }
}

}  // namespace ferry::ops

void ferry::detail::convert(const Queue* queue, NumericRegion out, NumericRegion in,
                            const Shape* shape, const Convert& how) {
  using namespace ops;
  DeviceState& device = owner_of(out.region);
  device.attempt([&] {
    backend::Queue& target = device.queue(queue);
    require_usable(device, out.region, "convert: the output");
    require_usable(device, in.region, "convert: the input");
    const Shape extents = shape ? *shape : Shape{in.region.count};
    require_count(in.region, extents, "convert: the input");
    require_count(out.region, extents, "convert: the output");
    require_in_place_or_apart(out.region, in.region, "convert: the input");
    const Converter converter = make_converter(device.info(), out.type, in.type, extents, how);
    if (out.region.count == 0) return;
    require_kernels(device.info(), "convert");
    convert_in_order(device, target, out.region, in.region, converter,
                     stride_of(extents, converter.conversion.axis));
  });
}
