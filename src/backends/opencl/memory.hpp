#pragma once

#include "backends/opencl/context.hpp"

namespace ferry::backend::opencl {

class BufferMemory final : public Memory {
 public:
  explicit BufferMemory(Owned<cl_mem> buffer) : buffer_(std::move(buffer)) {}
  void* native() const override { return buffer_.get(); }
  std::uint64_t address() const override { return 0; }

 private:
  Owned<cl_mem> buffer_;
};

/// Host memory that cl_arm_import_memory has mapped for the GPU. Only kernels may use the buffer.
class ImportedMemory final : public Memory {
 public:
  ImportedMemory(Owned<cl_mem> buffer, void* host) : buffer_(std::move(buffer)), host_(host) {}
  void* native() const override { return buffer_.get(); }
  std::uint64_t address() const override { return 0; }

  /// Returns the span's host address if it is imported memory, and null otherwise.
  static std::byte* host_of(Span span) {
    const auto* const imported = dynamic_cast<const ImportedMemory*>(span.memory);
    return imported ? static_cast<std::byte*>(imported->host_) + span.offset : nullptr;
  }

 private:
  Owned<cl_mem> buffer_;
  void* host_;
};

inline cl_mem buffer_of(Span span) {
  return span.memory ? static_cast<cl_mem>(span.memory->native()) : nullptr;
}

/// `span` starts at a multiple of the device's view alignment.
Owned<cl_mem> sub_buffer(Span span);

std::unique_ptr<Memory> allocate(const Context& context, std::size_t bytes);
std::unique_ptr<Memory> allocate_pinned(const Context& context, std::size_t bytes);
std::unique_ptr<Memory> allocate_svm(const Context& context, std::size_t bytes);
std::optional<Borrowed> wrap(const Context& context, void* host, std::size_t bytes, bool writable);
Borrowed borrow_memory(const Context& context, cl_mem buffer);

}  // namespace ferry::backend::opencl
