#include "tools/array_pair.hpp"

#include "verify/compare.hpp"

namespace ferry::tools {

ArrayPair::ArrayPair(const Array& result, const Array& expected,
                     const std::optional<Tolerance>& asked)
    : got(result), want(expected) {
  using enum NumberType;
  const verify::Format& of_got = verify::format_of(got.type());
  const verify::Format& of_want = verify::format_of(want.type());
  const bool is_want_coarser = !of_got.is_integer() && of_want.epsilon > of_got.epsilon;
  tolerance = asked.value_or(Tolerance::of(is_want_coarser ? want.type() : got.type()));
  const bool are_integers = of_got.is_integer() && of_want.is_integer();
  for (const NumberType type : {got.type(), want.type(), int64, float64, complex128}) {
    // The result is never rounded, and an integer is never compared as a coarse float.
    const verify::Format& format = verify::format_of(type);
    const bool keeps_result = format.is_integer()   ? type == got.type() || are_integers
                              : of_got.is_integer() ? format.part_bytes() == 8
                                                    : format.epsilon <= of_got.epsilon;
    const std::optional<Array> other = keeps_result ? expected.converted(type) : std::nullopt;
    if (const std::optional<Array> own = other ? result.converted(type) : std::nullopt;
        own && other) {
      got = *own;
      want = *other;
      return;
    }
  }
}

Report ArrayPair::compare(const Bitmap* untouched) const {
  return verify::compare(got.numbers(), got.shape(), want.numbers(), want.shape(), tolerance,
                         untouched);
}

}  // namespace ferry::tools
