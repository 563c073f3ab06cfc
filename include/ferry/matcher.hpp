#pragma once

#include <ferry/compare.hpp>
#include <memory>
#include <utility>

namespace ferry {
namespace detail {

FERRY_API void describe_match(std::ostream& out, bool is_negated, NumberType type,
                              std::size_t bytes);
FERRY_API void explain_match(std::ostream& out, const Report& report);

/// GoogleTest knows a matcher by these names, so none of its headers is needed.
// NOLINTBEGIN(readability-identifier-naming)
template <class T>
class Matcher {
 public:
  using is_gtest_matcher = void;

  Matcher(std::span<const std::byte> want, const std::optional<Shape>& shape,
          const std::optional<Tolerance>& tolerance)
      : want_(std::make_shared<std::vector<std::byte>>(want.begin(), want.end())),
        shape_(shape),
        tolerance_(tolerance) {}

  template <Alike<std::span<T>> Got>
  bool MatchAndExplain(const Got& got, std::ostream* out) const {
    const Report report =
        compare(number_type_of<T>, std::as_bytes(std::span(got)), *want_, shape_, tolerance_);
    if (out) explain_match(*out, report);
    return static_cast<bool>(report);
  }

  void DescribeTo(std::ostream* out) const {
    describe_match(*out, false, number_type_of<T>, want_->size());
  }
  void DescribeNegationTo(std::ostream* out) const {
    describe_match(*out, true, number_type_of<T>, want_->size());
  }

 private:
  std::shared_ptr<const std::vector<std::byte>> want_;
  std::optional<Shape> shape_;
  std::optional<Tolerance> tolerance_;
};
// NOLINTEND(readability-identifier-naming)

template <class Want>
using MatcherOf = Matcher<HostElement<const Want>>;

}  // namespace detail

/// compare() for GoogleTest: EXPECT_THAT(got, ferry::matches(want)). It keeps a copy of `want`.
template <HostRange Want>
detail::MatcherOf<Want> matches(const Want& want) {
  return {std::as_bytes(std::span(want)), {}, {}};
}

template <HostRange Want>
detail::MatcherOf<Want> matches(const Want& want, const Tolerance& tolerance) {
  return {std::as_bytes(std::span(want)), {}, tolerance};
}

template <HostRange Want>
detail::MatcherOf<Want> matches(const Want& want, const Shape& shape,
                                const std::optional<Tolerance>& tolerance = {}) {
  return {std::as_bytes(std::span(want)), shape, tolerance};
}

template <HostRange Want>
detail::MatcherOf<Want> matches(const Want& want, std::initializer_list<Size> shape,
                                const std::optional<Tolerance>& tolerance = {}) {
  return matches(want, Shape(shape), tolerance);
}

}  // namespace ferry
