#include "core/host.hpp"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <ferry/element.hpp>
#include <mutex>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"

namespace ferry {
namespace {

constexpr std::size_t huge_page = 2 * mib;
constexpr std::size_t least_large_bytes = mib;
constexpr std::size_t max_spare_bytes = 64 * mib;

class Spares {
 public:
  Spares() { blocks_.reserve(max_spare_bytes / huge_page); }

  void* take(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(blocks_, bytes, &Block::bytes);
    return found == blocks_.end() ? nullptr : remove(found);
  }

  void keep(void* start, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    while (bytes_ + bytes > max_spare_bytes) std::free(remove(blocks_.begin()));
    blocks_.push_back({start, bytes});
    bytes_ += bytes;
  }

 private:
  struct Block {
    void* start;
    std::size_t bytes;
  };

  void* remove(std::vector<Block>::iterator block) {
    void* const start = block->start;
    bytes_ -= block->bytes;
    blocks_.erase(block);
    return start;
  }

  std::mutex mutex_;
  std::vector<Block> blocks_;  // The oldest first.
  std::size_t bytes_ = 0;
};

Spares& spares() {
  static auto* const all = new Spares;  // Never destroyed: blocks may be freed at exit.
  return *all;
}

std::size_t system_value(int name) { return static_cast<std::size_t>(std::max(0L, sysconf(name))); }
}  // namespace

std::size_t host_memory_bytes() {
  return system_value(_SC_PHYS_PAGES) * system_value(_SC_PAGESIZE);
}

std::size_t core_cache_bytes() {
  // The result is cached, because a virtual machine takes microseconds to answer.
  static const std::size_t bytes = system_value(_SC_LEVEL2_CACHE_SIZE);
  return bytes;
}

bool is_mapped(const void* start, std::size_t bytes) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(start) % system_value(_SC_PAGESIZE);
  void* const page = const_cast<char*>(static_cast<const char*>(start)) - lead;
  return msync(page, lead + bytes, MS_ASYNC) == 0 || errno != ENOMEM;
}

bool is_readable(const void* address) {
  // A requeue of no waiters does nothing but read its word, and reports a fault as an error.
  const std::uintptr_t word = reinterpret_cast<std::uintptr_t>(address) & ~std::uintptr_t{3};
  return syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, word, 0) >= 0 ||
         errno != EFAULT;
}

void* allocate_host(std::size_t bytes) {
  const bool is_large = bytes >= least_large_bytes;
  const std::size_t rounded = is_large ? round_up(bytes, huge_page) : bytes;
  void* block = is_large ? spares().take(rounded) : nullptr;
  if (block) return block;
  if (posix_memalign(&block, is_large ? huge_page : max_element_alignment, rounded) != 0) {
    fail(Error::Kind::out_of_memory,
         fmt::format("allocating {} failed: the host has too little memory left",
                     format_bytes(bytes)));
  }
  if (is_large) madvise(block, rounded, MADV_HUGEPAGE);
  return block;
}

void free_host(void* block, std::size_t bytes) noexcept {
  const bool is_kept = bytes >= least_large_bytes && bytes <= max_spare_bytes / 2;
  is_kept ? spares().keep(block, round_up(bytes, huge_page)) : std::free(block);
}

void touch_pages(void* start, std::size_t bytes) {
  parallel_pieces(bytes, huge_page, [&](std::size_t begin, std::size_t) {
    static_cast<volatile char*>(start)[begin] = 0;
  });
}

}  // namespace ferry
