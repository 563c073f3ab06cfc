// What the C library's functions mean in a kernel. The linker's --wrap sends a program's calls
// here.
#include <ferry_sim/current.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <ctime>

using ferry_sim::current;
using ferry_sim::monitor;

// Linked in a checked build.
extern "C" [[gnu::weak]] void ferry_note_printed(const char* format, std::va_list arguments,
                                                 const ferry_sim::Call* call);

namespace {

/// A kernel's arguments are read once beforehand, so that a bad one cannot fault with stdout
/// locked.
int print(const char* format, std::va_list arguments, const ferry_sim::Call* call) {
  std::va_list trial;
  if (ferry_note_printed) {
    va_copy(trial, arguments);
    ferry_note_printed(format, trial, call);
    va_end(trial);
  }
  if (current) {
    va_copy(trial, arguments);
    std::vsnprintf(nullptr, 0, format, trial);
    va_end(trial);
  }
  return std::vfprintf(stdout, format, arguments);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the linker chooses these names.
extern "C" {
// Not hidden: the linker also wraps a shared library's unversioned references, and would refuse.
#pragma GCC visibility push(default)

#define FERRY_WRAP_ALLOCATION(name)                     \
  void* __real_##name(std::size_t bytes);               \
  void* __wrap_##name(std::size_t bytes) {              \
    if (current) return current->allocate(bytes);       \
    void* const block = __real_##name(bytes);           \
    if (monitor) monitor->host_allocated(block, bytes); \
    return block;                                       \
  }
FERRY_WRAP_ALLOCATION(malloc)
FERRY_WRAP_ALLOCATION(_Znwm)
FERRY_WRAP_ALLOCATION(_Znam)

#define FERRY_WRAP_RELEASE(name, parameters, ...)                                \
  void __real_##name parameters;                                                 \
  void __wrap_##name parameters {                                                \
    if (current) return current->release(pointer);                               \
    if (!monitor || monitor->host_may_free(pointer)) __real_##name(__VA_ARGS__); \
  }
FERRY_WRAP_RELEASE(free, (void* pointer), pointer)
FERRY_WRAP_RELEASE(_ZdlPv, (void* pointer), pointer)
FERRY_WRAP_RELEASE(_ZdaPv, (void* pointer), pointer)
FERRY_WRAP_RELEASE(_ZdlPvm, (void* pointer, std::size_t bytes), pointer, bytes)
FERRY_WRAP_RELEASE(_ZdaPvm, (void* pointer, std::size_t bytes), pointer, bytes)

#define FERRY_WRAP_PRINTF(name, ...)                                 \
  int __wrap_##name(__VA_ARGS__, ...) {                              \
    std::va_list arguments;                                          \
    va_start(arguments, format);                                     \
    const int count = print(format, arguments, FERRY_SIM_THIS_CALL); \
    va_end(arguments);                                               \
    return count;                                                    \
  }
FERRY_WRAP_PRINTF(printf, const char* format)
FERRY_WRAP_PRINTF(__printf_chk, int, const char* format)

void __real___assert_fail(const char* condition, const char* file, unsigned line,
                          const char* function);
void __wrap___assert_fail(const char* condition, const char* file, unsigned line,
                          const char* function) {
  if (!current) __real___assert_fail(condition, file, line, function);
  std::array<char, 1024> message{};
  std::snprintf(message.data(), message.size(), "%s:%u: Assertion `%s` failed.", file, line,
                condition);
  current->fail(ferry_sim::Failure::assertion, message.data());
}

std::clock_t __real_clock();
std::clock_t __wrap_clock() {
  if (!current) return __real_clock();
  std::timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

#pragma GCC visibility pop

/// Comes after the program's own thread-local variables, so that a small overrun of a __shared__
/// array, which a GPU forgives, does not land in the thread's control block.
thread_local std::array<char, 16384> ferry_shared_margin;
}
// NOLINTEND(readability-identifier-naming)
