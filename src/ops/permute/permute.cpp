#include <algorithm>
#include <bit>
#include <ferry/ops.hpp>

#include "ops/permute/cpu.hpp"
#include "ops/permute/kernels.hpp"

namespace ferry::ops {
namespace {

Problem check(const DeviceState& device, const Region& out, const Region& in, std::size_t rows,
              std::size_t cols) {
  detail::require_usable(device, out, "transpose: the output");
  detail::require_usable(device, in, "transpose: the input");
  const std::size_t size = in.type.size;
  if (!std::has_single_bit(size) || size > 16) {
    fail(Error::Kind::unsupported,
         fmt::format("transpose: elements have 1, 2, 4, 8 or 16 bytes, and these have {}", size));
  }
  const std::size_t count = checked_product(rows, cols, "transpose: the shape");
  if (in.count != count || out.count != count) {
    refuse(
        fmt::format("transpose: sizes differ: {} x {} is {} elements, but the input has {} and "
                    "the output {}",
                    rows, cols, count, in.count, out.count));
  }
  if (detail::overlap(out, in)) {
    refuse("transpose: the input and the output overlap", "Transpose into another buffer.");
  }
  return {rows, cols, size, out.byte_offset, in.byte_offset};
}

/// False if the plan turns out not to fit the device.
bool run(DeviceState& device, backend::Queue& queue, const Plan& plan, const Region& out,
         const Region& in) {
  if (plan.family == Family::copy) {
    queue.copy(detail::span_of(out), detail::span_of(in));
  } else if (runs_on_host(device.info())) {
    queue.run_on_host([&] { run_tiles_on_cpu(plan, host_address(out), host_address(in)); });
  } else if (plan.family == Family::registers) {
    return launch_in_registers(device, queue, plan, out, in);
  } else {
    return launch_tiles(device, queue, plan, out, in);
  }
  return true;
}

void permute(DeviceState& device, backend::Queue& queue, const Problem& problem, const Region& out,
             const Region& in) {
  const DeviceInfo& info = device.info();
  const std::size_t threads = std::bit_floor(std::min(info.max_block_threads, info.max_block.x));
  const auto plan_with = [&](std::size_t max_threads) {
    if (runs_on_host(info)) return plan_for_cpu(problem);
    return info.has_fast_shared ? plan_for_kernel(problem, max_threads, info.max_shared_bytes)
                                : plan_for_registers(problem, max_threads);
  };
  // A kernel's own limit on threads is known only once it is compiled.
  for (Plan plan = plan_with(threads); !run(device, queue, plan, out, in);)
    plan = plan_with(plan.threads / 2);
}

}  // namespace
}  // namespace ferry::ops

void ferry::detail::transpose(const Queue* queue, const Region& out, const Region& in,
                              std::size_t rows, std::size_t cols) {
  DeviceState& device = owner_of(out);
  device.attempt([&] {
    backend::Queue& target = device.queue(queue);
    const ops::Problem problem = ops::check(device, out, in, rows, cols);
    if (out.count == 0) return;
    ops::require_kernels(device.info(), "transpose");
    ops::permute(device, target, problem, out, in);
  });
}
