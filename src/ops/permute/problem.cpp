#include "ops/permute/problem.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"

namespace ferry::ops {
namespace {

/// Bytes of the input that keep their order in the output.
struct Stretch {
  std::size_t extent;
  std::size_t in_stride;
};

/// In the output's order, innermost first. The first is the widened element, counted in bytes.
std::vector<Stretch> merge_axes(const Shape& shape, const Axes& axes, std::size_t element_bytes) {
  std::vector<Stretch> merged{{element_bytes, 1}};
  for (std::size_t i = axes.size(); i-- > 0;) {
    const std::size_t extent = shape[Size(axes[i])];
    const std::size_t stride =
        std::accumulate(shape.begin() + axes[i] + 1, shape.end(), element_bytes, std::multiplies());
    if (Stretch& last = merged.back(); last.extent * last.in_stride == stride) {
      last.extent *= extent;
    } else if (extent > 1) {
      merged.push_back({extent, stride});
    }
  }
  return merged;
}

}  // namespace

Problem simplify(const Shape& shape, const Axes& axes, std::size_t element_bytes,
                 std::size_t max_word_bytes) {
  std::vector<Stretch> merged = merge_axes(shape, axes, element_bytes);
  const std::size_t word = alignment_of(merged.front().extent | max_word_bytes);
  merged.front() = {merged.front().extent / word, word};
  if (merged.front().extent == 1) merged.erase(merged.begin());

  const std::vector<std::size_t> by_axis(merged.size());
  Problem problem{word, by_axis, {by_axis, by_axis}, {{}, by_axis}};
  std::iota(problem.in.order.begin(), problem.in.order.end(), 0);
  std::size_t out_stride = word;
  for (const Stretch& stretch : merged) {
    const auto axis = static_cast<std::size_t>(std::ranges::count_if(
        merged, [&](const Stretch& other) { return other.in_stride < stretch.in_stride; }));
    problem.extents[axis] = stretch.extent;
    problem.in.strides[axis] = stretch.in_stride;
    problem.out.strides[axis] = out_stride;
    problem.out.order.push_back(axis);
    out_stride *= stretch.extent;
  }
  return problem;
}

}  // namespace ferry::ops
