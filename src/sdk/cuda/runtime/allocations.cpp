#include "sdk/cuda/runtime/allocations.hpp"

#include <algorithm>

#include "core/host.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/embedded.hpp"
#include "sdk/cuda/runtime/faults.hpp"
#include "sdk/cuda/runtime/journal_entry.hpp"
#include "sdk/cuda/runtime/status.hpp"

namespace ferry::cudart {
namespace {

using enum AllocationInfo::Kind;

bool is_variable(AllocationInfo::Kind kind) { return kind == variable || kind == managed_variable; }

check::Space space_of(AllocationInfo::Kind kind) {
  switch (kind) {
    case device: return check::Space::device;
    case managed: return check::Space::managed;
    case pinned: return check::Space::pinned;
    case registered: return check::Space::registered;
    default: return check::Space::kernel_heap;
  }
}

}  // namespace

Allocations& allocations() {
  // Never destroyed: a program's own destructors may free device memory.
  static auto* const table = (catch_faults(), new Allocations);
  return *table;
}

AllocationInfo take_allocation(void* pointer, std::initializer_list<AllocationInfo::Kind> kinds,
                               cudaError_t code, const char* function) {
  try {
    return allocations().remove(pointer, kinds, code);
  } catch (const Refusal&) {
    if (checker()) checker()->refuse_free(pointer, function);
    throw;
  }
}

std::size_t Allocations::find_capacity() {
  const std::size_t limit = journal() ? journal()->device_memory_limit : 0;
  return limit != 0 ? limit : host_memory_bytes();
}

sdk::Heap& Allocations::heap_for(Kind kind) {
  return kind == device || kind == from_kernel ? device_heap_ : open_heap_;
}

std::size_t& Allocations::usage_of(Kind kind) {
  return kind == from_kernel ? kernel_heap_bytes_ : used_bytes_;
}

void Allocations::reserve(std::size_t bytes, Kind kind) {
  const std::lock_guard lock(mutex_);
  const std::size_t limit = kind == from_kernel ? kernel_heap_limit.load() : capacity_;
  require(bytes <= limit - std::min(limit, usage_of(kind)), cudaErrorMemoryAllocation);
  usage_of(kind) += bytes;
}

// A kernel calls this while it holds the checker's scheduler lock. To avoid a deadlock, the checker
// is never called with `mutex_` held.
void* Allocations::allocate(std::size_t bytes, Kind kind, std::shared_ptr<void> charge) {
  if (bytes == 0) return nullptr;
  if (kind == from_kernel) has_used_kernel_heap = true;
  reserve(bytes, kind);
  void* const start =
      checker() ? checker()->allocate(space_of(kind), bytes) : heap_for(kind).allocate(bytes);
  if (start && kind == device && checker() && !embedded()) device_heap_.seal(start, bytes);
  const std::lock_guard lock(mutex_);
  if (!start) usage_of(kind) -= bytes;
  require(start, cudaErrorMemoryAllocation);
  by_start_[start] = {static_cast<const std::byte*>(start), bytes, kind, std::move(charge)};
  return start;
}

void Allocations::add(const AllocationInfo& allocation) {
  std::unique_lock lock(mutex_);
  if (allocation.kind == registered) {
    const auto after = by_start_.lower_bound(allocation.start + allocation.bytes);
    const AllocationInfo* const last =
        after == by_start_.begin() ? nullptr : &std::prev(after)->second;
    if (last && last->start + last->bytes > allocation.start) {
      throw Refusal{last->kind == registered ? cudaErrorHostMemoryAlreadyRegistered
                                             : cudaErrorInvalidValue};
    }
  }
  by_start_[allocation.start] = allocation;
  lock.unlock();
  if (checker() && allocation.kind == registered)
    checker()->adopt(space_of(allocation.kind), allocation.start, allocation.bytes);
}

AllocationInfo Allocations::remove(const void* pointer, std::initializer_list<Kind> kinds,
                                   cudaError_t code) {
  const std::lock_guard lock(mutex_);
  const auto found = by_start_.find(pointer);
  require(found != by_start_.end() && std::ranges::count(kinds, found->second.kind) != 0, code);
  AllocationInfo allocation = by_start_.extract(found).mapped();
  if (allocation.kind != registered && !is_variable(allocation.kind))
    usage_of(allocation.kind) -= allocation.bytes;
  return allocation;
}

void Allocations::release(const AllocationInfo& allocation) {
  if (checker()) return checker()->release(allocation.start);
  if (allocation.kind != registered)
    heap_for(allocation.kind).release(const_cast<std::byte*>(allocation.start), allocation.bytes);
}

void Allocations::reset() {
  std::vector<AllocationInfo> dropped;
  std::unique_lock lock(mutex_);
  std::erase_if(by_start_, [&](const auto& entry) {
    if (is_variable(entry.second.kind)) return false;
    dropped.push_back(entry.second);
    return true;
  });
  used_bytes_ = kernel_heap_bytes_ = 0;
  has_used_kernel_heap = false;
  lock.unlock();
  for (const AllocationInfo& allocation : dropped) release(allocation);
}

std::optional<AllocationInfo> Allocations::find(const void* address) const {
  const std::lock_guard lock(mutex_);
  const auto after = by_start_.upper_bound(address);
  if (after == by_start_.begin()) return {};
  const AllocationInfo& last = std::prev(after)->second;
  return address < last.start + last.bytes ? std::optional(last) : std::nullopt;
}

bool Allocations::is_reachable(const void* address) const {
  if (!address) return false;
  if (checker() && checker()->has_allocated(address)) return true;
  return device_heap_.holds(address) || open_heap_.holds(address) || find(address) ||
         find(static_cast<const std::byte*>(address) - 1);
}

std::size_t Allocations::available() const {
  const std::lock_guard lock(mutex_);
  return capacity_ - used_bytes_;
}

}  // namespace ferry::cudart
