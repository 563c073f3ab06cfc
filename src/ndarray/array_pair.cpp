#include "ndarray/array_pair.hpp"

#include "compare/compare.hpp"

namespace ferry {

ArrayPair::ArrayPair(const NdArray& result, const NdArray& expected,
                     const std::optional<Tolerance>& asked)
    : got(result), want(expected) {
  using enum NumberType;
  const NumberFormat& of_got = format_of(got.type());
  const NumberFormat& of_want = format_of(want.type());
  const bool is_want_coarser = !of_got.is_integer() && of_want.epsilon > of_got.epsilon;
  tolerance = asked.value_or(Tolerance::of(is_want_coarser ? want.type() : got.type()));
  const bool are_integers = of_got.is_integer() && of_want.is_integer();
  for (const NumberType type : {got.type(), want.type(), int64, float64, complex128}) {
    // The result is never rounded, and an integer is never compared as a coarse float.
    const NumberFormat& format = format_of(type);
    const bool keeps_result = format.is_integer()   ? type == got.type() || are_integers
                              : of_got.is_integer() ? format.part_bytes() == 8
                                                    : format.epsilon <= of_got.epsilon;
    const std::optional<NdArray> other = keeps_result ? expected.converted(type) : std::nullopt;
    if (const std::optional<NdArray> own = other ? result.converted(type) : std::nullopt;
        own && other) {
      got = *own;
      want = *other;
      return;
    }
  }
}

Report ArrayPair::compare(const Bitmap* untouched) const {
  return comparison::compare(got.numbers(), got.shape(), want.numbers(), want.shape(), tolerance,
                             untouched);
}

}  // namespace ferry
