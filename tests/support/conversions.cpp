#include "support/conversions.hpp"

#include <cmath>

namespace test {
namespace {

bool needs_double(NumberType type) { return bytes_of(type) >= (is_integer(type) ? 4 : 8); }

Values convert_by_loop(const Values& in, const ConvertCase& problem) {
  const std::vector<double>& scales = problem.how.scale.values();
  const std::vector<double>& offsets = problem.how.offset.values();
  const bool is_cast = scales == std::vector{1.0} && offsets == std::vector{0.0};
  std::size_t stride = 1;
  for (std::size_t axis = problem.shape.size() - 1;
       axis > ferry::Size(std::int64_t{problem.how.axis.value_or(0)}); --axis)
    stride *= problem.shape[axis];

  Values out(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) {
    const double scale = scales[i / stride % scales.size()];
    const double offset = offsets[i / stride % offsets.size()];
    const auto scaled = [&]<class Real>(Real) -> long double {
      const auto value = static_cast<Real>(in[i]);
      const auto factor = static_cast<Real>(scale);
      return offset == 0 ? value * factor : std::fma(value, factor, static_cast<Real>(offset));
    };
    const bool is_wide = needs_double(problem.from) || needs_double(problem.to);
    out[i] = nearest(problem.to, is_cast ? in[i] : is_wide ? scaled(0.0) : scaled(0.F));
  }
  return out;
}

}  // namespace

ConvertCase random_conversion(Random& random, const ferry::DeviceInfo& device,
                              std::size_t elements) {
  const std::vector<NumberType>& types = numeric_types(device);
  const PermuteCase order = random_permute(random, elements);
  ConvertCase problem{types[random.between(0, types.size() - 1)],
                      types[random.between(0, types.size() - 1)], order.shape, order.axes};
  if (random.between(0, 1) == 0) problem.in_offset = random.between(0, 40);
  if (random.between(0, 1) == 0) problem.out_offset = random.between(0, 40);
  if (!device.has_double && (needs_double(problem.to) || needs_double(problem.from)))
    return problem;

  const std::size_t axis = random.between(0, order.shape.size() - 1);
  const auto numbers = [&] {
    return random.numbers<double>(random.between(0, 1) == 0 ? 1 : order.shape[axis]);
  };
  if (random.between(0, 3) != 0) problem.how = {numbers(), numbers(), axis};
  if (random.between(0, 3) == 0) problem.how.offset = 0;
  return problem;
}

testing::AssertionResult converts(const ferry::Device& device, Random& random,
                                  const ConvertCase& problem, const Permuter& permute) {
  const Values values = awkward_values(random, problem.from, element_count(problem.shape));
  const NumberArray in(device, random, problem.from, values, problem.in_offset);
  const NumberArray out(device, random, problem.to, values.size(), problem.out_offset);
  permute ? permute(out.region(), in.region())
          : ferry::detail::permute(nullptr, out, in, problem.shape, problem.axes, problem.how);

  const Values converted = convert_by_loop(values, problem);
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(converted.data()),
                        converted.size() * sizeof(long double));
  Values want(values.size());
  std::ranges::copy(permute_by_loop(bytes, {problem.shape, problem.axes, sizeof(long double)}),
                    reinterpret_cast<std::uint8_t*>(want.data()));
  return identical(out.download(), want)
         << "\n"
         << to_string(problem.from) << " as " << to_string(problem.to) << ", "
         << to_string(problem.shape) << " to " << to_string(problem.axes) << ", from element "
         << problem.in_offset << " to " << problem.out_offset << ", "
         << problem.how.scale.values().size() << " scales and "
         << problem.how.offset.values().size() << " offsets along axis "
         << problem.how.axis.value_or(0);
}

}  // namespace test
