#pragma once

#include <ferry/view.hpp>

namespace ferry {

/// A View of host memory. The device works on that memory in place if it can, and on a copy
/// otherwise; call push() and pull() in either case. The destructor waits for the device and
/// returns the memory to the host, and using any remaining view of it is then an Error.
template <Element T>
class Wrapped : public View<T>, detail::MoveOnly {
 public:
  Wrapped() = default;

  bool copied() const { return copied_; }

  /// Call this after the host has written the memory, and before the device reads it.
  void push() const { detail::push(nullptr, wrap_); }
  void push(const Queue& queue) const { detail::push(&queue, wrap_); }

  /// Call this after the device has written the memory, and before the host reads it. It waits for
  /// the queue.
  void pull() const
    requires(!std::is_const_v<T>)
  {
    detail::pull(nullptr, wrap_);
  }
  void pull(const Queue& queue) const
    requires(!std::is_const_v<T>)
  {
    detail::pull(&queue, wrap_);
  }

 private:
  friend struct detail::Access;
  explicit Wrapped(const detail::Wrap& wrap)
      : View<T>(wrap.region), wrap_(wrap.state), copied_(wrap.copied) {}

  std::shared_ptr<const detail::WrapState> wrap_;
  bool copied_ = false;
};

}  // namespace ferry
