#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ferry/numbers.hpp>
#include <ferry/shape.hpp>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ferry {

/// Two finite floats match when they are at most `ulps` steps apart, or when
///
///     |got - want| <= absolute + relative * |want|
///
/// A sum whose terms cancel can fail that test even though it was computed correctly, so `nearby`
/// excuses such an element on two conditions. Its error must resemble the errors of the elements
/// that match to within `nearby`, measured at the scale of its own row and column. And excused
/// elements must be no more common than chance would make them.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
  std::uint64_t ulps = 0;
  double nearby = relative;  ///< Zero judges each element by itself alone.

  static constexpr Tolerance exact() { return {}; }
  /// Returns the tolerance that compare() uses for `type` by default.
  FERRY_API static Tolerance of(NumberType type);
};

/// Why two arrays differ: the first of these that fits all of the data.
enum class Cause {
  none,         ///< The arrays match.
  overflow,     ///< A narrow type has overflowed, or a sum that then served as a divisor.
  clamped,      ///< The result is the expected data, cut off at a bound.
  unwritten,    ///< The wrong elements all hold one fill value, such as zero.
  constant,     ///< The wrong elements all hold one value that is not a fill value.
  transposed,   ///< The result is the expected data with its axes in another order.
  shifted,      ///< The result is the expected data at a constant offset.
  scaled,       ///< The result is the expected data times, or plus, a constant.
  byte_order,   ///< The wrong elements are right once their bytes are swapped.
  not_finite,   ///< The wrong elements are NaN or infinite, or should have been.
  axis_scaled,  ///< Each row, column or channel has a factor or an offset of its own.
  wrong_term,   ///< The errors are those of one term of a matrix product.
  rounding,     ///< Another order of operations or a narrower type explains the errors.
  reordered,    ///< The result holds the expected values in some other order.
  edge,         ///< The wrong elements lie in the first or last rows, columns or partial tile.
  biased,       ///< The wrong elements are all too large, or all too small.
  unknown,
  shape,  ///< The arrays' shapes differ, and not by a transposition.
};

/// Returns the name of a cause, such as "byte-order".
FERRY_API std::string to_string(Cause cause);

/// One element that differs. A long double holds any 64-bit integer exactly.
struct Mismatch {
  std::size_t index = 0;
  std::vector<std::size_t> coordinates{};
  long double got = 0;
  long double want = 0;
  long double got_imaginary = 0;
  long double want_imaginary = 0;
};

/// Indices along one axis, both ends included.
struct Interval {
  std::size_t first = 0;
  std::size_t last = 0;

  bool operator==(const Interval&) const = default;
};

/// The result of compare(). It converts to true when the arrays match. Printing it says how they
/// differ, and why.
struct Report {
  NumberType type = NumberType::uint8;
  Shape got_shape{};
  Shape want_shape{};
  std::size_t mismatches = 0;  ///< Counted among the elements that both arrays have.
  std::optional<Mismatch> first{};
  std::optional<Mismatch> worst{};  ///< Has the largest |got - want|. NaN counts as largest.
  std::vector<Interval> region{};   ///< The bounding box of the mismatches, axis by axis.
  std::vector<std::string> map{};   ///< Lines of text that show where the mismatches are.
  Cause cause = Cause::none;
  std::string particulars{};  ///< "rows 992 to 999 were never written: they hold zero"
  std::string advice{};       ///< The mistake that usually produces this cause.
  std::size_t excused = 0;    ///< The elements that match only through Tolerance::nearby.

  explicit operator bool() const { return cause == Cause::none; }
};

FERRY_API std::string to_string(const Report& report);
FERRY_API std::ostream& operator<<(std::ostream& out, const Report& report);
FERRY_API std::ostream& operator<<(std::ostream& out, Cause cause);

namespace detail {

FERRY_API Report compare(NumberType type, std::span<const std::byte> got,
                         std::span<const std::byte> want, const std::optional<Shape>& shape,
                         const std::optional<Tolerance>& tolerance);

template <class Got, class Want>
concept Alike = HostRange<const Got> && HostRange<const Want> &&
                number_type_of<HostElement<const Got>> == number_type_of<HostElement<const Want>>;

template <class Got, class Want>
Report compare(const Got& got, const Want& want, const std::optional<Shape>& shape,
               const std::optional<Tolerance>& tolerance) {
  return compare(number_type_of<HostElement<const Got>>, std::as_bytes(std::span(got)),
                 std::as_bytes(std::span(want)), shape, tolerance);
}

}  // namespace detail

/// Compares two host ranges of one Comparable type. Integers match when equal, whatever the
/// tolerance. NaN matches only NaN, an infinity only itself, and -0 matches +0.
template <class Got, class Want>
  requires detail::Alike<Got, Want>
Report compare(const Got& got, const Want& want) {
  return detail::compare(got, want, {}, {});
}

template <class Got, class Want>
  requires detail::Alike<Got, Want>
Report compare(const Got& got, const Want& want, const Tolerance& tolerance) {
  return detail::compare(got, want, {}, tolerance);
}

/// `shape` is the shape of `want`. It lets the report speak of rows and columns.
template <class Got, class Want>
  requires detail::Alike<Got, Want>
Report compare(const Got& got, const Want& want, const Shape& shape,
               const std::optional<Tolerance>& tolerance = {}) {
  return detail::compare(got, want, shape, tolerance);
}

/// This overload makes {rows, columns} mean a shape, and not a Tolerance's first two members.
template <class Got, class Want>
  requires detail::Alike<Got, Want>
Report compare(const Got& got, const Want& want, std::initializer_list<Size> shape,
               const std::optional<Tolerance>& tolerance = {}) {
  return detail::compare(got, want, Shape(shape), tolerance);
}

}  // namespace ferry
