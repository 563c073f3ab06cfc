#pragma once

#include <cstddef>
#include <ferry/detail/region.hpp>
#include <ferry/device.hpp>
#include <ferry/mapped.hpp>
#include <ferry/size.hpp>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace ferry {

/// Elements in device memory: all of a Buffer, a part of one, or borrowed memory. Like a span it
/// is cheap to copy and View<const T> is read-only; unlike one, it keeps a Buffer's memory alive.
template <Element T>
class View : detail::DeviceRangeBase {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;

  View() = default;

  template <std::same_as<value_type> Mutable>
    requires std::is_const_v<T>
  View(const View<Mutable>& other) : state_(detail::Access::state(other)) {}

  std::size_t size() const { return state_.size(); }
  std::size_t size_bytes() const { return state_.bytes(); }
  bool empty() const { return size() == 0; }
  Device device() const { return detail::device_of(state_); }

  View view() const { return *this; }
  View view(Size offset, Size count) const { return View(detail::slice(state_, offset, count)); }

  /// Returns a view of the same bytes as elements of another type.
  template <Element Other>
  auto as() const {
    using Result = View<std::conditional_t<std::is_const_v<T>, const Other, Other>>;
    return detail::Access::make<Result>(
        detail::reinterpret(state_, detail::element_type_of<Other>(), alignof(Other)));
  }

  // These copies run after the queue's earlier work. The host memory may be reused once they
  // return.

  void upload(std::span<const value_type> host, const MaybeRect& rect = {}) const {
    write(nullptr, host, rect, on_return);
  }
  void upload(const Queue& queue, std::span<const value_type> host,
              const MaybeRect& rect = {}) const {
    write(&queue, host, rect, on_return);
  }
  void download(std::span<value_type> host, const MaybeRect& rect = {}) const {
    read(nullptr, host, rect, on_return);
  }
  void download(const Queue& queue, std::span<value_type> host, const MaybeRect& rect = {}) const {
    read(&queue, host, rect, on_return);
  }
  std::vector<value_type> download() const {
    static_assert(!std::is_same_v<value_type, bool>,
                  "std::vector<bool> holds no bools: download into an array or a span");
    std::vector<value_type> host(size());
    download(host);
    return host;
  }

  // These copies return at once. The host memory must be a Pinned or a span of one, and must not be
  // touched until the copy has been waited for.

  void upload_async(const Queue& queue, std::span<const value_type> pinned,
                    const MaybeRect& rect = {}) const {
    write(&queue, pinned, rect, queued);
  }
  void download_async(const Queue& queue, std::span<value_type> pinned,
                      const MaybeRect& rect = {}) const {
    read(&queue, pinned, rect, queued);
  }

  // These wait for the queue, and then give the host access to the elements. Where memory is
  // unified, nothing is copied.

  Mapped<T> map() const { return mapped(nullptr, state_, plain_use); }
  Mapped<T> map(const Queue& queue) const { return mapped(&queue, state_, plain_use); }
  /// Like map(), but the initial contents are unspecified, which saves a download.
  Mapped<T> map_for_overwrite() const { return mapped(nullptr, writable(), overwriting); }
  Mapped<T> map_for_overwrite(const Queue& queue) const {
    return mapped(&queue, writable(), overwriting);
  }

  /// Queues setting every element to `value`.
  void fill(const value_type& value) const { detail::fill(nullptr, writable(), &value); }
  void fill(const Queue& queue, const value_type& value) const {
    detail::fill(&queue, writable(), &value);
  }

 protected:
  explicit View(detail::Region region) : state_(std::move(region)) {}

 private:
  friend struct detail::Access;
  using enum detail::Completion;
  using enum detail::MapFor;
  static constexpr detail::MapFor plain_use = std::is_const_v<T> ? reading : updating;

  const detail::Region& writable() const {
    static_assert(!std::is_const_v<T>, "a view of const elements cannot be written");
    return state_;
  }
  void write(const Queue* queue, std::span<const value_type> host, const MaybeRect& rect,
             detail::Completion when) const {
    detail::upload(queue, writable(), host.data(), host.size(), rect, when);
  }
  void read(const Queue* queue, std::span<value_type> host, const MaybeRect& rect,
            detail::Completion when) const {
    detail::download(queue, host.data(), host.size(), state_, rect, when);
  }
  static Mapped<T> mapped(const Queue* queue, const detail::Region& region, detail::MapFor use) {
    return detail::Access::make<Mapped<T>>(detail::map(queue, region, use));
  }

  detail::Region state_;
};

}  // namespace ferry
