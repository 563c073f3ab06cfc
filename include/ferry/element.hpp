#pragma once

#include <cstddef>
#include <ferry/detail/access.hpp>
#include <span>
#include <type_traits>
#include <utility>

namespace ferry {

/// Every allocation is aligned to this, which is what OpenCL promises.
constexpr std::size_t max_element_alignment = 128;

/// What a buffer can hold: anything that survives a copy of its bytes.
template <class T>
concept Element = std::is_trivially_copyable_v<T> && !std::is_volatile_v<T> &&
                  alignof(T) <= max_element_alignment;

/// Contiguous host memory: a vector, an array, a span, a Pinned.
template <class Range>
concept HostRange = requires(Range& range) { std::span(range); };

template <HostRange Range>
using HostElement = typename decltype(std::span(std::declval<Range&>()))::value_type;

namespace detail {

/// A type as a device sees it.
struct ElementType {
  enum class Kind { structure, boolean, signed_integer, unsigned_integer, floating };

  Kind kind = Kind::structure;
  std::size_t size = 0;

  bool operator==(const ElementType&) const = default;
};

template <class T>
consteval ElementType element_type_of() {
  using enum ElementType::Kind;
  using Plain = std::remove_cv_t<T>;
  constexpr std::size_t size =
      sizeof(T);  // NOLINT(bugprone-sizeof-expression): it may be a pointer.
  if constexpr (std::is_enum_v<Plain>) {
    return element_type_of<std::underlying_type_t<Plain>>();
  } else if constexpr (std::is_same_v<Plain, bool>) {
    return {boolean, size};
  } else if constexpr (std::is_same_v<Plain, char>) {
    return {signed_integer, 1};  // char is signed in OpenCL C, whatever it is on the host.
  } else if constexpr (std::is_integral_v<Plain> && size <= 8) {
    return {std::is_signed_v<Plain> ? signed_integer : unsigned_integer, size};
  } else if constexpr (std::is_same_v<Plain, float> || std::is_same_v<Plain, double>) {
    return {floating, size};
  } else {
    return {structure, size};
  }
}

}  // namespace detail

/// An integer of 1 to 8 bytes, float or double.
template <class T>
concept Number = std::is_arithmetic_v<T> && !std::is_same_v<std::remove_cv_t<T>, bool> &&
                 detail::element_type_of<T>().kind != detail::ElementType::Kind::structure;

}  // namespace ferry
