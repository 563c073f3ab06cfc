#pragma once

#include <array>
#include <csignal>
#include <cstddef>

#include "executor/abi.hpp"

// Turns crashes and Ctrl-C into a failed launch, and leaves the process running.
namespace ferry::executor {

/// Fails the launch from the handler of a signal that a kernel has raised. It does not return.
void fail_kernel_by(int signal, const void* address);

/// Gives the calling thread's signal handlers a stack of their own, since a kernel that has
/// overflowed its stack leaves them no room there.
class SignalStack {
 public:
  SignalStack();
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack();

 private:
  std::array<std::byte, 64 << 10> room_;
  stack_t before_{};
};

/// While a SignalTrap exists, a kernel that crashes only fails its launch. This serves a process
/// that has to outlive its kernels, such as Python. When the last trap is destroyed, the process
/// gets its own signal handlers back.
class SignalTrap {
 public:
  /// With `obeys_ctrl_c`, SIGINT fails each launch that is running or that begins before the trap
  /// is destroyed, and also reaches the process's own handler. If the process has no such handler,
  /// SIGINT is left alone.
  explicit SignalTrap(bool obeys_ctrl_c);
  SignalTrap(const SignalTrap&) = delete;
  SignalTrap& operator=(const SignalTrap&) = delete;
  ~SignalTrap();

  static bool is_set();

 private:
  bool obeys_ctrl_c_;
};

/// Lets a SignalTrap interrupt a kernel while this object exists. A kernel may be in a loop that
/// calls nothing, and so cannot be asked to stop. Instead, its code pages lose execute permission.
/// Each thread then faults as soon as it is in that code, where it holds no lock of the C library.
class InterruptibleCode {
 public:
  explicit InterruptibleCode(const ferry_sim::Kernel& kernel);
  InterruptibleCode(const InterruptibleCode&) = delete;
  InterruptibleCode& operator=(const InterruptibleCode&) = delete;
  ~InterruptibleCode();

  struct Slot;

 private:
  Slot* slot_ = nullptr;
};

}  // namespace ferry::executor
