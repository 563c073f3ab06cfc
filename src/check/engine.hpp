#pragma once

#include <chrono>

#include "check/rule.hpp"
#include "core/protection_key.hpp"
#include "executor/executor.hpp"

namespace ferry::check {

/// Saves a program's findings as they arise, since the program may end at any moment. Its functions
/// are called with the scheduler lock held.
class Recorder {
 public:
  /// Called soon after each new finding, with the whole report so far.
  virtual void record(const Report& so_far) = 0;
  /// Says whether the record is complete, which it is when no operation is under way and no verdict
  /// is waiting to see what the host does.
  virtual void set_settled(bool is_settled) = 0;
  /// Called right after each new finding if Options::stops_at_error is set. It may end the process.
  virtual void consider_stopping(const Report& so_far) = 0;

 protected:
  ~Recorder() = default;
};

/// Shows each event to the rules, one event at a time, and gathers their findings.
class Engine {
 public:
  Engine(Options options, Context::Subject subject, Monitor& monitor, MakeRules make_rules,
         Recorder* recorder);

  /// Holds the scheduler lock for one event, and afterwards records any new finding. A running
  /// block needs no guard, since it already holds the lock.
  class Guard {
   public:
    explicit Guard(Engine& engine) : engine_(engine), lock_(engine.lock_) {}
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() { engine_.record_news(); }

   private:
    Engine& engine_;
    executor::SchedulerLock::Guard lock_;
    KeyAccess access_;
  };

  executor::SchedulerLock& scheduler_lock() { return lock_; }
  Context& context() { return context_; }
  std::chrono::steady_clock::time_point started() const { return started_; }

  [[gnu::always_inline]] Verdict show(MemoryAccess& access) const {
    // Unrolling gives each call a constant target, which the processor can predict.
#pragma GCC unroll 8
    for (Rule* const rule : context_.access_rules) {
      if (const Verdict verdict = rule->accessed(access); verdict != Verdict::fine) return verdict;
    }
    return Verdict::fine;
  }

  /// Calls each rule as tell() does, and returns the worst of their verdicts.
  template <class... Parameters, class... Arguments>
  Verdict ask(Verdict (Rule::*event)(Parameters...), const Arguments&... arguments) const {
    Verdict worst = Verdict::fine;
    for (const std::unique_ptr<Rule>& rule : rules_)
      worst = std::max(worst, ((*rule).*event)(arguments...));
    return worst;
  }

  /// Calls an event's function on each rule, as in tell(&Rule::block_began, block).
  template <class... Parameters, class... Arguments>
  void tell(void (Rule::*event)(Parameters...), const Arguments&... arguments) const {
    for (const std::unique_ptr<Rule>& rule : rules_) ((*rule).*event)(arguments...);
  }

  /// Allocates the calling thread's copy of a __shared__ variable, which is freed when that thread
  /// exits.
  void* place_shared(const ferry_sim::Variable& variable);

  /// Reserves the lowest free number for a RunningBlock::slot.
  unsigned take_slot();
  void free_slot(unsigned slot) { slots_[slot] = false; }
  std::uint64_t next_block_serial() { return ++blocks_begun_; }

  void record_news();
  /// Records new findings at once if the program is to stop at its first error. The kernel's own
  /// thread calls this, so that a debugger shows that thread at the fault.
  void stop_if_asked() {
    if (context_.options.stops_at_error) record_news();
  }
  /// Call this in the child of a fork that was made with the scheduler lock held. Reporting what
  /// was found or allocated before the fork is left to the parent.
  void leave_parent();
  /// Returns all that has been found since the last call, except what is suppressed.
  Report conclude(bool has_exited);

 private:
  executor::SchedulerLock lock_;
  Context context_;
  Rules rules_;
  Recorder* recorder_;
  std::size_t findings_recorded_ = 0;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  const std::shared_ptr<Engine*> self_ =
      // Threads may outlive the engine, so they keep weak pointers to this.
      std::make_shared<Engine*>(this);
  std::vector<bool> slots_;
  std::uint64_t blocks_begun_ = 0;
};

}  // namespace ferry::check
