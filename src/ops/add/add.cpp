#include <algorithm>
#include <ferry/ops.hpp>

#include "core/arithmetic.hpp"
#include "ops/add/cpu.hpp"
#include "ops/operands.hpp"

namespace ferry::embedded {
extern const EmbeddedFile add_cu;
}

namespace ferry::ops {
namespace {

void check_input(const DeviceState& device, const Region& sum, const Region& input,
                 std::string_view what) {
  detail::require_usable(device, input, what);
  if (input.count != sum.count) {
    refuse(fmt::format("{} has {} elements and the output {}: sizes differ", what, input.count,
                       sum.count));
  }
  require_in_place_or_apart(sum, input, what);
}

std::string kernel_type(ElementType type) {
  if (type.kind == ElementType::Kind::floating) return type.size == 4 ? "float" : "double";
  return word_type(type.size);
}

void launch_add(DeviceState& device, backend::Queue& queue, const Region& sum, const Region& a,
                const Region& b) {
  if (sum.type == element_type_of<double>() && !device.info().has_double) {
    fail(Error::Kind::unsupported, "add: this device has no float64");
  }
  // Wide accesses need all three arrays to reach an alignment boundary at the same element.
  const std::size_t skew = (sum.byte_offset ^ a.byte_offset) | (sum.byte_offset ^ b.byte_offset);
  const std::size_t access = alignment_of(skew | widest_access);
  const std::size_t lanes = access / sum.type.size;
  const std::size_t head = std::min(sum.count, gap_to(access, sum.byte_offset) / sum.type.size);

  const detail::KernelState& kernel =
      detail::built_in_kernel(device, embedded::add_cu, "ferry_add",
                              fmt::format("NUMBER={};LANES={}", kernel_type(sum.type), lanes));
  const Operand out(sum);
  const Operand first(a);
  const Operand second(b);
  detail::launch(device, queue, kernel,
                 Grid::covering(std::max(head, divide_up(sum.count - head, lanes))),
                 {out.bytes(), out.offset(), first.bytes(), first.offset(), second.bytes(),
                  second.offset(), detail::to_argument(head), detail::to_argument(sum.count)});
}

}  // namespace
}  // namespace ferry::ops

void ferry::detail::add(const Queue* queue, const Region& sum, const Region& a, const Region& b) {
  using namespace ops;
  DeviceState& device = owner_of(sum);
  device.attempt([&] {
    backend::Queue& target = device.queue(queue);
    require_usable(device, sum, "add: the output");
    check_input(device, sum, a, "add: input a");
    check_input(device, sum, b, "add: input b");
    if (sum.count == 0) return;
    require_kernels(device.info(), "add");
    if (!runs_on_host(device.info())) return launch_add(device, target, sum, a, b);
    target.run_on_host([&] {
      add_on_cpu(host_address(sum), host_address(a), host_address(b), sum.count, sum.type);
    });
  });
}
