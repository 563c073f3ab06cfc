#include "compare/diff/deviations.hpp"

namespace ferry::comparison {
namespace {

double magnitude(double number) { return std::abs(number); }
double magnitude(std::complex<double> number) { return modulus(number); }

template <class T>
Deviation read_deviation(const Numbers& got, const Numbers& want, std::size_t index) {
  const auto widen = [](T number) {
    if constexpr (requires { number.imag(); }) {
      return std::complex<double>(number);
    } else if constexpr (std::is_class_v<T>) {
      return double{static_cast<float>(number)};
    } else {
      return static_cast<double>(number);
    }
  };
  const auto value = widen(got.as<T>(index));
  const auto expected = widen(want.as<T>(index));
  return {magnitude(value), magnitude(expected), magnitude(value - expected)};
}

}  // namespace

Deviations::Deviations(const Numbers& got, const Numbers& want)
    : got_(got),
      want_(want),
      read_(visit_type(got.type, []<class T>(T) { return &read_deviation<T>; })) {}

Sentinels::Sentinels(const Deviations& deviations, const Indices& survey) {
  std::vector<double> large;
  for (const std::size_t index : survey) {
    const double size = deviations[index].want;
    if (size >= least && std::isfinite(size)) large.push_back(size);
  }
  std::ranges::sort(large);
  const std::size_t enough = std::max<std::size_t>(survey.size() / 16, 3);
  for (std::size_t i = 0; i + enough <= large.size(); ++i) {
    const double middle = large[i + enough / 2];
    if (large[i + enough - 1] - large[i] <= large[i] / 100 && !includes(middle))
      sizes_.push_back(middle);
  }
}

double median_of(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace ferry::comparison
