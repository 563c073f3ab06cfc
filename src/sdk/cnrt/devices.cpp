#include "sdk/cnrt/devices.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <deque>

#include "core/arithmetic.hpp"
#include "sdk/cnrt/status.hpp"
#include "sdk/journal/journal.hpp"

namespace ferry::cnrt {
namespace {

thread_local int chosen = 0;
struct sigaction earlier_action;

void on_fault(int signal, siginfo_t* info, void*) {
  if (info->si_code > 0 && is_device_memory(info->si_addr)) {
    dprintf(STDERR_FILENO,
            "ferry: the host used %p, which is device memory: copy it with cnrtMemcpy\n",
            info->si_addr);
  }
  sigaction(signal, &earlier_action, nullptr);  // On return the fault happens again.
  if (info->si_code <= 0) raise(signal);
}

/// Never destroyed: a program may free memory at exit.
std::deque<sdk::Heap>& heaps() {
  static auto* const all = [] {
    auto* const made = new std::deque<sdk::Heap>;
    while (std::ssize(*made) < device_count())
      made->emplace_back(sdk::Heap::Seal::key, memory_bytes());
    // A strict library is loaded by libferry, which installs no handler.
    struct sigaction action {};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO;
    if (!is_strict()) sigaction(SIGSEGV, &action, &earlier_action);
    return made;
  }();
  return *all;
}

}  // namespace

int device_count() {
  static const char* const asked = std::getenv("FERRY_SIMULATED_MLUS");
  static const int count =
      asked ? static_cast<int>(std::clamp(std::strtol(asked, nullptr, 10), 1L, 8L)) : 1;
  return count;
}

void require_ordinal(int ordinal) {
  require(ordinal >= 0 && ordinal < device_count(), "there is no such device",
          Failure::bad_ordinal);
}

bool is_mlu220() {
  static const char* const asked = std::getenv("FERRY_SIMULATE");
  static const bool is_asked_for = asked && std::string_view(asked) == "mlu220";
  return is_asked_for && speaks_as_4();
}

int current_device() { return chosen; }

void choose_device(int ordinal) {
  require_ordinal(ordinal);
  chosen = ordinal;
}

void require_current(int ordinal) {
  require(ordinal == chosen || !is_strict(), "the handle is not of this thread's device",
          Failure::wrong_device);
}

std::size_t memory_bytes() {
  const sdk::Journal* const journal = sdk::journal();
  const std::size_t limit = journal ? journal->device_memory_limit : 0;
  return limit == 0 ? 4 * gib : std::min(limit, 4 * gib);
}

sdk::Heap& heap_of(int ordinal) { return heaps()[static_cast<std::size_t>(ordinal)]; }

bool is_device_memory(const void* address) {
  return std::ranges::any_of(heaps(), [&](const sdk::Heap& heap) { return heap.holds(address); });
}

}  // namespace ferry::cnrt

unsigned ferry_simulated_mlus() { return static_cast<unsigned>(ferry::cnrt::device_count()); }
