// The ways in which a process ends with no exit handlers run. In a checked build the linker's
// --wrap sends them here, so that the checker can give its verdicts first.
#include <unistd.h>

#include <cstdarg>
#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses): the linker's names.
extern "C" {
#pragma GCC visibility push(default)

// In the CUDA runtime.
int ferry_before_exit(int status);
void ferry_before_exec();

#define FERRY_WRAP_EXIT(name)                  \
  [[noreturn]] void __real_##name(int status); \
  [[noreturn]] void __wrap_##name(int status) { __real_##name(ferry_before_exit(status)); }
FERRY_WRAP_EXIT(_exit)
FERRY_WRAP_EXIT(_Exit)
FERRY_WRAP_EXIT(quick_exit)

#define FERRY_WRAP_EXEC(name, parameters, arguments) \
  int __real_##name parameters;                      \
  int __wrap_##name parameters {                     \
    ferry_before_exec();                             \
    return __real_##name arguments;                  \
  }
using Strings = char* const*;
FERRY_WRAP_EXEC(execv, (const char* path, Strings words), (path, words))
FERRY_WRAP_EXEC(execvp, (const char* name, Strings words), (name, words))
FERRY_WRAP_EXEC(execve, (const char* path, Strings words, Strings variables),
                (path, words, variables))
FERRY_WRAP_EXEC(execvpe, (const char* name, Strings words, Strings variables),
                (name, words, variables))
FERRY_WRAP_EXEC(fexecve, (int file, Strings words, Strings variables), (file, words, variables))

// These take their words as arguments, up to a null, and execle takes the variables after that.
#define FERRY_WRAP_EXEC_OF_LIST(name, call)                                                  \
  int __wrap_##name(const char* path, char* first, ...) {                                    \
    std::va_list rest;                                                                       \
    va_start(rest, first);                                                                   \
    std::size_t count = 1;                                                                   \
    for (const char* word = first; word; word = va_arg(rest, char*)) ++count;                \
    va_end(rest);                                                                            \
    auto* const words = static_cast<char**>(__builtin_alloca(count * sizeof first));         \
    va_start(rest, first);                                                                   \
    for (std::size_t i = 0; i < count; ++i) words[i] = i == 0 ? first : va_arg(rest, char*); \
    const int result = call;                                                                 \
    va_end(rest);                                                                            \
    return result;                                                                           \
  }
FERRY_WRAP_EXEC_OF_LIST(execl, __wrap_execv(path, words))
FERRY_WRAP_EXEC_OF_LIST(execlp, __wrap_execvp(path, words))
FERRY_WRAP_EXEC_OF_LIST(execle, __wrap_execve(path, words, va_arg(rest, Strings)))

#pragma GCC visibility pop
}
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)
