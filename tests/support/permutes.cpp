#include "support/permutes.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace test {
namespace {

using Numbers = std::vector<std::size_t>;

Numbers random_extents(Random& random, std::size_t rank, std::size_t elements) {
  std::vector<double> weights(rank);
  for (double& weight : weights) weight = std::pow(random.between(1, 10), 2);
  const bool are_round = random.between(0, 3) == 0;
  Numbers extents;
  auto rest = static_cast<double>(elements);
  for (auto weight = weights.begin(); weight != weights.end(); ++weight) {
    const double share = *weight / std::accumulate(weight, weights.end(), 0.0);
    const auto extent = static_cast<std::size_t>(std::ceil(std::pow(rest, share)));
    extents.push_back(are_round ? std::bit_ceil(extent) : extent);
    rest /= static_cast<double>(extents.back());
  }
  return extents;
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const PermuteCase& problem) {
  return stream << to_string(problem.shape) << " to " << to_string(problem.axes) << ", "
                << problem.element_bytes << " bytes each, from byte " << problem.in_offset
                << " to byte " << problem.out_offset;
}

PermuteCase random_permute(Random& random, std::size_t elements) {
  const std::size_t rank = random.between(2, random.between(0, 4) == 0 ? ferry::max_rank : 5);
  Numbers axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  while (std::ranges::is_sorted(axes)) {
    for (std::size_t i = 1; i < rank; ++i) std::swap(axes[i], axes[random.between(0, i)]);
  }
  constexpr std::array<std::size_t, 12> sizes{1, 1, 1, 2, 2, 3, 4, 4, 6, 8, 16, 20};
  const std::size_t size = sizes[random.between(0, sizes.size() - 1)];
  const auto offset = [&] {
    return std::array<std::size_t, 4>{0, size, size, 1}[random.between(0, 3)] *
           random.between(0, 70);
  };
  return {random_extents(random, rank, elements), axes, size, offset(), offset()};
}

Bytes permute_by_loop(std::span<const std::uint8_t> in, const PermuteCase& problem) {
  const std::size_t rank = problem.shape.size();
  const std::size_t size = problem.element_bytes;
  Bytes out(in.size());
  std::array<std::size_t, ferry::max_rank> at{};  // By the input's axes.
  for (std::size_t to = 0; to < out.size(); to += size) {
    std::size_t from = 0;
    for (std::size_t axis = 0; axis < rank; ++axis) from = from * problem.shape[axis] + at[axis];
    std::copy_n(&in[from * size], size, &out[to]);
    for (std::size_t i = rank; i-- > 0;) {
      const std::size_t axis = ferry::Size(problem.axes[i]);
      if (++at[axis] < problem.shape[axis]) break;
      at[axis] = 0;
    }
  }
  return out;
}

testing::AssertionResult permutes(const ferry::Device& device, Random& random,
                                  const PermuteCase& problem, const Permuter& permute) {
  const Bytes values = random.bytes(problem.in_offset + problem.bytes());
  Guarded guarded(device, random, problem.out_offset, problem.bytes());
  const auto elements = [&](const auto& bytes) {
    return ferry::detail::reinterpret(ferry::detail::region(bytes), {.size = problem.element_bytes},
                                      1);
  };
  const auto in = elements(device.upload(values).view(problem.in_offset, problem.bytes()));
  const auto out = elements(guarded.as<std::uint8_t>());
  permute ? permute(out, in)
          : ferry::detail::permute(nullptr, out, in, problem.shape, problem.axes);
  return guarded.holds(permute_by_loop(std::span(values).subspan(problem.in_offset), problem))
         << "\n"
         << problem;
}

}  // namespace test
