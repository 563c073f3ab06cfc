#pragma once

#include <cstddef>

#include "executor/abi.hpp"

namespace ferry::executor {

/// CUDA allows a thread 512 KiB of local memory. Only the pages that it touches cost anything.
constexpr std::size_t thread_stack_bytes = std::size_t{640} << 10;

/// An execution context that can be suspended and resumed. Boost's own fiber class unwinds the
/// stack of an abandoned fiber, which a kernel that has faulted could not survive, so this class
/// uses Boost's lower-level fcontext.
class Fiber {
 public:
  /// Makes a fiber that represents the caller's own stack.
  Fiber() = default;
  /// Makes a fiber with a stack of its own. `colour` offsets the top of the stack, so that the
  /// stacks of different fibers do not compete for the same cache sets.
  Fiber(std::size_t stack_bytes, std::size_t colour);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  /// Makes the next switch to this fiber call entry(argument), which must not return. Whatever the
  /// stack held is forgotten.
  void start(void (*entry)(void*), void* argument);

  /// Describes the switch from this fiber to `other`. The caller then makes it with jump().
  ferry_sim::FiberSwitch switch_to(Fiber& other) {
    successor_ = &other;
    return {other.context_, &context_};
  }
  static ferry_sim::FiberSwitch (*const jump)(void* context, void** slot);

  void prefetch() const {
#pragma GCC unroll 5
    for (std::size_t line = 0; line < 5; ++line)
      __builtin_prefetch(static_cast<const std::byte*>(context_) + 64 * line);
  }

  ferry_sim::Range stack() const {
    return {reinterpret_cast<std::uintptr_t>(top_) - stack_bytes_, stack_bytes_};
  }

 private:
  /// Returns the fiber whose `context_` is at `slot`.
  static Fiber& owner_of(void* slot) { return *static_cast<Fiber*>(slot); }
  static ferry_sim::FiberSwitch jump_and_announce(void* context, void** slot);
  static void announce_arrival(Fiber& previous);

  void* context_ = nullptr;  // This must be the first member, for owner_of().
  Fiber* successor_ = nullptr;
  std::byte* top_ = nullptr;
  std::size_t stack_bytes_ = 0;
  void* mapping_ = nullptr;
  std::size_t mapping_bytes_ = 0;
  bool is_guarded_ = false;
  void (*entry_)(void*) = nullptr;
  void* argument_ = nullptr;
};

}  // namespace ferry::executor
