#include "sdk/cuda/runtime/faults.hpp"

#include <sys/auxv.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <span>

#include "check/disarm.hpp"
#include "check/symbols/debug_info.hpp"
#include "core/host.hpp"
#include "executor/executor.hpp"
#include "executor/signal_trap.hpp"
#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/embedded.hpp"
#include "sdk/journal/journal.hpp"

namespace ferry::cudart {
namespace {

using ferry_sim::Failure;

std::array<struct sigaction, NSIG> earlier_actions;
std::uintptr_t program_bias = 0;

void fail_if_hosts_pointer(const void* address) {
  if (!address || !is_mapped(check::disarmed(address), 1) || is_mapped(address, 1)) return;
  std::array<char, 128> message{};
  std::snprintf(message.data(), message.size(),
                "it was given a pointer to host memory, and used %p", check::disarmed(address));
  executor::fail_kernel(Failure::bad_address, message.data());
}

/// Records the call stack in the journal. The heap may be corrupt, so this allocates nothing, and
/// the `ferry` command looks up the line later.
void note_crash(int signal, sdk::Journal::Crash& crash) {
  crash = {signal, {}};
  std::span<std::uint64_t> room = crash.stack;
  const auto note_frame = [](_Unwind_Context* frame, void* data) {
    auto& rest = *static_cast<decltype(room)*>(data);
    int is_exact = 0;
    const std::uintptr_t address = _Unwind_GetIPInfo(frame, &is_exact);
    rest.front() = address - (is_exact ? 0 : 1) - program_bias;
    rest = rest.subspan(1);
    return rest.empty() ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(note_frame, &room);
}

void on_signal(int signal, siginfo_t* info, void*) {
  const bool is_fault = info->si_code > 0;
  if (is_fault && executor::in_kernel()) {
    fail_if_hosts_pointer(info->si_addr);
    executor::fail_kernel_by(signal, info->si_addr);
  }
  if (is_fault && signal == SIGSEGV &&
      (info->si_code == SEGV_PKUERR || allocations().device_heap().holds(info->si_addr))) {
    dprintf(STDERR_FILENO,
            "ferry: the host used %p, which is device memory: copy it with cudaMemcpy\n",
            info->si_addr);
  }
  report_before_crash();
  // On return the fault happens again, under the earlier action.
  sigaction(signal, &earlier_actions[static_cast<std::size_t>(signal)], nullptr);
  if (sdk::journal()) note_crash(signal, sdk::journal()->crash);
  if (!is_fault) raise(signal);
}

}  // namespace

void catch_faults() {
  if (embedded()) return;
  program_bias = check::segment_at(getauxval(AT_ENTRY)).value_or(check::Segment{}).bias;
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  // SA_NODEFER is needed since, in a kernel, the handler never returns.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) {
    sigaction(signal, &action, &earlier_actions[static_cast<std::size_t>(signal)]);
  }
}

const void* disarm_host_pointer(const void* pointer) {
  const bool is_hosts = pointer && !allocations().is_reachable(pointer) && is_mapped(pointer, 1);
  return is_hosts ? check::disarmed(pointer) : pointer;
}

}  // namespace ferry::cudart
