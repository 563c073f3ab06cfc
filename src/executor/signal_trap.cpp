#include "executor/signal_trap.hpp"

#include <link.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>

#include "core/arithmetic.hpp"
#include "executor/worker.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace ferry::executor {

/// The code pages of one running launch. Slots are atomic, since a signal handler can take no lock.
struct InterruptibleCode::Slot {
  enum class State { free, filling, running, stopping, stopped };

  bool moves(State from, State to) { return state.compare_exchange_strong(from, to); }
  void protect(int rights) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    mprotect(reinterpret_cast<void*>(pages.start), pages.bytes, rights);
  }
  void stop() {
    if (!moves(State::running, State::stopping)) return;
    protect(PROT_READ);
    state = State::stopped;
  }

  std::atomic<State> state = State::free;
  ferry_sim::Range pages;
};

namespace {

using ferry_sim::Failure;
using CodeState = InterruptibleCode::Slot::State;

constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};

std::array<InterruptibleCode::Slot, 32> code_slots;
std::atomic<bool> is_interrupted = false;

std::mutex trap_mutex;
std::atomic<int> traps = 0;
int traps_that_obey_ctrl_c = 0;
std::array<struct sigaction, NSIG> own_actions;

struct sigaction& own_action(int signal) { return own_actions[static_cast<std::size_t>(signal)]; }

bool is_in_stopped_code(const void* address) {
  return std::ranges::any_of(code_slots, [&](const InterruptibleCode::Slot& slot) {
    return slot.state >= CodeState::stopping &&
           slot.pages.holds(reinterpret_cast<std::uintptr_t>(address));
  });
}

void on_crash(int signal, siginfo_t* info, void*) {
  const bool is_fault = info->si_code > 0;
  if (is_fault && is_in_stopped_code(info->si_addr)) {
    if (in_kernel()) fail_kernel(Failure::time_limit, "it was interrupted");
    // Host code that shares the stopped pages retries until the launch is over.
    sched_yield();
    return;
  }
  if (is_fault && in_kernel()) fail_kernel_by(signal, info->si_addr);
  // On return the fault happens again, under the process's own action.
  sigaction(signal, &own_action(signal), nullptr);
  if (!is_fault) raise(signal);
}

void on_ctrl_c(int signal, siginfo_t* info, void* context) {
  const struct sigaction& own = own_action(signal);
  (own.sa_flags & SA_SIGINFO) != 0 ? own.sa_sigaction(signal, info, context)
                                   : own.sa_handler(signal);
  is_interrupted = true;
  for (InterruptibleCode::Slot& slot : code_slots) slot.stop();
}

void take_over(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  // SA_NODEFER is needed because the handler never returns when it fails a kernel.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(signal, &action, &own_action(signal));
}

bool has_handler(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

/// Returns the pages of the loaded segment that contains the address.
ferry_sim::Range pages_around(std::uintptr_t address) {
  ferry_sim::Range found{address, 0};
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t, void* data) {
        auto& range = *static_cast<ferry_sim::Range*>(data);
        for (const ElfW(Phdr) & header : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
          const ferry_sim::Range segment{file->dlpi_addr + header.p_vaddr, header.p_memsz};
          if (header.p_type != PT_LOAD || !segment.holds(range.start)) continue;
          range = segment;
          return 1;
        }
        return 0;
      },
      &found);
  const auto page = static_cast<std::size_t>(getpagesize());
  return {found.start / page * page, round_up(found.start % page + found.bytes, page)};
}

}  // namespace

void fail_kernel_by(int signal, const void* address) {
  if (signal == SIGILL || signal == SIGTRAP)
    fail_kernel(Failure::trap, "it reached code that should be unreachable");
  if (!address) fail_kernel(Failure::bad_address, "it used a null, wild or misaligned pointer");
  if (Worker::running()->is_on_a_stack(reinterpret_cast<std::uintptr_t>(address) +
                                       ferry_sim::stack_guard_bytes))
    fail_kernel(Failure::bad_address,
                "it overflowed its stack, by recursion or with large local arrays");
  std::array<char, 128> message{};
  std::snprintf(message.data(), message.size(), "it used %p, which is not device memory", address);
  fail_kernel(Failure::bad_address, message.data());
}

SignalStack::SignalStack() {
  const stack_t spare{room_.data(), 0, room_.size()};
  sigaltstack(&spare, &before_);
}

SignalStack::~SignalStack() {
  sigaltstack(&before_, nullptr);
#ifdef __SANITIZE_ADDRESS__
  // A handler that never returned has left its stack frames poisoned for AddressSanitizer.
  __asan_unpoison_memory_region(room_.data(), room_.size());
#endif
}

SignalTrap::SignalTrap(bool obeys_ctrl_c) : obeys_ctrl_c_(obeys_ctrl_c && has_handler(SIGINT)) {
  const std::lock_guard lock(trap_mutex);
  if (traps++ == 0) {
    for (const int signal : crash_signals) take_over(signal, on_crash);
  }
  if (obeys_ctrl_c_ && traps_that_obey_ctrl_c++ == 0) take_over(SIGINT, on_ctrl_c);
}

SignalTrap::~SignalTrap() {
  const std::lock_guard lock(trap_mutex);
  if (obeys_ctrl_c_ && --traps_that_obey_ctrl_c == 0) {
    sigaction(SIGINT, &own_action(SIGINT), nullptr);
    is_interrupted = false;
  }
  if (--traps != 0) return;
  for (const int signal : crash_signals) sigaction(signal, &own_action(signal), nullptr);
}

bool SignalTrap::is_set() { return traps != 0; }

InterruptibleCode::InterruptibleCode(const ferry_sim::Kernel& kernel) {
  if (!SignalTrap::is_set()) return;
  auto* const slot = std::ranges::find_if(
      code_slots, [](Slot& each) { return each.moves(CodeState::free, CodeState::filling); });
  if (slot == code_slots.end()) return;
  slot_ = slot;
  slot_->pages = pages_around(reinterpret_cast<std::uintptr_t>(kernel.run));
  slot_->state = CodeState::running;
  if (is_interrupted) slot_->stop();
}

InterruptibleCode::~InterruptibleCode() {
  if (!slot_ || slot_->moves(CodeState::running, CodeState::free)) return;
  while (slot_->state != CodeState::stopped) sched_yield();
  slot_->protect(PROT_READ | PROT_EXEC);
  slot_->state = CodeState::free;
}

}  // namespace ferry::executor
