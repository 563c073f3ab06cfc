#include "executor/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "core/symbols.hpp"
#include "core/text.hpp"
#include "executor/signal_trap.hpp"
#include "executor/worker.hpp"

namespace ferry::executor {
namespace {

bool is_tail_launch(const Launch& launch) {
  constexpr std::uintptr_t tail_stream = 3;  // cudaStreamTailLaunch
  return reinterpret_cast<std::uintptr_t>(launch.configuration.stream) == tail_stream;
}

/// The machine for a trial, which has to be undone afterwards. It prints nothing, and ends the
/// launch at malloc or free, which could not be undone.
class TrialMachine final : public Machine {
 public:
  explicit TrialMachine(Machine& real) : real_(real) {}

  void as_worker(const std::function<void()>& work) override { real_.as_worker(work); }
  void* allocate(std::size_t) override {
    give_up();
    return nullptr;
  }
  void release(void*) override { give_up(); }
  void print(std::string_view) override {}

 private:
  static void give_up() { fail_kernel(ferry_sim::Failure::trap, "a trial has no heap"); }

  Machine& real_;
};

/// Runs the grid, and appends the launches that its kernel made to `children`.
std::optional<Fault> run_blocks(Grid&& grid, std::deque<Launch>& children) {
  grid.run();
  std::ranges::move(grid.children(), std::back_inserter(children));
  return std::move(grid.fault());
}

/// Returns whether the launch can be run in parts. Blocks that may wait for each other cannot.
bool has_separate_blocks(const Launch& launch) {
  const auto forms = launch.kernel->widened.items();
  return !launch.configuration.is_cooperative && !forms.empty() && !forms.front().may_wait;
}

std::optional<Fault> run_observed(const Launch& launch, Machine& machine, Observer& observer,
                                  std::deque<Launch>& children) {
  const BlockRange chosen = observer.chosen_blocks();
  const std::uint64_t blocks = volume(launch.configuration.grid);
  if (launch.kernel->unchecked && (chosen.first != 0 || chosen.last < blocks)) {
    const Launch plain{launch.kernel->unchecked, launch.configuration, launch.arguments};
    const bool has_chosen = chosen.first < std::min(chosen.last, blocks);
    if (!has_chosen || has_separate_blocks(plain)) {
      auto fault = run_blocks({launch, machine, &observer, chosen}, children);
      observer.ran_unchecked_blocks();
      if (!fault) fault = run_blocks({plain, machine, nullptr, {0, chosen.first}}, children);
      if (!fault) fault = run_blocks({plain, machine, nullptr, {chosen.last}}, children);
      return fault;
    }
  }
  std::optional<Fault> fault = run_blocks({launch, machine, &observer}, children);
  if (!fault && children.empty() && !launch.configuration.is_cooperative &&
      observer.begin_trial()) {
    TrialMachine trial(machine);
    Grid(launch, trial, &observer, {}, Grid::Order::trial).run();
    observer.end_trial();
  }
  return fault;
}

/// Runs one launch, and puts its children at the front of `pending`. They and their own children
/// count as part of the launch, so they run before anything else that is pending.
std::optional<Fault> run_grid(const Launch& launch, Machine& machine, std::deque<Launch>& pending) {
  const std::unique_ptr<Observer> observer = machine.observe(launch);
  std::deque<Launch> children;
  std::optional<Fault> fault = observer ? run_observed(launch, machine, *observer, children)
                                        : run_blocks({launch, machine, nullptr}, children);
  if (observer) observer->launch_ended();
  if (fault && fault->kernel.empty()) fault->kernel = name_of(*launch.kernel);
  std::ranges::stable_partition(children, std::not_fn(is_tail_launch));
  std::ranges::move(children.rbegin(), children.rend(), std::front_inserter(pending));
  return fault;
}

}  // namespace

std::vector<std::byte> pack_arguments(const ferry_sim::Kernel& kernel, const void* const* values) {
  std::vector<std::byte> packed(kernel.argument_bytes);
  for (const ferry_sim::Parameter& parameter : kernel.parameters.items())
    std::memcpy(&packed[parameter.offset], *values++, parameter.bytes);
  return packed;
}

std::optional<std::string_view> missing_instructions(
    [[maybe_unused]] const ferry_sim::Module& module) {
#ifdef __x86_64__
  using ferry_sim::Instructions;
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi2");
  const bool has_avx512 = __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512cd") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (module.instructions == Instructions::avx512 && !has_avx512) return "AVX-512";
  if (module.instructions != Instructions::baseline && !has_avx2) return "AVX2 and FMA";
#endif
  return std::nullopt;
}

std::string name_of(const ferry_sim::Kernel& kernel) {
  std::string name = function_name(demangle(kernel.symbol));
  const std::string library = name.substr(0, name.find("::") + 2);
  if ((library != "cub::" && library != "thrust::") || !contains(name, "_SM_")) return name;
  // The namespaces and template arguments of CUB's and Thrust's kernels fill many lines, and say
  // nothing to a user. Thrust has one kernel template for all its agents, so use the agent's name.
  constexpr std::string_view agent = "_kernel_agent<";
  if (const std::size_t at = name.find(agent); at != npos) name.erase(0, at + agent.size());
  name.erase(std::min(name.find_first_of("<,"), name.size()));
  return library + name.substr(name.rfind(':') + 1);
}

void Machine::print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

std::string to_string(const Fault& fault) {
  const std::string threads =
      fault.first_thread == fault.last_thread
          ? "thread " + to_string(fault.first_thread)
          : fmt::format("one of threads {} to {}", to_string(fault.first_thread),
                        to_string(fault.last_thread));
  return fmt::format("kernel {} failed in block {}, {}: {}", fault.kernel, to_string(fault.block),
                     threads, fault.message);
}

std::optional<Fault> execute(const Launch& launch, Machine& machine) {
  const InterruptibleCode code(*launch.kernel);
  std::deque<Launch> pending;
  std::optional<Fault> fault = run_grid(launch, machine, pending);
  while (!fault && !pending.empty()) {
    const Launch child = std::move(pending.front());
    pending.pop_front();
    fault = run_grid(child, machine, pending);
  }
  return fault;
}

bool in_kernel() { return Worker::running() != nullptr; }
void run_children_now() { Worker::running()->run_children(); }
void fail_kernel(ferry_sim::Failure failure, const char* message) {
  Worker::running()->fail(failure, message);
}

}  // namespace ferry::executor
