#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "compare/causes/causes.hpp"
#include "compare/causes/moves.hpp"

namespace ferry::comparison {
namespace {

constexpr std::size_t most_colours = 4;
constexpr std::size_t most_channels = 64;

/// For each channel of got, the channel of want that it holds, if they are all there.
std::optional<Indices> find_order(const Evidence& evidence, std::size_t channels,
                                  std::size_t stride) {
  if (channels < 2) return {};
  const auto channel_of = [=](std::size_t index) { return index / stride % channels; };
  Indices identity(channels);
  std::iota(identity.begin(), identity.end(), 0);
  Indices order = identity;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    if (std::ranges::count(evidence.samples, channel, channel_of) == 0) continue;
    const auto source = std::ranges::find_if(identity, [&](std::size_t from) {
      return from != channel && evidence.suggests([&](std::size_t index) {
        return channel_of(index) == channel ? std::optional(index + (from - channel) * stride)
                                            : std::nullopt;
      });
    });
    if (source == identity.end()) return {};
    order[channel] = *source;
  }
  if (!std::ranges::is_permutation(order, identity)) return {};

  const Indices extents{evidence.diff.size() / channels / stride, stride};
  const Indices strides{channels * stride, 1};
  const auto holds_source = [&](std::size_t channel) {
    const Move move{extents, {channel * stride, strides}, {order[channel] * stride, strides}};
    return test_move(evidence, move) == Fit::all;
  };
  return std::ranges::all_of(identity, holds_source) ? std::optional(order) : std::nullopt;
}

Answer test_axes(const Evidence& evidence, const Shape& shape, std::size_t fewest,
                 std::size_t most) {
  if (shape.size() < 2 || evidence.weight() < convincing) return {};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] < fewest || shape[axis] > most) continue;
    const std::optional<Indices> order = find_order(evidence, shape[axis], strides_of(shape)[axis]);
    if (!order) continue;
    const bool is_reversed = std::ranges::is_sorted(*order, std::greater());
    return Diagnosis{
        fmt::format(
            "{}the {}s{} are in {}",
            shape == evidence.diff.shape ? "" : "taken as " + to_string(shape) + ", ",
            step_name(axis, shape), of_axis(axis, shape),
            is_reversed ? "reverse order" : fmt::format("the order {}", fmt::join(*order, ", "))),
        "The two sides count along that axis differently, as with BGR for RGB, or an image that is "
        "stored from the bottom up."};
  }
  return {};
}

}  // namespace

Answer test_colour_order(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  if (diff.shape.size() > 1) return test_axes(evidence, diff.shape, 2, most_colours);
  for (std::size_t colours = 3; colours <= most_colours; ++colours) {
    const std::size_t pixels = diff.size() / colours;
    if (pixels * colours != diff.size()) continue;
    if (Answer answer = test_axes(evidence, {pixels, colours}, colours, colours)) return answer;
    // Rotated planes look like a shift of the whole array, which explains them without guessing a
    // shape.
    const auto is_rotated = [&](std::size_t planes) {
      return evidence.suggests(
          [&](std::size_t index) { return (index + planes * pixels) % diff.size(); });
    };
    if (is_rotated(1) || is_rotated(2) || is_rotated(colours - 1)) continue;
    if (Answer answer = test_axes(evidence, {colours, pixels}, colours, colours)) return answer;
  }
  return {};
}

Answer test_channel_order(const Evidence& evidence) {
  return test_axes(evidence, evidence.diff.shape, most_colours + 1, most_channels);
}

}  // namespace ferry::comparison
