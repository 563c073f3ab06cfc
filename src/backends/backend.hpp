#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <ferry/detail/region.hpp>
#include <ferry/device_info.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "backends/program.hpp"

// A backend gives mechanisms only. The runtime has checked whatever arrives here, sends nothing
// empty, and keeps a Device alive for longer than anything made from it. In return, any thread may
// call, failure throws ferry::Error, and destroying an object is safe while queued work uses it.
// What is not pure is optional, and unless it says otherwise throws Error::Kind::unsupported.
namespace ferry::backend {

constexpr std::size_t max_arguments = 256;

class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

struct Span;

/// A whole allocation, aligned to 16 bytes or more. Two with one native handle are the same bytes.
class Memory : public Object {
 public:
  virtual void* native() const = 0;
  /// Returns a kernel's pointer to the first byte, or 0 if that may differ from launch to launch.
  virtual std::uint64_t address() const { return reinterpret_cast<std::uintptr_t>(native()); }
  /// On a device that checks its kernels, restricts them to these parts, which are sorted by
  /// offset.
  virtual void divide(std::span<const Span> /*parts*/) {}
};

/// Memory that someone else owns, and whose native handle is an address.
class ForeignMemory final : public Memory {
 public:
  explicit ForeignMemory(std::uintptr_t start) : start_(start) {}
  void* native() const override { return std::bit_cast<void*>(start_); }

 private:
  std::uintptr_t start_;
};

struct Span {
  const Memory* memory;
  std::size_t offset;
  std::size_t bytes;
};

/// A strided copy, in bytes. Its spans reach from the start of the first row to the end of the
/// last.
struct Rows {
  std::size_t count;
  std::size_t width;
  std::size_t to_pitch;
  std::size_t from_pitch;
};

struct Borrowed {
  std::unique_ptr<Memory> allocation;
  std::size_t offset;  ///< Where the handle's first byte lies in the allocation.
  std::size_t bytes;   ///< The size from `offset` to the end of the allocation.
  bool writable = true;
};

class Event : public Object {
 public:
  virtual bool done() const = 0;
  virtual void wait() const = 0;
  /// The caller has waited for both events.
  virtual double seconds_since(const Event& earlier) const = 0;
};

struct KernelLimits {
  std::size_t max_block_threads = 0;
  std::size_t static_shared_bytes = 0;
  std::optional<Dim3> required_block{};
};

class Kernel : public Object {
 public:
  virtual KernelLimits limits() const = 0;
};

/// A loaded Binary. It outlives its kernels.
class Module : public Object {
 public:
  /// Null if there is no such symbol.
  virtual std::unique_ptr<Kernel> find(const std::string& symbol) const = 0;
};

using Modules = std::span<const std::shared_ptr<const Module>>;

/// One argument, by its parameter's role. A value is `span.bytes` at `value`. A buffer is `span`,
/// with no memory for a null pointer. A shared array is `span` of the block's dynamic region.
struct Binding {
  Parameter::Role role;
  const void* value;
  Span span;
};

struct Geometry {
  Dim3 blocks;
  Dim3 block;
  std::size_t shared_bytes = 0;  ///< Dynamic, the shared arrays included.
};

/// A queue runs its work in order. Each call may return before its work is done.
class Queue : public Object {
 public:
  virtual void upload(Span to, const void* from) = 0;
  virtual void download(void* to, Span from) = 0;
  virtual void copy(Span to, Span from) = 0;
  /// By default, these copy row by row.
  virtual void upload_rows(Span to, const void* from, const Rows& rows);
  virtual void download_rows(void* to, Span from, const Rows& rows);
  virtual void copy_rows(Span to, Span from, const Rows& rows);
  /// The pattern has 1, 2 or 4 bytes, and `to` is aligned to it.
  virtual void fill(Span to, std::span<const std::byte> pattern) = 0;
  virtual void launch(const Kernel& kernel, const Geometry& geometry,
                      std::span<const Binding> arguments);
  /// Runs `task` on the host, in the queue's order. Only a device whose native memory handles are
  /// host addresses supports this.
  virtual void run_on_host(const std::function<void()>& task);

  /// Returns a host pointer to the span's own bytes, valid once the queue has finished. Returns
  /// null if the host can reach them only through a copy.
  virtual void* map(Span /*span*/, detail::MapFor /*use*/) { return nullptr; }
  virtual void unmap(Span /*span*/, void* /*mapped*/) {}

  virtual std::unique_ptr<Event> record() = 0;
  virtual void wait_for(const Event& event) = 0;
  virtual void finish() = 0;
  virtual void* native() const;
};

/// Fills with an element of any size: writes the first element `piece` bytes at a time, then
/// doubles the filled part by copying. All of the work is queued, and none needs a compiler.
void fill_by_doubling(Queue& queue, Span to, std::span<const std::byte> element, std::size_t piece);

class Device : public Object {
 public:
  virtual const DeviceInfo& info() const = 0;
  virtual std::unique_ptr<Memory> allocate(std::size_t bytes) = 0;
  /// The result's native handle is its host address. The runtime keeps it until its copies are
  /// done.
  virtual std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) = 0;
  /// Whether the driver copies this address at full speed, whoever allocated it.
  virtual bool is_pinned(const void* /*host*/) const { return false; }
  virtual std::unique_ptr<Queue> create_queue() = 0;

  // The runtime waits for the device before it destroys the memory from these two.

  /// Allocates memory whose address() is fixed, provided that the device has_pointers.
  virtual std::unique_ptr<Memory> allocate_addressable(std::size_t bytes) {
    return allocate(bytes);
  }
  /// Makes these host bytes device memory, or returns nothing if the device cannot use them in
  /// place.
  virtual std::optional<Borrowed> wrap(void* /*host*/, std::size_t /*bytes*/, bool /*writable*/) {
    return {};
  }

  /// Whether finish() waits for all queues at once. If not, the runtime tracks each queue itself.
  virtual bool can_finish() const { return false; }
  virtual void finish() {}

  /// Describes everything besides the Source that decides compile()'s result, for the cache key.
  virtual std::string compiler_identity();
  virtual Binary compile(const Source& source);
  /// A digest of what the preprocessor makes of the source now. It is asked for only if a cached
  /// Binary has one.
  virtual std::string digest_preprocessed(const Source& /*source*/) { return {}; }
  /// If one of the `earlier` modules has a variable of the same name, the new module shares it.
  virtual std::unique_ptr<Module> load(const Binary& binary, Modules earlier);

  virtual Borrowed borrow_memory(void* handle);
  virtual std::unique_ptr<Queue> borrow_queue(void* handle);
  virtual void* native() const;
};

struct Backend {
  std::string_view name;
  /// If there is no driver, or the driver has no device, it throws the reason.
  Inventory (*list)();
  /// `index` is the number in the device's id.
  std::unique_ptr<Device> (*open)(std::size_t index);
};

/// Lists `count` devices. One that `describe` fails on is listed as
/// unavailable under its id, so that it neither hides the others nor changes their numbers.
Inventory describe_each(std::string_view backend, std::size_t count,
                        const std::function<DeviceInfo(std::size_t index)>& describe);

}  // namespace ferry::backend
