#include "core/host.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <ferry/element.hpp>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry {
namespace {
std::size_t system_value(int name) { return static_cast<std::size_t>(std::max(0L, sysconf(name))); }
}  // namespace

std::size_t host_memory_bytes() {
  return system_value(_SC_PHYS_PAGES) * system_value(_SC_PAGESIZE);
}

std::size_t core_cache_bytes() {
  // Kept, because a virtual machine takes microseconds to answer.
  static const std::size_t bytes = system_value(_SC_LEVEL2_CACHE_SIZE);
  return bytes;
}

bool is_mapped(const void* start, std::size_t bytes) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(start) % system_value(_SC_PAGESIZE);
  void* const page = const_cast<char*>(static_cast<const char*>(start)) - lead;
  return msync(page, lead + bytes, MS_ASYNC) == 0 || errno != ENOMEM;
}

void* allocate_host(std::size_t bytes) {
  constexpr std::size_t huge_page = 2 * mib;
  const bool is_large = bytes >= huge_page;
  void* block = nullptr;
  if (posix_memalign(&block, is_large ? huge_page : max_element_alignment, bytes) != 0) {
    fail(Error::Kind::out_of_memory,
         fmt::format("allocating {} failed: the host has not that much left", format_bytes(bytes)));
  }
  if (is_large) madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

}  // namespace ferry
