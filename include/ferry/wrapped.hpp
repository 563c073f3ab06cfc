#pragma once

#include <ferry/view.hpp>

namespace ferry {

/// Host memory that a device works on: in place if it can, else in a copy. It is a View, and the
/// same calls are right either way. Its destructor waits for the device, after which the memory is
/// the host's alone and any view of it that is left is refused.
template <Element T>
class Wrapped : public View<T>, detail::MoveOnly {
 public:
  Wrapped() = default;

  bool copied() const { return copied_; }

  /// After the host has written the memory, and before the device reads it.
  void push() const { detail::push(nullptr, wrap_); }
  void push(const Queue& queue) const { detail::push(&queue, wrap_); }

  /// After the device has written it, and before the host reads it. Waits for the queue.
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
