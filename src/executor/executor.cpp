#include "executor/executor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/symbols.hpp"
#include "executor/worker.hpp"

namespace ferry::executor {
namespace {

bool is_tail_launch(const Launch& launch) {
  constexpr std::uintptr_t tail_stream = 3;  // cudaStreamTailLaunch
  return reinterpret_cast<std::uintptr_t>(launch.configuration.stream) == tail_stream;
}

/// Puts the launch's children at the front of `pending`: with theirs, they are part of it.
std::optional<Fault> run_grid(const Launch& launch, Machine& machine, std::deque<Launch>& pending) {
  Grid grid(launch, machine);
  grid.run();
  std::optional<Fault> fault = std::move(grid.fault());
  if (fault && fault->kernel.empty()) fault->kernel = name_of(*launch.kernel);
  std::deque<Launch>& children = grid.children();
  std::ranges::stable_partition(children, std::not_fn(is_tail_launch));
  std::ranges::move(children.rbegin(), children.rend(), std::front_inserter(pending));
  return fault;
}

}  // namespace

Launch::Launch(const ferry_sim::Configuration& configured, const ferry_sim::Closure& closure)
    : configuration(configured),
      kernel(closure.kernel),
      run(closure.run),
      arguments(static_cast<const std::byte*>(closure.bytes),
                static_cast<const std::byte*>(closure.bytes) + closure.size) {}

std::string name_of(const ferry_sim::Kernel& kernel) {
  const std::string tag = demangle_type(kernel.tag->name());
  return function_name(tag.substr(0, tag.rfind("::")));
}

std::string to_string(const Fault& fault) {
  const auto [block, thread] = std::pair(fault.block, fault.thread);
  return fmt::format("kernel {} failed in block ({}, {}, {}), thread ({}, {}, {}): {}",
                     fault.kernel, block.x, block.y, block.z, thread.x, thread.y, thread.z,
                     fault.message);
}

std::optional<Fault> execute(const Launch& launch, Machine& machine) {
  std::deque<Launch> pending;
  std::optional<Fault> fault = run_grid(launch, machine, pending);
  while (!fault && !pending.empty()) {
    const Launch child = std::move(pending.front());
    pending.pop_front();
    fault = run_grid(child, machine, pending);
  }
  return fault;
}

Unobserved::Unobserved() : block_(Worker::running()) {
  if (block_ && !std::exchange(block_->is_observed, false)) block_ = nullptr;
}

bool in_kernel() { return Worker::running() != nullptr; }
void run_children_now() { Worker::running()->run_children(); }
void fail_kernel(ferry_sim::Failure failure, const char* message) {
  Worker::running()->fail(failure, message);
}

}  // namespace ferry::executor
