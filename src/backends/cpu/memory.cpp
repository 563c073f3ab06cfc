#include "backends/cpu/memory.hpp"

#include <cstring>

#include "core/fail.hpp"
#include "core/host.hpp"
#include "core/streaming.hpp"
#include "core/text.hpp"
#include "sim/heap.hpp"

namespace ferry::backend::cpu {
namespace {

class CpuMemory final : public Memory {
 public:
  explicit CpuMemory(std::size_t bytes) : block_(make_host_block(bytes)) {}
  void* native() const override { return block_.get(); }

 private:
  HostBlock block_;
};

class HeapMemory final : public Memory {
 public:
  HeapMemory(sim::Heap& heap, std::size_t bytes)
      : heap_(heap), bytes_(bytes), data_(heap.allocate(bytes)) {
    if (data_) return;
    fail(Error::Kind::out_of_memory,
         fmt::format("allocating {} failed: there is not that much memory left",
                     format_bytes(bytes)));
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
  bool is_the_hosts() const override { return false; }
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
