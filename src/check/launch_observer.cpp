#include "check/launch_observer.hpp"

#include "check/block_observer.hpp"
#include "check/wording.hpp"
#include "executor/limits.hpp"

namespace ferry::check {
namespace {

/// A trial runs a launch again in reverse order. More trials of one kernel seldom show more.
constexpr unsigned most_trials_of_a_kernel = 3;

}  // namespace

LaunchObserver::LaunchObserver(Engine& owner, OperationPtr operation,
                               const executor::Launch& launched)
    : engine(owner), launch(std::move(operation)), has_hooks_(launched.kernel->is_checked) {
  Context& context = engine.context();
  KernelHistory& history = context.kernels[launch->kernel];
  chosen_ = context.options.only.blocks_of(launch->kernel, ++history.launches);
  history.was_chosen |= !launched.kernel->unchecked ||
                        chosen_.first < std::min(chosen_.last, executor::volume(launch->grid));
  if (launched.kernel->has_fences && !launch->is_of_cccl &&
      history.trials < most_trials_of_a_kernel)
    undo_log.emplace();
}

std::unique_ptr<executor::BlockObserver> LaunchObserver::observe_blocks(ferry_sim::Block& worker) {
  return make_block_observer(*this, worker);
}

bool LaunchObserver::begin_trial() {
  const Engine::Guard guard(engine);
  Context& context = engine.context();
  if (!undo_log || !launch->was_ordered_by_signals) return false;
  unsigned& trials = context.kernels[launch->kernel].trials;
  // Besides needing a complete undo log, a trial has to run alone: any other operation that is
  // under way could see what it writes.
  if (!undo_log->is_whole() || launch->has_signalled_with_others ||
      context.order.unfinished() > 1) {
    if (trials == 0) {
      context.findings.skip(
          "race",
          fmt::format("in other orders of the flags and locks of kernel {}", launch->kernel));
    }
    return false;
  }
  ++trials;
  engine.tell(&Rule::operation_ended, *launch);
  real_launch_ = std::exchange(launch, std::make_shared<Operation>(*launch));
  launch->is_trial = true;
  trial_deadline_ = Clock::now() + 4 * (Clock::now() - began_) + std::chrono::seconds(2);
  undo_log->exchange();
  context.findings.begin_trial();
  return true;
}

void LaunchObserver::end_trial() {
  const Engine::Guard guard(engine);
  engine.tell(&Rule::operation_ended, *launch);
  engine.context().findings.end_trial();
  undo_log.value().exchange();
  launch = real_launch_;
  stop.reset();
}

void LaunchObserver::count_all_as_written() {
  engine.context().allocations.for_each_allocated(
      [](AllocationRecord& allocation) { allocation.written.set(0, allocation.written.size()); });
}

void LaunchObserver::ran_unchecked_blocks() {
  const Engine::Guard guard(engine);
  count_all_as_written();
  const char* const part = chosen_.first < chosen_.last                               ? "blocks"
                           : engine.context().options.only.has_kernel(launch->kernel) ? "launches"
                                                                                      : nullptr;
  FindingTable& findings = engine.context().findings;
  findings.skip("all", part ? fmt::format("in some {} of kernel {}", part, launch->kernel)
                            : "in kernel " + launch->kernel);
  findings.skip("uninitialized-read", "in memory that was allocated before an unchecked block ran");
}

void LaunchObserver::launch_ended() {
  const Engine::Guard guard(engine);
  Context& context = engine.context();
  engine.tell(&Rule::operation_ended, *launch);
  if (!has_hooks_) {
    engine.tell(&Rule::ran_unchecked, *launch);
    count_all_as_written();
  }
  if (!stop) return;
  context.has_stopped_a_kernel = true;
  if (stop->message.empty()) return;
  const Site site = context.sites.of(stop->stack);
  engine.tell(&Rule::kernel_failed, *launch,
              KernelFailure{
                  thread_of(*launch, stop->block, stop->thread, context.sites.place(site), "stop"),
                  site, stop->failure, stop->message, is_past_deadline_});
}

std::string LaunchObserver::lateness(Clock::time_point began) {
  using Seconds = std::chrono::duration<double>;
  const Clock::time_point now = Clock::now();
  const Options& options = engine.context().options;
  const bool is_past_deadline =
      options.deadline_seconds > 0 && now - engine.started() > Seconds(options.deadline_seconds);
  if (trial_deadline_) return is_past_deadline || now > *trial_deadline_ ? "the trial is over" : "";
  is_past_deadline_ = is_past_deadline;
  if (is_past_deadline) return "it was still running at the program's time limit";
  return now - began < Seconds(options.block_seconds)
             ? ""
             : fmt::format("one block was still running after {} s", options.block_seconds);
}

}  // namespace ferry::check
