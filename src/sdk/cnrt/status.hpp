#pragma once

#include <cnrt.h>

#include <functional>
#include <string>

namespace ferry::cnrt {

/// Which library this is. A strict one has the functions of one generation, and forgives nothing
/// that the vendor's header does not promise. Programs link the one that has both.
enum class Edition { strict_4, strict_6, both };
extern const Edition edition;

inline bool is_strict() { return edition != Edition::both; }

/// Each has a number in each generation.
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

/// Checks the pointer first, so that nothing is made and lost.
template <class T>
void make_at(T* pointer, auto make) {
  T& result = result_at(pointer);
  result = make();
}

/// Runs the body of a function of the runtime, and turns a Refusal into a number.
cnrtRet_t answer(const std::function<void()>& body, const char* function = __builtin_FUNCTION());
/// The same, for a function that only CNRT 4 has. From then on, the numbers are that generation's.
cnrtRet_t answer_as_4(const std::function<void()>& body,
                      const char* function = __builtin_FUNCTION());

/// The function that this thread is answering.
const char* present_function();

/// cnrtInit counts up, and cnrtDestroy down.
void count_init(int change);
bool speaks_as_4();
/// The thread's last failure, which this forgets.
cnrtRet_t take_last_error();

}  // namespace ferry::cnrt
