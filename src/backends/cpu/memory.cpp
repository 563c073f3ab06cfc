#include "backends/cpu/memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "core/element.hpp"
#include "core/host.hpp"
#include "core/streaming.hpp"
#include "core/text.hpp"
#include "sim/heap.hpp"

namespace ferry::backend::cpu {
namespace {

[[noreturn]] void fail_to_allocate(std::size_t bytes) {
  fail(
      Error::Kind::out_of_memory,
      fmt::format("allocating {} failed: there is not that much memory left", format_bytes(bytes)));
}

class CpuMemory final : public Memory {
 public:
  explicit CpuMemory(std::size_t bytes) {
    // A transpose touches a new page with every row, so huge pages spare it most TLB misses.
    constexpr std::size_t huge_page = 2 * mib;
    const bool is_large = bytes >= huge_page;
    if (posix_memalign(&data_, is_large ? huge_page : max_element_alignment, bytes) != 0) {
      fail_to_allocate(bytes);
    }
    if (is_large) madvise(data_, bytes, MADV_HUGEPAGE);
  }
  ~CpuMemory() override { std::free(data_); }

  void* native() const override { return data_; }

 private:
  void* data_ = nullptr;
};

class HeapMemory final : public Memory {
 public:
  HeapMemory(sim::Heap& heap, std::size_t bytes)
      : heap_(heap), bytes_(bytes), data_(heap.allocate(bytes)) {
    if (!data_) fail_to_allocate(bytes);
  }
  ~HeapMemory() override { heap_.release(data_, bytes_); }

  void* native() const override { return data_; }

 private:
  sim::Heap& heap_;
  std::size_t bytes_;
  void* data_;
};

class SeparateSpace final : public Space {
 public:
  std::unique_ptr<Memory> allocate_memory(std::size_t bytes) override {
    return std::make_unique<HeapMemory>(heap_, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    as_worker([&] { std::memcpy(to, from, bytes); });
  }
  void as_worker(const std::function<void()>& work) override {
    const sim::Heap::Access access(heap_);
    work();
  }

 private:
  sim::Heap heap_{sim::Heap::Seal::key, host_memory_bytes()};
};

}  // namespace

std::unique_ptr<Memory> Space::allocate_memory(std::size_t bytes) {
  return std::make_unique<CpuMemory>(bytes);
}

void Space::copy(void* to, const void* from, std::size_t bytes) { parallel_copy(to, from, bytes); }

std::unique_ptr<Space> separate_space() { return std::make_unique<SeparateSpace>(); }

}  // namespace ferry::backend::cpu
