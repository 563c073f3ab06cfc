#pragma once

#include <exception>
#include <ferry/error.hpp>
#include <optional>

#include "bindings/bindings.hpp"
#include "bindings/open_device.hpp"
#include "executor/signal_trap.hpp"
#include "report/finding.hpp"

namespace ferry::python {

/// Makes a ferry::Error Python's ferry.Error.
void translate_error(const std::exception_ptr& thrown, void*);

/// From a thread that has released Python's lock: throws what a signal's handler raises, as after
/// Ctrl-C.
void obey_signals_unlocked();

/// A stretch of work on a device, for which Python's lock is released.
class Call {
 public:
  /// Calls `work(call)`. Then it raises KeyboardInterrupt after Ctrl-C, or ferry.Error with the
  /// checker's findings, or gives the checker's warnings to Python's.
  static void make(OpenDevice& device, const auto& work) {
    Call call(device);
    std::optional<Error> failure;
    try {
      const nb::gil_scoped_release unlocked;
      std::optional<OnHost> on_host;
      if (device.runs_on_host) on_host.emplace(call);
      work(call);
    } catch (const Error& error) {
      failure = error;
    }
    if (device.runs_on_host || failure) call.tell(failure);
  }

  /// Throws if the queue's work has failed, or the checker has found an error. Ctrl-C ends it.
  void wait(const Queue& queue) const;

  /// What the checker has found so far, and will be told unless it is taken out.
  check::Report found;

 private:
  /// Kernels on `cpu` and `sim` run in this process, which has to survive them.
  class OnHost {
   public:
    explicit OnHost(Call& call);
    OnHost(const OnHost&) = delete;
    OnHost& operator=(const OnHost&) = delete;
    ~OnHost();

   private:
    executor::SignalTrap trap_;  // First, so that Ctrl-C also ends a wait for the lock.
    std::lock_guard<std::mutex> lock_;
    bool is_checked_;
  };

  explicit Call(OpenDevice& device);
  void tell(const std::optional<Error>& failure) const;

  OpenDevice& device_;
};

/// For long work that needs no device.
auto unlocked(const auto& work) {
  const nb::gil_scoped_release released;
  return work();
}

}  // namespace ferry::python
