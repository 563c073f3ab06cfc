#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <ferry/size.hpp>
#include <initializer_list>
#include <string>

namespace ferry {

constexpr std::size_t max_rank = 12;

/// The number of an axis, from any integer. A negative one counts from the last, as in NumPy.
class Axis {
 public:
  template <std::integral Integer>
    requires(sizeof(Integer) <= sizeof(std::int64_t))
  constexpr Axis(Integer number) : number_(static_cast<std::int64_t>(number)) {
    if (std::unsigned_integral<Integer> && number_ < 0) number_ = INT64_MAX;
  }

  constexpr operator std::int64_t() const { return number_; }

 private:
  std::int64_t number_;
};

namespace detail {
[[noreturn]] FERRY_API void refuse_rank();

/// A range of values that convert to `Checked`. Strings are excluded, because "1,0" would be read
/// as three character codes.
template <class Range, class Checked>
concept RangeOf = requires(const Range& range) {
  { *std::begin(range) } -> std::convertible_to<Checked>;
  requires !std::same_as<std::remove_cvref_t<decltype(*std::begin(range))>, char>;
};

/// Holds a number for each axis, given in braces or as a range. Each number is validated by
/// converting it to `Checked`.
template <class Checked, class Stored>
class PerAxis {
 public:
  constexpr PerAxis() = default;
  constexpr PerAxis(std::initializer_list<Checked> values) {
    for (const Checked value : values) push_back(value);
  }
  template <RangeOf<Checked> Range>
  constexpr PerAxis(const Range& values) {
    for (const auto& value : values) push_back(value);
  }

  constexpr void push_back(Checked value) {
    if (size_ == max_rank) refuse_rank();
    values_[size_++] = value;
  }

  constexpr std::size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const Stored* data() const { return values_.data(); }
  constexpr Stored operator[](std::size_t index) const { return values_[index]; }
  constexpr const Stored* begin() const { return values_.data(); }
  constexpr const Stored* end() const { return values_.data() + size_; }

  bool operator==(const PerAxis&) const = default;

 private:
  std::array<Stored, max_rank> values_{};
  std::size_t size_ = 0;
};
}  // namespace detail

/// The extents of a row-major array, outermost first. A scalar has none.
class Shape : public detail::PerAxis<Size, std::size_t> {
 public:
  using PerAxis::PerAxis;
};

/// A list of axes. In a permutation, entry i names the input's axis that becomes the result's axis
/// i.
class Axes : public detail::PerAxis<Axis, std::int64_t> {
 public:
  using PerAxis::PerAxis;
};

/// The product of the extents. It is an Error if that overflows.
FERRY_API std::size_t element_count(const Shape& shape);
/// The shape of a permutation's result. It is an Error unless `axes` names each axis once.
FERRY_API Shape permuted(const Shape& shape, const Axes& axes);

/// Returns text such as "64 x 1080 x 1920", or "a scalar".
FERRY_API std::string to_string(const Shape& shape);
/// Returns text such as "0,3,1,2".
FERRY_API std::string to_string(const Axes& axes);

}  // namespace ferry
