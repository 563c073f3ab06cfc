#pragma once

#include <array>
#include <csignal>
#include <cstddef>

#include "executor/abi.hpp"

// Signals that end a launch, and leave the process running.
namespace ferry::executor {

/// From the handler of a signal that a kernel has raised. It does not return.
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

/// For a process that has to outlive its kernels, such as Python's. While a trap lives, a kernel
/// that crashes only fails its launch. The process then gets its own handlers back.
class SignalTrap {
 public:
  /// With `obeys_ctrl_c`, SIGINT fails each launch that is running or that begins before the trap
  /// goes, and then reaches the process's own handler. With no such handler, it is left alone.
  explicit SignalTrap(bool obeys_ctrl_c);
  SignalTrap(const SignalTrap&) = delete;
  SignalTrap& operator=(const SignalTrap&) = delete;
  ~SignalTrap();

  static bool is_set();

 private:
  bool obeys_ctrl_c_;
};

/// Lets a SignalTrap interrupt a kernel, for a scope. A kernel may be in a loop that calls nothing,
/// and so cannot be asked to stop. Instead the pages of its code lose the right to run. Each thread
/// then faults as soon as it is in that code, where it holds no lock of the C library's.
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
