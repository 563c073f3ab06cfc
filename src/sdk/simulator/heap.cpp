#include "sdk/simulator/heap.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "core/arithmetic.hpp"

namespace ferry::sdk {
namespace {

constexpr std::size_t page = 2 * mib;
constexpr std::size_t smallest_block = 512;
constexpr std::size_t largest_small_block = 256 * kib;
constexpr std::size_t slab_bytes = 16 * mib;
/// The usable bytes before and after a mapping's pages. On a GPU, the neighbouring pages are
/// usually mapped too.
constexpr std::size_t margin = 64 * kib;
/// The inaccessible address space that is reserved around a mapping. It also leaves room to align
/// the mapping.
constexpr std::size_t moat = 2 * page;

/// Linux allows a process 65,530 mappings, and each sealed range splits one in three.
constexpr std::size_t most_sealed_by_key = 4096;
constexpr std::size_t most_sealed_by_pages = 256;

std::size_t block_size(std::size_t bytes) { return std::bit_ceil(std::max(bytes, smallest_block)); }

void unmap(std::byte* start, std::size_t bytes) { munmap(start - page, bytes + moat); }

/// The mapping that holds `address`, or the end.
auto find_mapping(auto& mappings, const void* address) {
  const auto* const byte = static_cast<const std::byte*>(address);
  auto after = mappings.upper_bound(byte);
  if (after == mappings.begin()) return mappings.end();
  --after;
  return byte < after->first + after->second.bytes ? after : mappings.end();
}

}  // namespace

Heap::Heap(Seal seal, std::size_t capacity)
    : key_(seal == Seal::key ? protection_key() : -1),
      seal_(seal == Seal::key && key_ < 0 ? Seal::pages : seal),
      bytes_left_(capacity) {}

Heap::~Heap() {
  for (const auto& [start, mapping] : mappings_) {
    if (mapping.is_own) unmap(start + margin, mapping.bytes - 2 * margin);
  }
}

void* Heap::allocate(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  void* const block = bytes <= bytes_left_ ? find_room(bytes) : nullptr;
  if (block) bytes_left_ -= bytes;
  return block;
}

void* Heap::find_room(std::size_t bytes) {
  if (bytes > largest_small_block) return map(round_up(bytes, page));
  const std::size_t size = block_size(bytes);
  if (std::vector<void*>& blocks = free_blocks_[size]; !blocks.empty()) {
    void* const block = blocks.back();
    blocks.pop_back();
    return block;
  }
  if (slab_bytes_left_ < size) {
    slab_ = map(slab_bytes);
    slab_bytes_left_ = slab_ ? slab_bytes : 0;
    if (!slab_) return nullptr;
  }
  slab_bytes_left_ -= size;
  return std::exchange(slab_, slab_ + size);
}

void Heap::release(void* pointer, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  bytes_left_ += bytes;
  if (bytes <= largest_small_block) return free_blocks_[block_size(bytes)].push_back(pointer);
  unmap(static_cast<std::byte*>(pointer), round_up(bytes, page));
  mappings_.erase(static_cast<std::byte*>(pointer) - margin);
}

std::size_t Heap::bytes_left() const {
  const std::lock_guard lock(mutex_);
  return bytes_left_;
}

bool Heap::holds(const void* address) const {
  const std::lock_guard lock(mutex_);
  return find_mapping(mappings_, address) != mappings_.end();
}

void Heap::seal(void* start, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (mappings_.size() < (seal_ == Seal::key ? most_sealed_by_key : most_sealed_by_pages))
    add(static_cast<std::byte*>(start), {.bytes = bytes, .is_own = false});
}

void Heap::unseal(const void* start) {
  const std::lock_guard lock(mutex_);
  const auto mapping = mappings_.find(static_cast<const std::byte*>(start));
  if (mapping == mappings_.end() || mapping->second.is_own) return;
  // Key 0 is that of ordinary memory, and -1 asks for no key at all.
  pkey_mprotect(mapping->first, mapping->second.bytes, PROT_READ | PROT_WRITE, std::min(key_, 0));
  mappings_.erase(mapping);
}

std::byte* Heap::map(std::size_t bytes) {
  void* const reserved = mmap(nullptr, bytes + moat + page, PROT_NONE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (reserved == MAP_FAILED) return nullptr;
  const std::size_t skew = gap_to(page, reinterpret_cast<std::uintptr_t>(reserved));
  std::byte* const start = static_cast<std::byte*>(reserved) + skew + page;
  if (skew != 0) munmap(reserved, skew);
  munmap(start + bytes + page, page - skew);

  madvise(start - margin, bytes + 2 * margin, MADV_HUGEPAGE);
  if (add(start - margin, {bytes + 2 * margin})) return start;
  unmap(start, bytes);
  return nullptr;
}

bool Heap::add(std::byte* start, Mapping mapping) {
  if (pkey_mprotect(start, mapping.bytes, PROT_READ | PROT_WRITE, key_) != 0) return false;
  const auto added = mappings_.emplace(start, mapping).first;
  if (seal_ == Seal::pages) protect(*added);
  return true;
}

void Heap::protect(const Mappings::value_type& mapping) const {
  const bool is_open = openings_of_all_ + mapping.second.openings > 0;
  mprotect(mapping.first, mapping.second.bytes, is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

void Heap::count_opening(const void* address, bool is_to_all, int change) {
  const std::lock_guard lock(mutex_);
  if (is_to_all) {
    const bool was_open = std::exchange(openings_of_all_, openings_of_all_ + change) > 0;
    if (was_open == (openings_of_all_ > 0)) return;
    for (const auto& mapping : mappings_) protect(mapping);
  } else if (const auto mapping = find_mapping(mappings_, address); mapping != mappings_.end()) {
    mapping->second.openings += change;
    protect(*mapping);
  }
}

Heap::Access::Access(Heap& heap, const void* address, bool is_to_all)
    : heap_(heap), address_(address), is_to_all_(is_to_all) {
  if (heap.seal_ == Seal::pages) heap.count_opening(address, is_to_all, 1);
  if (heap.seal_ == Seal::key) by_key_.emplace();
}

Heap::Access::~Access() {
  if (heap_.seal_ == Seal::pages) heap_.count_opening(address_, is_to_all_, -1);
}

}  // namespace ferry::sdk
