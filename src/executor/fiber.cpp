#include "executor/fiber.hpp"

#include <sys/mman.h>

#include <atomic>
#include <boost/context/detail/fcontext.hpp>
#include <new>

#include "core/arithmetic.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace ferry::executor {
namespace {

namespace context = boost::context::detail;

// A widened kernel may read a little past a local array. The extra page also makes a mapping's page
// count odd, which spreads the stacks over the TLB.
constexpr std::size_t slack_bytes = 4 * kib;
constexpr std::size_t guard_bytes = ferry_sim::stack_guard_bytes;

// A guard costs two of the 65,530 mappings that Linux allows a process by default.
std::atomic<int> guards_left = 16384;

}  // namespace

Fiber::Fiber(std::size_t stack_bytes, std::size_t colour)
    : mapping_bytes_(guard_bytes + stack_bytes + slack_bytes) {
  void* const mapping = mmap(nullptr, mapping_bytes_, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  mapping_ = mapping;
  madvise(mapping, mapping_bytes_, MADV_NOHUGEPAGE);
  is_guarded_ = guards_left > 0 && mprotect(mapping, guard_bytes, PROT_NONE) == 0;
  if (is_guarded_) --guards_left;
  stack_bytes_ = stack_bytes - colour * 320 % (3 * kib);
  top_ = static_cast<std::byte*>(mapping) + guard_bytes + stack_bytes_;
}

Fiber::~Fiber() {
#ifdef __SANITIZE_ADDRESS__
  if (mapping_) __asan_unpoison_memory_region(mapping_, mapping_bytes_);
#endif
  if (mapping_) munmap(mapping_, mapping_bytes_);
  if (is_guarded_) ++guards_left;
}

void Fiber::start(void (*entry)(void*), void* argument) {
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(top_ - 16 * kib, 16 * kib);
#endif
  entry_ = entry;
  argument_ = argument;
  context_ = context::make_fcontext(top_, stack_bytes_, [](context::transfer_t from) {
    Fiber& previous = owner_of(from.data);
    previous.context_ = from.fctx;
    announce_arrival(previous);
    previous.successor_->entry_(previous.successor_->argument_);
  });
}

// AddressSanitizer has to be told of each change of stack.
#ifdef __SANITIZE_ADDRESS__
ferry_sim::FiberSwitch Fiber::jump_and_announce(void* context, void** slot) {
  const Fiber& next = *owner_of(slot).successor_;
  __sanitizer_start_switch_fiber(nullptr, next.top_ - next.stack_bytes_, next.stack_bytes_);
  const context::transfer_t back = context::jump_fcontext(context, slot);
  announce_arrival(owner_of(back.data));
  return {back.fctx, static_cast<void**>(back.data)};
}

void Fiber::announce_arrival(Fiber& previous) {
  const void* bottom = nullptr;
  __sanitizer_finish_switch_fiber(nullptr, &bottom, &previous.stack_bytes_);
  previous.top_ = static_cast<std::byte*>(const_cast<void*>(bottom)) + previous.stack_bytes_;
}

decltype(Fiber::jump) Fiber::jump = jump_and_announce;
#else
void Fiber::announce_arrival(Fiber&) {}

// Boost's transfer_t is two pointers, as a FiberSwitch is.
extern "C" ferry_sim::FiberSwitch boost_jump(void* context, void** slot) __asm__("jump_fcontext");
decltype(Fiber::jump) Fiber::jump = boost_jump;
#endif

}  // namespace ferry::executor
