#pragma once

#include <concepts>
#include <cstddef>
#include <ferry/element.hpp>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>

namespace ferry {

/// Two finite floats match when |got - want| <= absolute + relative * |want|.
struct Tolerance {
  double relative = 0;
  double absolute = 0;

  static constexpr Tolerance exact() { return {}; }

  /// What compare() allows unless told otherwise.
  template <Number T>
  static constexpr Tolerance of() {
    if constexpr (std::integral<T>) return exact();
    return {.relative = sizeof(T) == sizeof(float) ? 1e-5 : 1e-12};
  }
};

/// One element that differs. A long double holds any 64-bit integer exactly.
struct Mismatch {
  std::size_t index = 0;
  long double got = 0;
  long double want = 0;
};

/// True when the arrays match. Printing it says how they do not.
struct Report {
  ElementType type;
  std::size_t got_size = 0;
  std::size_t want_size = 0;
  std::size_t mismatches = 0;  ///< Among the elements that both arrays have.
  std::optional<Mismatch> first{};
  std::optional<Mismatch> worst{};  ///< By |got - want|, with NaN the worst of all.

  explicit operator bool() const { return mismatches == 0 && got_size == want_size; }
};

FERRY_API std::string to_string(const Report& report);
FERRY_API std::ostream& operator<<(std::ostream& out, const Report& report);

namespace detail {
FERRY_API Report compare(ElementType type, std::span<const std::byte> got,
                         std::span<const std::byte> want, Tolerance tolerance);
}

/// Integers match when equal, whatever the tolerance. NaN matches only NaN, an infinity only
/// itself, and -0 matches +0.
template <HostRange Got, HostRange Want, Number T = HostElement<const Got>>
  requires std::same_as<T, HostElement<const Want>>
Report compare(const Got& got, const Want& want, Tolerance tolerance = Tolerance::of<T>()) {
  return detail::compare(element_type_of<T>(), std::as_bytes(std::span(got)),
                         std::as_bytes(std::span(want)), tolerance);
}

}  // namespace ferry
