#pragma once

#include <cnrt.h>

#include <functional>
#include <string>

namespace ferry::cnrt {

/// The simulator is built as three libraries. A strict one has the functions of one generation of
/// CNRT, and allows only what the vendor's header promises. Users' programs link the lenient one,
/// which has both generations.
enum class Edition { strict_4, strict_6, both };
extern const Edition edition;

inline bool is_strict() { return edition != Edition::both; }

/// The ways in which a call can fail. status.cpp gives each its error code in each generation.
enum class Failure {
  not_ready,
  busy,
  no_init,
  bad_argument,
  bad_ordinal,
  bad_handle,
  bad_direction,
  bad_free,
  bad_host_free,
  not_allocated,
  no_such_device,
  no_attribute,
  wrong_device,
  no_device_memory,
  no_host_memory,
  driver,
};

struct Refusal {
  Failure failure;
  std::string reason{};
};

inline void require(bool condition, const char* reason, Failure failure = Failure::bad_argument) {
  if (!condition) throw Refusal{failure, reason};
}

template <class T>
T& result_at(T* pointer) {
  if (!pointer) throw Refusal{Failure::bad_argument, "the pointer for the result is null"};
  return *pointer;
}

/// Stores what `make` creates at `pointer`. It checks the pointer first, so that nothing leaks.
template <class T>
void make_at(T* pointer, auto make) {
  T& result = result_at(pointer);
  result = make();
}

/// Runs the body of a runtime function, and turns a Refusal into an error code.
cnrtRet_t answer(const std::function<void()>& body, const char* function = __builtin_FUNCTION());
/// Like answer(), for a function that only CNRT 4 has. After any such call, the process gets CNRT
/// 4's error codes.
cnrtRet_t answer_as_4(const std::function<void()>& body,
                      const char* function = __builtin_FUNCTION());

/// Returns the name of the runtime function that this thread is in.
const char* present_function();

/// cnrtInit counts up, and cnrtDestroy down.
void count_init(int change);
bool speaks_as_4();
/// Returns this thread's last error, and clears it.
cnrtRet_t take_last_error();

}  // namespace ferry::cnrt
