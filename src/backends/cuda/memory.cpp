#include "backends/cuda/memory.hpp"

#include <bit>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::backend::cuda {
namespace {

class OwnedMemory final : public Memory {
 public:
  OwnedMemory(const Context& context, std::size_t bytes) : context_(context) {
    const Current api(context);
    const Result result = api->allocate(&address_, bytes);
    if (result == Result::success) return;
    std::size_t free = 0;
    std::size_t total = 0;
    api->memory_info(&free, &total);
    fail(result, fmt::format("allocating {}, with {} of {} free,", format_bytes(bytes),
                             format_bytes(free), format_bytes(total)));
  }

  ~OwnedMemory() override {
    // cuMemFree waits for queued work in practice, but its documentation only says that it may.
    const Current api(context_);
    api->finish_context();
    api->free(address_);
  }

  void* native() const override { return std::bit_cast<void*>(address_); }

 private:
  const Context& context_;
  Address address_ = 0;
};

class PinnedMemory final : public Memory {
 public:
  PinnedMemory(const Context& context, std::size_t bytes) : context_(context) {
    check(Current(context)->allocate_pinned(&data_, bytes, 0), "pinning " + format_bytes(bytes));
  }
  ~PinnedMemory() override { Current(context_)->free_pinned(data_); }

  void* native() const override { return data_; }

 private:
  const Context& context_;
  void* data_ = nullptr;
};

}  // namespace

std::unique_ptr<Memory> allocate(const Context& context, std::size_t bytes) {
  return std::make_unique<OwnedMemory>(context, bytes);
}

std::unique_ptr<Memory> allocate_pinned(const Context& context, std::size_t bytes) {
  return std::make_unique<PinnedMemory>(context, bytes);
}

bool is_pinned(const Context& context, const void* host) {
  // Unlike cuPointerGetAttribute, the plural call succeeds on pageable memory and leaves the type
  // 0.
  PointerAttribute which = PointerAttribute::memory_type;
  MemoryType type{};
  void* answer = &type;
  Current(context)->pointer_attributes(1, &which, &answer, reinterpret_cast<Address>(host));
  return type != MemoryType{};
}

Borrowed borrow_memory(const Context& context, void* pointer) {
  const Current api(context);
  const auto address = reinterpret_cast<Address>(pointer);
  const auto query = [&](auto& value, PointerAttribute which) {
    const Result result = api->pointer_attribute(&value, which, address);
    if (result == Result::invalid_value) {
      refuse(fmt::format("{} is not in memory that CUDA has allocated", pointer),
             "Borrow a pointer from cudaMalloc or the like; upload host memory instead.");
    }
    check(result, "looking up a pointer");
  };
  Address start = 0;
  std::size_t bytes = 0;
  int ordinal = 0;
  CUctx_st* owner = nullptr;  // Stays null for memory from a pool, which belongs to no context.
  query(start, PointerAttribute::range_start);
  query(bytes, PointerAttribute::range_bytes);
  query(ordinal, PointerAttribute::device_ordinal);
  api->pointer_attribute(static_cast<void*>(&owner), PointerAttribute::context, address);
  if (ordinal != context.device()) {
    refuse(fmt::format("the pointer {} belongs to cuda:{}", pointer, ordinal));
  }
  if (owner && owner != context.handle()) {
    refuse(fmt::format("the pointer {} is not from the device's primary context", pointer));
  }
  // Registered host memory may start anywhere, and backend.hpp promises 16-byte alignment.
  const Address base = start / 16 * 16;
  return {std::make_unique<ForeignMemory>(base), address - base, start + bytes - address};
}

}  // namespace ferry::backend::cuda
