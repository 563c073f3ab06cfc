#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

namespace ferry::sim {

/// A place where a thread of control can rest. Boost's own fiber class unwinds a stack that is
/// given up, which a kernel that has faulted could not survive, so this uses the layer beneath it.
class Fiber {
 public:
  /// Stands for the caller's own stack.
  Fiber() = default;
  /// With a stack of its own. Fibers of different colours keep their tops apart in the cache.
  explicit Fiber(std::size_t colour);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  /// Makes the next switch to this fiber call entry(argument), which must not return. Whatever the
  /// stack held is forgotten.
  void start(void (*entry)(void*), void* argument);

  /// Rests in this fiber, and returns when something switches back to it.
  void switch_to(Fiber& other) {
    successor_ = &other;
    announce_departure(other);
    arrive(boost::context::detail::jump_fcontext(other.context_, this));
  }

  /// How much of the stack lies above `frame`.
  std::ptrdiff_t depth_of(const void* frame) const {
    return top_ - static_cast<const std::byte*>(frame);
  }

 private:
  static void arrive(boost::context::detail::transfer_t from) {
    Fiber& previous = *static_cast<Fiber*>(from.data);
    previous.context_ = from.fctx;
    announce_arrival(previous);
  }

  // AddressSanitizer has to be told of each change of stack.
#ifdef __SANITIZE_ADDRESS__
  static void announce_departure(const Fiber& next);
  static void announce_arrival(Fiber& previous);
#else
  static void announce_departure(const Fiber&) {}
  static void announce_arrival(Fiber&) {}
#endif

  boost::context::detail::fcontext_t context_ = nullptr;
  Fiber* successor_ = nullptr;
  std::byte* top_ = nullptr;
  std::size_t stack_bytes_ = 0;
  void* mapping_ = nullptr;
  bool is_guarded_ = false;
  void (*entry_)(void*) = nullptr;
  void* argument_ = nullptr;
};

}  // namespace ferry::sim
