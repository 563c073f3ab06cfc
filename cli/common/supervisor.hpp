#pragma once

#include <csignal>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace ferry::cli {

/// Zero is no limit.
struct Limits {
  double seconds = 0;
  std::size_t memory_bytes = 0;  ///< The resident memory of all the processes together.
  /// How long the processes that outlive the child are waited for, before they are stopped.
  double grace_seconds = 0;
};

struct Ending {
  enum class Cause { exit, signal, time_limit, memory_limit };

  Cause cause = Cause::exit;
  int code = 0;  ///< The exit status, or the signal.
  double seconds = 0;
  std::size_t peak_memory_bytes = 0;
  bool has_stopped_others = false;  ///< Whether other processes outlived the grace period.

  /// Whether a signal that asks a process to end, such as Ctrl-C's, ended the child.
  bool is_interrupt() const;
};

/// Runs work in child processes. While a Supervisor exists, a signal that would end this process
/// goes to the child instead, so that there is time to clean up. The process must have only one
/// thread.
class Supervisor {
 public:
  Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  /// The child's exit status is what `work` returns, unless it calls exec. No process that it
  /// started is left afterwards. If it takes long, `doing` is shown now and then, as progress.
  Ending run(const Limits& limits, const std::function<int()>& work,
             const std::function<std::string()>& doing = {}) const;

 private:
  /// Returns false if some are still running when the grace is over.
  bool wait_for_others(const Limits& limits) const;

  sigset_t watched_{};
  sigset_t mask_before_{};
  /// Children that this process already had, which a shell leaves for `> >(tee log)`. They are
  /// spared.
  std::vector<pid_t> inherited_;
};

/// As Supervisor::run, in a TMPDIR of its own that is removed however the work ends. An interrupt
/// then ends this process too.
Ending run_tidily(const Limits& limits, const std::function<int()>& work,
                  const std::function<std::string()>& doing = {});

/// Ends this process as the signal would have, which is how a shell knows to leave its loop.
[[noreturn]] void end_by(int signal);

}  // namespace ferry::cli
