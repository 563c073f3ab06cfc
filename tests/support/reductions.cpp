#include "support/reductions.hpp"

#include <cmath>

#include "support/permutes.hpp"

namespace test {
namespace {

using ferry::Reduction;

Values values_for(Random& random, const ReduceCase& problem) {
  const std::size_t count = element_count(problem.shape);
  if (is_integer(problem.to)) return awkward_values(random, problem.from, count);
  Values values(count);
  for (long double& value : values) {
    value = problem.reduction == Reduction::sum
                ? random.between(1, 3)
                : (random.between(0, 1 << 20) + 0.5L) / (1 << 12) - 100;
    value = nearest(problem.from, value);
  }
  if (!is_integer(problem.from) && random.between(0, 2) == 0)
    values[random.between(0, count - 1)] = random.between(0, 1) == 0 ? NAN : -INFINITY;
  return values;
}

/// An integer's bits, in which sums and products wrap.
std::uint64_t wrapped(long double value) {
  return static_cast<std::uint64_t>(static_cast<__int128_t>(value));
}

long double combine(const ReduceCase& problem, long double total, long double x, long double y) {
  if (problem.reduction != Reduction::sum) {
    if (std::isnan(total) || std::isnan(x)) return NAN;
    return problem.reduction == Reduction::min ? std::min(total, x) : std::max(total, x);
  }
  if (!is_integer(problem.to)) return total + x * y;
  const long double span = std::ldexp(1.L, static_cast<int>(8 * bytes_of(problem.to)));
  const long double sum = std::fmod(wrapped(total) + wrapped(x) * wrapped(y), span);
  return sum == nearest(problem.to, sum) ? sum : sum - span;
}

Values reduce_by_loop(const ReduceCase& problem, const Values& x, const Values& y) {
  const ferry::Shape& shape = problem.shape;
  std::vector<std::size_t> strides(shape.size());
  std::size_t results = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (std::ranges::count(problem.axes, std::int64_t(axis)) == 0)
      strides[axis] = std::exchange(results, results * shape[axis]);
  }
  const long double far = problem.reduction == Reduction::min ? INFINITY : -INFINITY;
  Values totals(results, problem.reduction == Reduction::sum ? 0 : far);
  for (std::size_t i = 0; i < x.size(); ++i) {
    std::size_t result = 0;
    for (std::size_t axis = shape.size(), rest = i; axis-- > 0; rest /= shape[axis])
      result += rest % shape[axis] * strides[axis];
    totals[result] = combine(problem, totals[result], x[i], y.empty() ? 1 : y[i]);
  }
  for (long double& total : totals) total = nearest(problem.to, total);
  return totals;
}

}  // namespace

ReduceCase random_reduction(Random& random, const ferry::DeviceInfo& device, std::size_t elements) {
  const std::vector<NumberType>& types = numeric_types(device);
  const auto any_type = [&] { return types[random.between(0, types.size() - 1)]; };
  const NumberType from = random.between(0, 2) == 0 ? NumberType::float32 : any_type();
  const std::size_t kind = random.between(0, 5);
  ReduceCase problem{kind < 3 ? Reduction(kind) : Reduction::sum,
                     from,
                     from,
                     random_permute(random, elements).shape,
                     {}};
  if (const NumberType to = any_type();
      problem.reduction == Reduction::sum && random.between(0, 1) == 0 &&
      (!is_integer(to) || (is_integer(from) && bytes_of(to) >= bytes_of(from))))
    problem.to = to;
  if (random.between(0, 1) == 0) problem.in_offset = random.between(0, 40);
  if (kind == 5)
    problem.y_offset = random.between(0, 1) == 0 ? problem.in_offset : random.between(0, 40);
  for (std::size_t axis = 0; axis < problem.shape.size(); ++axis) {
    if (problem.y_offset || random.between(0, 1) == 0) problem.axes.push_back(axis);
  }
  return problem;
}

testing::AssertionResult reduces(const ferry::Device& device, Random& random,
                                 const ReduceCase& problem) {
  const Values x = values_for(random, problem);
  const Values y = problem.y_offset ? values_for(random, problem) : Values();
  const Values want = reduce_by_loop(problem, x, y);
  const NumberArray first(device, random, problem.from, x, problem.in_offset);
  const NumberArray out(device, random, problem.to, want.size(), random.between(0, 5));
  if (problem.y_offset) {
    const NumberArray second(device, random, problem.from, y, *problem.y_offset);
    ferry::detail::dot(nullptr, out, first, second.region());
  } else {
    ferry::detail::reduce(nullptr, out, first, problem.shape, problem.axes, problem.reduction);
  }
  return identical(out.download(), want)
         << "\n"
         << (problem.y_offset ? "dot" : "reduction " + std::to_string(int(problem.reduction)))
         << " of " << to_string(problem.from) << " as " << to_string(problem.to) << ", "
         << to_string(problem.shape) << " over " << to_string(problem.axes) << ", from element "
         << problem.in_offset;
}

}  // namespace test
