#include "backends/cpu/cpu.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "core/element.hpp"
#include "core/streaming.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"

namespace ferry::backend::cpu {
namespace {

class CpuMemory final : public Memory {
 public:
  explicit CpuMemory(std::size_t bytes) {
    // A transpose touches a new page with every row, so huge pages spare it most TLB misses.
    constexpr std::size_t huge_page = 2 * mib;
    const bool is_large = bytes >= huge_page;
    if (posix_memalign(&data_, is_large ? huge_page : max_element_alignment, bytes) != 0) {
      fail(Error::Kind::out_of_memory, fmt::format("no memory for {}", format_bytes(bytes)));
    }
    if (is_large) madvise(data_, bytes, MADV_HUGEPAGE);
  }
  ~CpuMemory() override { std::free(data_); }

  void* native() const override { return data_; }

 private:
  void* data_ = nullptr;
};

std::byte* address(Span span) {
  return static_cast<std::byte*>(span.memory->native()) + span.offset;
}

template <class Word>
void fill_words(Span to, const std::byte* pattern) {
  const auto word = load<Word>(pattern);
  auto* const words = reinterpret_cast<Word*>(address(to));
  parallel_pieces(
      to.bytes / sizeof word, 512 * kib / sizeof word,
      [=](std::size_t begin, std::size_t end) { std::fill(words + begin, words + end, word); });
}

class CpuEvent final : public Event {
 public:
  bool done() const override { return true; }
  void wait() const override {}
  double seconds_since(const Event& earlier) const override {
    const auto start = static_cast<const CpuEvent&>(earlier).time_;
    return std::chrono::duration<double>(time_ - start).count();
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

/// Does its work at once: every core is busy with it anyway, so there is nothing to overlap.
class CpuQueue final : public Queue {
 public:
  void upload(Span to, const void* from) override { copy_bytes(address(to), from, to.bytes); }
  void download(void* to, Span from) override { copy_bytes(to, address(from), from.bytes); }
  void copy(Span to, Span from) override { copy_bytes(address(to), address(from), to.bytes); }

  void fill(Span to, std::span<const std::byte> pattern) override {
    const std::lock_guard lock(mutex_);
    if (pattern.size() == 1) fill_words<std::uint8_t>(to, pattern.data());
    if (pattern.size() == 2) fill_words<std::uint16_t>(to, pattern.data());
    if (pattern.size() == 4) fill_words<std::uint32_t>(to, pattern.data());
  }

  void run_on_host(const std::function<void()>& task) override {
    const std::lock_guard lock(mutex_);
    task();
  }

  std::unique_ptr<Event> record() override {
    finish();
    return std::make_unique<CpuEvent>();
  }
  void wait_for(const Event&) override {}
  void finish() override { const std::lock_guard other_threads_work(mutex_); }

 private:
  void copy_bytes(void* to, const void* from, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    parallel_copy(to, from, bytes);
  }

  std::mutex mutex_;
};

class CpuDevice final : public Device {
 public:
  const DeviceInfo& info() const override { return info_; }
  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    return std::make_unique<CpuMemory>(bytes);
  }
  std::unique_ptr<Memory> allocate_pinned(std::size_t bytes) override { return allocate(bytes); }
  std::unique_ptr<Queue> create_queue() override { return std::make_unique<CpuQueue>(); }

 private:
  DeviceInfo info_ = list().front();
};

}  // namespace

std::unique_ptr<Device> open(std::size_t) { return std::make_unique<CpuDevice>(); }

}  // namespace ferry::backend::cpu
