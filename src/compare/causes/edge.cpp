#include <algorithm>

#include "compare/causes/causes.hpp"

namespace ferry::comparison {
namespace {

constexpr std::size_t largest_tile = 1024;

/// The deepest band that a halo or a wrong bound explains. A short axis holds channels, and
/// has no edges.
std::size_t halo_of(std::size_t extent) {
  if (extent <= 4) return 0;
  return std::max({std::size_t{1}, std::min<std::size_t>(extent / 4, 4), extent / 8});
}

std::size_t deepest_partial_tile(std::size_t extent) {
  return extent < 8 ? 0 : extent % std::min(largest_tile, std::bit_floor(extent - 1));
}

/// Returns the tile size that leaves exactly the last `depth` indices over, or 0 if there is none.
std::size_t tile_leaving(std::size_t extent, std::size_t depth) {
  std::size_t tile = std::max<std::size_t>(std::bit_ceil(depth + 1), 4);
  return tile <= largest_tile && extent % tile == depth ? tile : 0;
}

class Frame {
 public:
  Frame(const Evidence& evidence, const Shape& shape, bool with_tiles)
      : evidence_(evidence), wrong_(evidence.diff.wrong), shape_(shape) {
    for (const std::size_t extent : shape) {
      const std::size_t halo = halo_of(extent);
      const std::size_t end = std::max(halo, with_tiles ? deepest_partial_tile(extent) : 0);
      inside_.push_back({halo, extent - 1 - end});
    }
  }

  Answer test() {
    const auto is_inside = [&](std::size_t sample) {
      return holds(inside_, coordinates_of(sample, shape_));
    };
    if (std::ranges::any_of(evidence_.samples, is_inside) || bounds_within(wrong_, shape_, inside_))
      return {};
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) thin(axis);
    if (!is_convincing()) return {};

    const Box region = bounds(wrong_, shape_);
    std::vector<std::string> bands;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      const std::size_t extent = shape_[axis];
      const std::size_t start = inside_[axis].first;
      const std::size_t end = extent - 1 - inside_[axis].last;
      const std::size_t tile = tile_leaving(extent, end);
      // A band that stops short of the edge is only a patch that lies near it.
      if (start != 0 && region[axis].first > start / 4) return {};
      if (end != 0 && extent - 1 - region[axis].last > end / 4) return {};
      if (end > halo_of(extent) && tile == 0) return {};
      if (start != 0) bands.push_back(describe_band("first", start, axis));
      if (end == 0) continue;
      bands.push_back(describe_band("last", end, axis));
      if (end > 1 && tile != 0) bands.back() += fmt::format(", which tiles of {} leave over", tile);
    }
    return Diagnosis{
        fmt::format("{} only in {}",
                    evidence_.diff.mismatches() == 1 ? "the mismatch is" : "the mismatches are",
                    join(bands, ", and ")),
        "A bound is off by one, a halo is not loaded, or a partial tile uses values from beyond "
        "the array."};
  }

 private:
  /// Grows the inside along `axis`, up to the first mismatch either way.
  void thin(std::size_t axis) {
    Interval& side = inside_[axis];
    Box band = inside_;
    if (side.first > 0) {
      band[axis] = {0, side.first - 1};
      const std::optional<Box> found = bounds_within(wrong_, shape_, band);
      side.first = found ? (*found)[axis].last + 1 : 0;
    }
    if (side.last + 1 < shape_[axis]) {
      band[axis] = {side.last + 1, shape_[axis] - 1};
      const std::optional<Box> found = bounds_within(wrong_, shape_, band);
      side.last = (found ? (*found)[axis].first : shape_[axis]) - 1;
    }
  }

  /// A few stray elements may lie in a wide frame by chance.
  bool is_convincing() const {
    const auto count = static_cast<double>(evidence_.diff.mismatches());
    const auto area = static_cast<double>(wrong_.size() - volume(inside_));
    const double share = area / static_cast<double>(wrong_.size());
    bool is_thin = true;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis)
      is_thin &= inside_[axis].first <= 1 && inside_[axis].last + 2 >= shape_[axis];
    if (count >= 0.75 * area) return share <= 0.5 || volume(inside_) >= 3;
    return share <= 0.5 && count * -std::log2(share) >= (is_thin ? 5 : convincing + 4);
  }

  std::string describe_band(std::string_view which, std::size_t depth, std::size_t axis) const {
    const std::string step = step_name(axis, shape_);
    return fmt::format("the {} {}{}", which, depth == 1 ? step : counted(depth, step),
                       of_axis(axis, shape_));
  }

  const Evidence& evidence_;
  const Bitmap& wrong_;
  Shape shape_;
  Box inside_;
};

}  // namespace

Answer test_edge(const Evidence& evidence) {
  const Shape& shape = evidence.diff.shape;
  for (const Shape& seen_as : {shape, Shape{evidence.diff.size()}}) {
    for (const bool with_tiles : {false, true}) {
      if (Answer answer = Frame(evidence, seen_as, with_tiles).test()) return answer;
    }
  }
  return {};
}

}  // namespace ferry::comparison
