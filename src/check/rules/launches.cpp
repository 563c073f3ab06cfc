// Reports launches that are refused, and kernels that fail, time out or were built without checks.
#include "check/rules/rules.hpp"
#include "check/wording.hpp"
#include "executor/limits.hpp"

namespace ferry::check {
namespace {

using ferry_sim::Failure;
using ferry_sim::Index;

struct Reason {
  std::string problem;
  std::string cause;
};

std::string to_string(Index size) { return format_dim({size.x, size.y, size.z}); }

bool exceeds(Index size, Index limit) {
  return size.x > limit.x || size.y > limit.y || size.z > limit.z;
}

Reason reason_for(const Operation& launch, const ferry_sim::Kernel& kernel,
                  std::string_view refusal) {
  const std::uint64_t threads = executor::volume(launch.block);
  if (refusal == "cudaErrorMissingConfiguration")
    return {"its call has no <<<grid, block>>>", "Add one, also to a call through a pointer."};
  if (refusal == "cudaErrorInitializationError") {
    return {"this process was forked after its parent had begun to use CUDA",
            "Such a child cannot use the device. Fork before the first call of CUDA, or exec."};
  }
  if (executor::volume(launch.grid) == 0 || threads == 0) {
    return {fmt::format("a grid of {} with blocks of {} is empty", to_string(launch.grid),
                        to_string(launch.block)),
            "Skip the launch if there is nothing to do. If a division has rounded down to 0, round "
            "up: (n + block - 1) / block."};
  }
  if (threads > kernel.max_threads) {
    const bool is_kernels_own = kernel.max_threads < executor::max_block_threads;
    return {
        fmt::format("a block of {} has {} threads, and the limit is {}", to_string(launch.block),
                    format_count(threads), format_count(kernel.max_threads)),
        is_kernels_own
            ? "The kernel's __launch_bounds__ sets that limit."
            : "Use smaller blocks and more of them. The grid comes first between <<< and >>>."};
  }
  const bool is_block = exceeds(launch.block, executor::max_block);
  if (is_block || exceeds(launch.grid, executor::max_grid)) {
    return {fmt::format("a {} of {} is over the limit of {}", is_block ? "block" : "grid",
                        to_string(is_block ? launch.block : launch.grid),
                        to_string(is_block ? executor::max_block : executor::max_grid)),
            "Put the long side along x. A negative size counts as a huge one."};
  }
  if (launch.shared_bytes > executor::dynamic_shared_limit(kernel)) {
    return {
        fmt::format("it needs {} bytes of static and {} of dynamic shared memory",
                    format_count(kernel.static_shared_bytes), format_count(launch.shared_bytes)),
        fmt::format("Together they may have 48 KiB, or up to {} KiB once "
                    "cudaFuncAttributeMaxDynamicSharedMemorySize has been set.",
                    executor::gpu().max_shared_bytes() >> 10)};
  }
  return {fmt::format("the launch fails with {}", refusal),
          contains(refusal, "Cooperative")
              ? "All its blocks have to fit on the device at once. Size the grid with "
                "cudaOccupancyMaxActiveBlocksPerMultiprocessor."
              : "Its stream may have been destroyed, or never created."};
}

std::string_view cause_of(Failure failure, bool is_past_deadline) {
  if (is_past_deadline) {
    return "The limit that --timeout set was used up, and this is only where the program then was. "
           "Checked code runs many times slower: raise the limit, or give a smaller input.";
  }
  switch (failure) {
    case Failure::time_limit:
      return "A loop may never end: its counter does not move or wraps, or it waits for a thread "
             "that has not been started. If the kernel is only slow, raise the limit.";
    case Failure::outside_surface:
      return "A guard is missing, or x is too large: it counts bytes. cudaBoundaryModeZero lets "
             "such an access pass.";
    case Failure::bad_address:
      return "A recursion has no end, or a library function was given a bad pointer.";
    case Failure::arithmetic: return "Test the divisor first.";
    default: return "";
  }
}

class Launches final : public Rule {
 public:
  using Rule::Rule;

  void launch_refused(const Operation& launch, const ferry_sim::Kernel& kernel,
                      std::string_view refusal) override {
    const Reason reason = reason_for(launch, kernel, refusal);
    context().findings.note(
        {Kind::bad_launch, context().sites.of(launch.call)}, context().order.host()->number, [&] {
          return Finding{Kind::bad_launch, party_of(context(), launch),
                         fmt::format("kernel {} does not run: {}", launch.kernel, reason.problem),
                         reason.cause + " Only cudaGetLastError tells of a launch that fails."};
        });
  }

  void ran_unchecked(const Operation& launch) override {
    context().findings.note(
        {Kind::unchecked_kernel, context().sites.of(launch.call)}, launch.number, [&] {
          return Finding{Kind::unchecked_kernel, party_of(context(), launch),
                         fmt::format("kernel {} was built without checks, so its faults go unseen",
                                     launch.kernel),
                         "If its library is left from a plain build, compile that again with ferry "
                         "cc --check."};
        });
  }

  void kernel_failed(const Operation& launch, const KernelFailure& stop) override {
    const Kind kind = stop.failure == Failure::time_limit ? Kind::time_limit : Kind::kernel_failure;
    if (kind == Kind::time_limit) context().findings.note_time_limit();
    context().findings.note({kind, stop.site}, launch.number, [&] {
      return Finding{
          kind, stop.thread, fmt::format("kernel {} ends here: {}", launch.kernel, stop.message),
          std::string(cause_of(stop.failure, stop.is_past_deadline)), party_of(context(), launch)};
    });
  }
};

}  // namespace

std::unique_ptr<Rule> make_launches_rule(Context& context) {
  return std::make_unique<Launches>(context);
}

}  // namespace ferry::check
