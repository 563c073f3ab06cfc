#pragma once

#include <ferry/detail/marks.hpp>
#include <ferry/detail/wrappers.hpp>
#include <ferry/pointers.hpp>
#include <span>
#include <type_traits>
#include <utility>

// Finds members that hold pointers, as far as C++20 can: by trying to initialise each member of an
// aggregate from something that converts only to such types. Unlike a structured binding, this is
// never a hard error.
namespace ferry::detail {

template <class T>
concept IsDescribed = !std::is_same_v<decltype(pointers<T>), const Undescribed>;

template <class T>
struct HoldsPointer;

struct AnyHolder {
  template <class T>
    requires(HoldsPointer<T>::value && !Optional<T>)  // An optional converts by itself.
  operator T() const {
    __builtin_unreachable();
  }
};

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_TRY_1(...) + int{requires { T{__VA_ARGS__ Probe()}; }}
#define FERRY_TRY_4(...) FERRY_TRY_1(__VA_ARGS__) FERRY_TRY_1(__VA_ARGS__ {},) \
  FERRY_TRY_1(__VA_ARGS__ {}, {},) FERRY_TRY_1(__VA_ARGS__ {}, {}, {},)
#define FERRY_TRY_8(...) FERRY_TRY_4(__VA_ARGS__) FERRY_TRY_4(__VA_ARGS__ {}, {}, {}, {},)
#define FERRY_SKIP_8 {}, {}, {}, {}, {}, {}, {}, {},
#define FERRY_TRY_32(...) FERRY_TRY_8(__VA_ARGS__) FERRY_TRY_8(__VA_ARGS__ FERRY_SKIP_8) \
  FERRY_TRY_8(__VA_ARGS__ FERRY_SKIP_8 FERRY_SKIP_8)                                     \
  FERRY_TRY_8(__VA_ARGS__ FERRY_SKIP_8 FERRY_SKIP_8 FERRY_SKIP_8)
// NOLINTEND(bugprone-macro-parentheses)

/// How many of the first 64 members can be initialised from a Probe.
template <class T, class Probe>
constexpr int members_that_take =
    FERRY_TRY_32() FERRY_TRY_32(FERRY_SKIP_8 FERRY_SKIP_8 FERRY_SKIP_8 FERRY_SKIP_8);
// clang-format on

#undef FERRY_TRY_1
#undef FERRY_TRY_4
#undef FERRY_TRY_8
#undef FERRY_SKIP_8
#undef FERRY_TRY_32

template <class T>
consteval int count_holders() {
  if constexpr (std::is_aggregate_v<T>) {
    return members_that_take<T, AnyHolder> - members_that_take<T, Unconvertible>;
  } else {
    return 0;
  }
}

template <class T>
constexpr bool is_pair = false;
template <class First, class Second>
inline constexpr bool is_pair<std::pair<First, Second>> = true;

template <class T>
consteval bool holds_pointer() {
  if constexpr (std::is_array_v<T>) {
    return holds_pointer<std::remove_cv_t<std::remove_all_extents_t<T>>>();
  } else if constexpr (IsDescribed<T>) {
    return std::tuple_size_v<decltype(pointers<T>)> > 0;
  } else if constexpr (Optional<T>) {
    return holds_pointer<std::remove_cv_t<typename T::value_type>>();
  } else if constexpr (is_pair<T>) {
    // A pair is safe to copy as bytes: only its operator= keeps it from being trivially copyable.
    return holds_pointer<std::remove_cv_t<typename T::first_type>>() ||
           holds_pointer<std::remove_cv_t<typename T::second_type>>();
  } else if constexpr (std::is_aggregate_v<T>) {
    return !(std::is_trivially_copyable_v<T> || std::is_trivially_copy_constructible_v<T>) ||
           count_holders<T>() > 0;
  } else {
    return std::is_pointer_v<T> || !std::is_trivially_copyable_v<T> ||
           std::ranges::enable_borrowed_range<T>;
  }
}

template <class T>
struct HoldsPointer : std::bool_constant<holds_pointer<T>()> {};

}  // namespace ferry::detail
