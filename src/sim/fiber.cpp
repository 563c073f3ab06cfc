#include "sim/fiber.hpp"

#include <sys/mman.h>

#include <atomic>
#include <new>

#include "core/arithmetic.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace ferry::sim {
namespace {

namespace context = boost::context::detail;

// CUDA allows a thread 512 KiB of local memory. Only the pages that it touches cost anything.
constexpr std::size_t mapping_bytes = 704 * kib;
constexpr std::size_t guard_bytes = 64 * kib;

// A guard costs two of the 65,530 mappings that Linux allows a process by default.
std::atomic<int> guards_left = 16384;

}  // namespace

Fiber::Fiber(std::size_t colour) {
  void* const mapping = mmap(nullptr, mapping_bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  mapping_ = mapping;
  madvise(mapping, mapping_bytes, MADV_NOHUGEPAGE);
  is_guarded_ = guards_left > 0 && mprotect(mapping, guard_bytes, PROT_NONE) == 0;
  if (is_guarded_) --guards_left;
  stack_bytes_ = mapping_bytes - guard_bytes - colour * 320 % (3 * kib);
  top_ = static_cast<std::byte*>(mapping) + guard_bytes + stack_bytes_;
}

Fiber::~Fiber() {
  if (mapping_) munmap(mapping_, mapping_bytes);
  if (is_guarded_) ++guards_left;
}

void Fiber::start(void (*entry)(void*), void* argument) {
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(top_ - 16 * kib, 16 * kib);
#endif
  entry_ = entry;
  argument_ = argument;
  context_ = context::make_fcontext(top_, stack_bytes_, [](context::transfer_t from) {
    arrive(from);
    const Fiber& self = *static_cast<Fiber*>(from.data)->successor_;
    self.entry_(self.argument_);
  });
}

#ifdef __SANITIZE_ADDRESS__
void Fiber::announce_departure(const Fiber& next) {
  __sanitizer_start_switch_fiber(nullptr, next.top_ - next.stack_bytes_, next.stack_bytes_);
}

void Fiber::announce_arrival(Fiber& previous) {
  const void* bottom = nullptr;
  __sanitizer_finish_switch_fiber(nullptr, &bottom, &previous.stack_bytes_);
  previous.top_ = static_cast<std::byte*>(const_cast<void*>(bottom)) + previous.stack_bytes_;
}
#endif

}  // namespace ferry::sim
