#pragma once

#include <ferry/detail/region.hpp>
#include <ferry/device_info.hpp>
#include <ferry/element.hpp>
#include <ferry/pinned.hpp>
#include <ferry/program.hpp>
#include <ferry/queue.hpp>
#include <memory>
#include <string>
#include <string_view>

namespace ferry {

template <Element T>
class Buffer;
template <Element T>
class Wrapped;

/// A shared handle to a device. Opening one id twice gives the same device, which stays open for
/// as long as anything made from it lives. Any thread may use it and what it makes.
class FERRY_API Device {
 public:
  /// `id` is one from list_devices(), a backend's name for its first device, "gpu" or "auto".
  static Device open(std::string_view id = "auto");

  const DeviceInfo& info() const;
  const std::string& id() const { return info().id; }

  /// Device memory for `count` elements, with unspecified contents.
  template <Element T>
  Buffer<T> allocate(Size count) const {
    return detail::Access::make<Buffer<T>>(
        detail::allocate(*this, count, detail::element_type_of<T>()));
  }

  /// A new buffer that holds a copy of `host`.
  template <HostRange Range>
  Buffer<HostElement<const Range>> upload(const Range& host) const {
    auto buffer = allocate<HostElement<const Range>>(std::span(host).size());
    buffer.upload(host);
    return buffer;
  }

  /// Host memory that this device copies at full speed and asynchronously.
  template <Element T>
  Pinned<T> allocate_pinned(Size count) const {
    return detail::Access::make<Pinned<T>>(detail::pin(*this, count, detail::element_type_of<T>()));
  }

  /// Lets the device work on memory that the caller has, which must outlive the result.
  template <HostRange Range>
    requires std::ranges::borrowed_range<Range>
  auto wrap(Range&& host) const {
    const std::span elements(host);
    using T = typename decltype(elements)::element_type;
    return detail::Access::make<Wrapped<T>>(detail::wrap(*this, elements.data(), elements.size(),
                                                         detail::element_type_of<T>(),
                                                         !std::is_const_v<T>));
  }

  /// Returns how much pinned memory the device now holds for staging copies of ordinary memory.
  std::size_t staging_bytes() const;
  /// Limits the staging memory, and frees any excess. With a limit of 0, Ferry leaves copies of
  /// ordinary memory to the driver.
  void limit_staging(Size bytes) const;

  /// Compiles source in the device's language, or takes the result from the cache on disk.
  Program compile(std::string_view source, const CompileOptions& options = {}) const;
  Program compile_file(const std::string& path, const CompileOptions& options = {}) const;
  /// Loads kernels that were built into the application. This needs no compiler on `cpu`, or on a
  /// GPU that they were built for. Any other device compiles the source that is embedded with them.
  Program load(const BuiltKernels& kernels) const;

  /// Returns the queue that is used by calls that do not name one.
  Queue default_queue() const;
  Queue create_queue() const;

  /// Waits for the work on all of this device's queues, and throws if any of it failed.
  void wait() const;

  bool operator==(const Device&) const = default;

 private:
  friend struct detail::Access;
  explicit Device(std::shared_ptr<detail::DeviceState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::DeviceState> state_;
};

}  // namespace ferry
