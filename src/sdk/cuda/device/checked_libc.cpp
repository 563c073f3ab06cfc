// The C library has no hooks, so in a checked build the linker's --wrap sends here the calls that
// use the caller's memory.
#include <printf.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "note.hpp"

using ferry_sim::monitor;
using enum ferry_sim::Access::Kind;

extern "C" std::size_t __real_strlen(const char* text);  // NOLINT(readability-identifier-naming)

namespace {

[[gnu::always_inline]] inline void note_range(const void* start, std::size_t bytes,
                                              ferry_sim::Access::Kind kind) {
  if (bytes != 0) note(start, bytes, kind, ferry_sim::Form::aggregate);
}

[[gnu::always_inline]] inline void note_text(const char* text) {
  if (text) note_range(text, __real_strlen(text) + 1, read);
}

void* allocated(void* block, std::size_t bytes) {
  if (monitor && !ferry_sim::current) monitor->host_allocated(block, bytes);
  return block;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses): the linker's names.
extern "C" {
#pragma GCC visibility push(default)

#define FERRY_WRAP(Result, name, parameters, arguments, notes) \
  Result __real_##name parameters;                             \
  Result __wrap_##name parameters {                            \
    notes;                                                     \
    return __real_##name arguments;                            \
  }

// Clang 16 calls these in place of the plain ones.
#define FERRY_WRAP_INTRINSIC(name, parameters, arguments, notes) \
  FERRY_WRAP(void*, name, parameters, arguments, notes)          \
  [[gnu::alias("__wrap_" #name), gnu::visibility("hidden")]] void* __tsan_##name parameters;
#define FERRY_WRAP_COPY(name)                                                                    \
  FERRY_WRAP_INTRINSIC(name, (void* to, const void* from, std::size_t bytes), (to, from, bytes), \
                       (note_range(from, bytes, read), note_range(to, bytes, write)))
FERRY_WRAP_COPY(memcpy)
FERRY_WRAP_COPY(memmove)
FERRY_WRAP_INTRINSIC(memset, (void* to, int byte, std::size_t bytes), (to, byte, bytes),
                     note_range(to, bytes, write))
FERRY_WRAP(int, memcmp, (const void* a, const void* b, std::size_t bytes), (a, b, bytes),
           (note_range(a, bytes, read), note_range(b, bytes, read)))
FERRY_WRAP(std::size_t, fread, (void* to, std::size_t size, std::size_t count, std::FILE* file),
           (to, size, count, file), note_range(to, (size * count), write))
FERRY_WRAP(std::size_t, fwrite,
           (const void* from, std::size_t size, std::size_t count, std::FILE* file),
           (from, size, count, file), note_range(from, (size * count), read))

FERRY_WRAP(long, write, (int file, const void* from, std::size_t bytes), (file, from, bytes),
           note_range(from, bytes, read))
FERRY_WRAP(int, puts, (const char* text), (text), note_text(text))
FERRY_WRAP(int, fputs, (const char* text, std::FILE* file), (text, file), note_text(text))
// An ostream's write(), and its << for a C string.
FERRY_WRAP(void*, _ZNSo5writeEPKcl, (void* stream, const char* from, std::size_t bytes),
           (stream, from, bytes), note_range(from, bytes, read))
FERRY_WRAP(void*, _ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc,
           (void* stream, const char* text), (stream, text), note_text(text))

std::size_t __wrap_strlen(const char* text) {
  note_text(text);
  return __real_strlen(text);
}

/// The strings that printf is about to read. With a precision, one need not have an end.
void ferry_note_printed(const char* format, std::va_list arguments, const ferry_sim::Call* call) {
  std::array<int, 32> types{};
  if (!std::strchr(format, 's') || std::strchr(format, '$')) return;
  const std::size_t count = parse_printf_format(format, types.size(), types.data());
  for (std::size_t i = 0; i < count && i < types.size(); ++i) {
    if (types[i] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE)) return;
    if (types[i] == PA_DOUBLE) {
      va_arg(arguments, double);
      continue;
    }
    const char* const text = va_arg(arguments, const char*);  // Any integer takes as much room.
    if (types[i] != PA_STRING || !text) continue;
    const std::size_t bytes = std::strchr(format, '.') ? 1 : __real_strlen(text) + 1;
    note(text, bytes, read, ferry_sim::Form::aggregate, call);
  }
}

void* __real_calloc(std::size_t count, std::size_t size);
void* __wrap_calloc(std::size_t count, std::size_t size) {
  return allocated(__real_calloc(count, size), count * size);
}

void* __real_realloc(void* block, std::size_t bytes);
void* __wrap_realloc(void* block, std::size_t bytes) {
  if (monitor && !ferry_sim::current && !monitor->host_may_free(block)) return nullptr;
  return allocated(__real_realloc(block, bytes), bytes);
}

#define FERRY_NOTE_RESULT(pointer) note(pointer, sizeof *pointer, write)
#define FERRY_WRAP_MATH(T, f)                                                      \
  FERRY_WRAP(void, sincos##f, (T x, T * sine, T * cosine), (x, sine, cosine),      \
             (FERRY_NOTE_RESULT(sine), FERRY_NOTE_RESULT(cosine)))                 \
  FERRY_WRAP(T, frexp##f, (T x, int* power), (x, power), FERRY_NOTE_RESULT(power)) \
  FERRY_WRAP(T, modf##f, (T x, T * whole), (x, whole), FERRY_NOTE_RESULT(whole))   \
  FERRY_WRAP(T, remquo##f, (T x, T y, int* quotient), (x, y, quotient), FERRY_NOTE_RESULT(quotient))
FERRY_WRAP_MATH(float, f)
FERRY_WRAP_MATH(double, )

#pragma GCC visibility pop
}
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)
