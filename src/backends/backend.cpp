#include "backends/backend.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace ferry::backend {
namespace {

[[noreturn]] void no_kernels() {
  fail(Error::Kind::unsupported, "this device does not compile kernels",
       "Run your own on the handles of <ferry/native.hpp>, or open another: `ferry devices` lists "
       "them.");
}

[[noreturn]] void no_handles() {
  fail(Error::Kind::unsupported, "this device has no native handles");
}

Span row_of(Span span, std::size_t offset, const Rows& rows) {
  return {span.memory, span.offset + offset, rows.width};
}

}  // namespace

void Queue::upload_rows(Span to, const void* from, const Rows& rows) {
  for (std::size_t i = 0; i < rows.count; ++i) {
    upload(row_of(to, i * rows.to_pitch, rows),
           static_cast<const std::byte*>(from) + i * rows.from_pitch);
  }
}

void Queue::download_rows(void* to, Span from, const Rows& rows) {
  for (std::size_t i = 0; i < rows.count; ++i) {
    download(static_cast<std::byte*>(to) + i * rows.to_pitch,
             row_of(from, i * rows.from_pitch, rows));
  }
}

void Queue::copy_rows(Span to, Span from, const Rows& rows) {
  for (std::size_t i = 0; i < rows.count; ++i) {
    copy(row_of(to, i * rows.to_pitch, rows), row_of(from, i * rows.from_pitch, rows));
  }
}

void Queue::launch(const Kernel&, const Geometry&, std::span<const Binding>) { no_kernels(); }
void Queue::run_on_host(const std::function<void()>&) {
  fail(Error::Kind::unsupported, "this device does not run host tasks");
}
void* Queue::native() const { no_handles(); }

void fill_by_doubling(Queue& queue, Span to, std::span<const std::byte> element,
                      std::size_t piece) {
  for (std::size_t at = 0; at < element.size(); at += piece) {
    queue.fill({to.memory, to.offset + at, piece}, element.subspan(at, piece));
  }
  for (std::size_t done = element.size(); done < to.bytes; done *= 2) {
    const std::size_t bytes = std::min(done, to.bytes - done);
    queue.copy({to.memory, to.offset + done, bytes}, {to.memory, to.offset, bytes});
  }
}

std::string Device::compiler_identity() { no_kernels(); }
Binary Device::compile(const Source&) { no_kernels(); }
std::unique_ptr<Module> Device::load(const Binary&, Modules) { no_kernels(); }

Borrowed Device::borrow_memory(void*) { no_handles(); }
std::unique_ptr<Queue> Device::borrow_queue(void*) { no_handles(); }
void* Device::native() const { no_handles(); }

Inventory describe_each(std::string_view backend, std::size_t count,
                        const std::function<DeviceInfo(std::size_t index)>& describe) {
  Inventory inventory;
  for (std::size_t index = 0; index < count; ++index) {
    try {
      inventory.devices.push_back(describe(index));
    } catch (const Error& error) {
      inventory.unavailable.push_back({fmt::format("{}:{}", backend, index), error.what()});
    }
  }
  return inventory;
}

}  // namespace ferry::backend
