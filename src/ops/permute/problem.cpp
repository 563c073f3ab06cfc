#include "ops/permute/problem.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/shape.hpp"

namespace ferry::ops {
namespace {

/// Words of the input that keep their order in the output.
struct Stretch {
  std::size_t extent;
  std::size_t in_stride;
  bool stands_alone = false;
};

/// Returns the stretches in the output's order, innermost first. The first is the part that stays
/// innermost, which may be a single word.
std::vector<Stretch> merge_axes(const Shape& shape, const Axes& axes, std::size_t element_words,
                                std::optional<std::size_t> lone_axis = {}) {
  std::vector<Stretch> merged{{element_words, 1}};
  for (std::size_t i = axes.size(); i-- > 0;) {
    const std::size_t axis = Size(axes[i]);
    const Stretch next{shape[axis], stride_of(shape, axis) * element_words, axis == lone_axis};
    Stretch& last = merged.back();
    if (last.extent * last.in_stride == next.in_stride && !last.stands_alone &&
        !next.stands_alone) {
      last.extent *= next.extent;
    } else if (next.extent > 1) {
      merged.push_back(next);
    }
  }
  return merged;
}

Problem lay_out(std::vector<Stretch> merged, std::size_t in_word, std::size_t out_word,
                const Conversion& conversion = {}) {
  if (merged.front().extent == 1) merged.erase(merged.begin());
  const std::vector<std::size_t> by_axis(merged.size());
  Problem problem{by_axis, {by_axis, by_axis}, {{}, by_axis}, conversion};
  std::iota(problem.in.order.begin(), problem.in.order.end(), 0);
  std::size_t out_stride = out_word;
  for (const Stretch& stretch : merged) {
    const auto axis = static_cast<std::uint32_t>(std::ranges::count_if(
        merged, [&](const Stretch& other) { return other.in_stride < stretch.in_stride; }));
    if (stretch.stands_alone) problem.conversion.axis = axis;
    problem.extents[axis] = stretch.extent;
    problem.in.strides[axis] = stretch.in_stride * in_word;
    problem.out.strides[axis] = out_stride;
    problem.out.order.push_back(axis);
    out_stride *= stretch.extent;
  }
  return problem;
}

}  // namespace

Problem simplify(const Shape& shape, const Axes& axes, std::size_t element_bytes,
                 std::size_t max_word_bytes) {
  std::vector<Stretch> merged = merge_axes(shape, axes, element_bytes);
  const std::size_t word = alignment_of(merged.front().extent | max_word_bytes);
  merged.front().extent /= word;
  for (Stretch& stretch : std::span(merged).subspan(1)) stretch.in_stride /= word;
  return lay_out(std::move(merged), word, word);
}

Problem simplify(const Shape& shape, const Axes& axes, const Conversion& conversion) {
  std::optional<std::size_t> lone_axis;
  if (conversion.is_by_index()) lone_axis = conversion.axis;
  return lay_out(merge_axes(shape, axes, 1, lone_axis), format_of(conversion.from).bytes,
                 format_of(conversion.to).bytes, conversion);
}

}  // namespace ferry::ops
