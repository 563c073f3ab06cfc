#include "check/engine.hpp"

#include <algorithm>
#include <utility>

namespace ferry::check {

Engine::Engine(Options options, Context::Subject subject, Monitor& monitor, MakeRules make_rules,
               Recorder* recorder)
    : context_(std::move(options), subject, monitor),
      rules_(make_rules(context_)),
      recorder_(recorder) {}

unsigned Engine::take_slot() {
  const auto slot = static_cast<unsigned>(std::ranges::find(slots_, false) - slots_.begin());
  slots_.resize(std::max<std::size_t>(slots_.size(), slot + 1));
  slots_[slot] = true;
  return slot;
}

void Engine::record_news() {
  if (!recorder_ || context_.findings.is_in_trial()) return;
  if (std::exchange(findings_recorded_, context_.findings.version()) !=
      context_.findings.version()) {
    Report report = context_.findings.report();
    context_.options.apply_to(report);
    recorder_->record(report);
    if (context_.options.stops_at_error) recorder_->consider_stopping(report);
  }
  recorder_->set_settled(context_.order.unfinished() == 0 && context_.open_verdicts == 0);
}

void Engine::leave_parent() {
  lock_.forget_other_threads();
  tell(&Rule::forked);
  context_.findings.clear();
  findings_recorded_ = 0;
}

Report Engine::conclude(bool has_exited) {
  const executor::SchedulerLock::Guard guard(lock_);
  tell(&Rule::finish);
  if (has_exited) tell(&Rule::exited);
  Report report = context_.findings.report();
  // A misspelt kernel name selects nothing, and that must not pass for a clean check.
  if (!context_.kernels.empty() && std::ranges::none_of(context_.kernels, [](const auto& kernel) {
        return kernel.second.was_chosen;
      }))
    report.doubt = "the part that was chosen has no block of any launch";
  context_.options.apply_to(report);
  context_.findings.clear();
  findings_recorded_ = 0;
  // Allow trials again, since another test may follow, with other sizes or with another kernel of
  // the same name.
  for (auto& [name, history] : context_.kernels) history.trials = 0;
  return report;
}

}  // namespace ferry::check
