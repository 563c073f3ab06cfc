#pragma once

#include <ferry/view.hpp>

namespace ferry {

/// Device memory and its owner. It offers what a View does, and a const Buffer is read-only.
/// Destroying it is safe while work on it is queued.
template <Element T>
class Buffer : detail::DeviceRangeBase, detail::MoveOnly {
  static_assert(!std::is_const_v<T>, "write const Buffer<T> for a read-only buffer");

 public:
  using value_type = T;

  /// Holds nothing and has no device, like one that was moved from: it can only be assigned to.
  Buffer() = default;

  std::size_t size() const { return state_.size(); }
  std::size_t size_bytes() const { return state_.bytes(); }
  bool empty() const { return size() == 0; }
  Device device() const { return detail::device_of(state_); }

  View<T> view() { return detail::Access::make<View<T>>(state_); }
  View<const T> view() const { return detail::Access::make<View<const T>>(state_); }
  View<T> view(Size offset, Size count) { return view().view(offset, count); }
  View<const T> view(Size offset, Size count) const { return view().view(offset, count); }
  operator View<T>() { return view(); }
  operator View<const T>() const { return view(); }

  void upload(std::span<const T> host, const MaybeRect& rect = {}) { view().upload(host, rect); }
  void upload(const Queue& queue, std::span<const T> host, const MaybeRect& rect = {}) {
    view().upload(queue, host, rect);
  }
  void download(std::span<T> host, const MaybeRect& rect = {}) const {
    view().download(host, rect);
  }
  void download(const Queue& queue, std::span<T> host, const MaybeRect& rect = {}) const {
    view().download(queue, host, rect);
  }
  std::vector<T> download() const { return view().download(); }

  void upload_async(const Queue& queue, std::span<const T> pinned, const MaybeRect& rect = {}) {
    view().upload_async(queue, pinned, rect);
  }
  void download_async(const Queue& queue, std::span<T> pinned, const MaybeRect& rect = {}) const {
    view().download_async(queue, pinned, rect);
  }

  Mapped<T> map() { return view().map(); }
  Mapped<const T> map() const { return view().map(); }
  Mapped<T> map(const Queue& queue) { return view().map(queue); }
  Mapped<const T> map(const Queue& queue) const { return view().map(queue); }
  Mapped<T> map_for_overwrite() { return view().map_for_overwrite(); }
  Mapped<T> map_for_overwrite(const Queue& queue) { return view().map_for_overwrite(queue); }

  void fill(const T& value) { view().fill(value); }
  void fill(const Queue& queue, const T& value) { view().fill(queue, value); }

 private:
  friend struct detail::Access;
  explicit Buffer(detail::Region region) : state_(std::move(region)) {}

  detail::Region state_;
};

}  // namespace ferry
