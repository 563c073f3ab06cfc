#include "compare/diff/local_scale.hpp"

#include <array>
#include <cfloat>

namespace ferry::comparison {
namespace {

constexpr std::size_t most_neighbours = 32;
/// A line with fewer neighbours than this may hold only small ones by chance.
constexpr std::size_t enough_neighbours = 8;

/// How many powers of two an expected value lies above those beside it.
double contrast_at(const Deviations& deviations, std::size_t index) {
  const auto level = [&](std::size_t at) {
    const double size = deviations[at % deviations.size()].want;
    return std::isnormal(size) ? std::log2(size) : NAN;
  };
  const double contrast =
      level(index) - (level(index + 1) + level(index + deviations.size() - 1)) / 2;
  return std::isnan(contrast) ? 0 : std::clamp(contrast, -16.0, 16.0);
}

/// A flat array may be a matrix whose columns differ in scale. Then the elements that stand out
/// from those beside them recur a row later. Returns that period, or else the array's length.
std::size_t guess_columns(const Deviations& deviations) {
  constexpr std::size_t most_probes = 64;
  const std::size_t size = deviations.size();
  std::vector<std::pair<double, std::size_t>> probes;
  for (const std::size_t index : spread(size, 4096))
    probes.emplace_back(contrast_at(deviations, index), index);
  std::ranges::sort(probes, std::greater(),
                    [](const auto& probe) { return std::abs(probe.first); });
  probes.resize(std::min(probes.size(), most_probes));

  Indices periods = divisors(size);
  std::ranges::sort(periods);
  std::size_t columns = size;
  double best = 0.2;  // Chance alone scores less than this.
  for (const std::size_t period : periods) {
    if (period * 4 > size) break;
    double recurring = 0;
    double all = DBL_MIN;
    for (const auto& [contrast, index] : probes) {
      recurring += contrast * contrast_at(deviations, index + period);
      all += contrast * contrast;
    }
    // Each multiple of the period fits about as well as the period itself.
    if (recurring / all <= best * 1.25) continue;
    best = recurring / all;
    columns = period;
  }
  return columns;
}

}  // namespace

struct LocalScale::Neighbours {
  double share_reaching(double size) const {
    const auto reaches = [=](double each) { return each >= size; };
    return static_cast<double>(std::ranges::count_if(std::span(sizes).first(count), reaches)) /
           static_cast<double>(count);
  }
  bool mostly_reach(double size) const { return share_reaching(size) >= 0.5; }

  std::array<std::size_t, most_neighbours> indices;
  std::array<double, most_neighbours> sizes;
  std::size_t count = 0;
};

LocalScale::LocalScale(const Deviations& deviations, const Shape& shape, double share,
                       const Indices& survey)
    : deviations_(deviations),
      share_(share),
      sentinels_(deviations, survey),
      columns_(row_length(shape) < deviations.size() ? row_length(shape)
                                                     : guess_columns(deviations)) {
  std::vector<double> sizes;
  for (const std::size_t index : survey) {
    if (const double size = size_at(index); size != 0) sizes.push_back(size);
  }
  median_ = median_of(std::move(sizes));
}

double LocalScale::size_at(std::size_t index) const {
  const Deviation deviation = deviations_[index];
  const bool matches = std::isfinite(deviation.want) && deviation.error <= share_ * deviation.want;
  return matches && !is_mask(index, deviation) ? deviation.want : 0;
}

bool LocalScale::is_mask(std::size_t index, const Deviation& deviation) const {
  if (deviation.want < Sentinels::least) return false;
  // A mask that is too rare for the survey to show is still exact, and comes in runs.
  const auto repeats_at = [&](std::size_t at) {
    return at < deviations_.size() && deviations_[at].want == deviation.want;
  };
  return sentinels_.includes(deviation.want) ||
         (deviation.error == 0 && (repeats_at(index - 1) || repeats_at(index + 1)));
}

bool LocalScale::is_at_least(std::size_t index, double size) const {
  const Line all{index, deviations_.size(), 1};
  if (columns_ == all.length) return line_agrees(index, all, size);
  const Line row{index % columns_, columns_, 1};
  const Line column{index / columns_, all.length / columns_, columns_};

  // Nearly always, the closest few are unanimous.
  constexpr std::size_t few = 4;
  const Neighbours beside = nearest(index, row, Side::both, few);
  const Neighbours above = nearest(index, column, Side::both, few);
  if (support(index, beside, above, size, few) == 1) return true;
  if (beside.count == few && above.count == few &&
      support(index, beside, above, size / 64, few) == 0)
    return false;

  const Neighbours in_row = nearest(index, row, Side::both, most_neighbours);
  const Neighbours in_column = nearest(index, column, Side::both, most_neighbours);
  const bool is_row_short = in_row.count < enough_neighbours;
  const bool is_column_short = in_column.count < enough_neighbours;
  const double ayes = support(index, in_row, in_column, size, 1);
  if (ayes >= 0.5) return true;
  if (!is_row_short && !is_column_short) {
    const double least = std::min(in_row.share_reaching(size), in_column.share_reaching(size));
    // The corners can all be missing, as they are across the diagonal of a triangular matrix. And
    // after a leaky ReLU, about half of all elements are far smaller than the sums behind them.
    return least >= 0.5 || least + ayes >= 0.375;
  }
  if (is_row_short && is_too_small(index, row, in_column, size)) return false;
  if (is_column_short && is_too_small(index, column, in_row, size)) return false;
  return line_agrees(index, !is_row_short ? row : !is_column_short ? column : all, size);
}

LocalScale::Neighbours LocalScale::nearest(std::size_t index, const Line& line, Side side,
                                           std::size_t most) const {
  Neighbours found;  // NOLINT(*-member-init): clearing it would take longer than filling it.
  const auto take = [&](std::size_t at) {
    const double size = found.count < most ? size_at(at) : 0;
    if (size == 0) return;
    found.indices[found.count] = at;
    found.sizes[found.count++] = size;
  };
  // The steps grow, so that a long stretch of masks or mismatches is soon crossed.
  for (std::size_t away = 1; away < line.length && found.count < most; away += 1 + away / 12) {
    if (side != Side::after && away <= line.position) take(index - away * line.stride);
    if (side != Side::before && line.position + away < line.length)
      take(index + away * line.stride);
  }
  return found;
}

/// The scale may change in the middle of a line, as from row to row of a flat array. So it is
/// enough that the neighbours on one side agree, unless the element lies amid tiny ones.
bool LocalScale::line_agrees(std::size_t index, const Line& line, double size) const {
  constexpr std::size_t quorum = 4;
  const auto is_tiny = [&](Side side) {
    const Neighbours two = nearest(index, line, side, 2);
    return two.count == 2 && std::max(two.sizes[0], two.sizes[1]) < size / 16;
  };
  if (is_tiny(Side::before) && is_tiny(Side::after)) return false;
  for (const Side side : {Side::before, Side::after}) {
    const Neighbours neighbours = nearest(index, line, side, 10);
    if (neighbours.count >= quorum && neighbours.mostly_reach(size)) return true;
  }
  // Among masks, the search may have met hardly anything.
  const Neighbours neighbours = nearest(index, line, Side::both, most_neighbours);
  return neighbours.count >= quorum ? neighbours.mostly_reach(size) : median_ >= size;
}

/// Whether the rest of a line with few matches is well below `size`, and further below the lines
/// beside it than chance would put it once in 100,000 times. Its mismatches count too, since it may
/// have only those.
bool LocalScale::is_too_small(std::size_t index, const Line& line, const Neighbours& across,
                              double size) const {
  if (across.count < 3) return false;
  std::vector<Neighbours> members;
  std::size_t missed_zeros = 0;
  for (std::size_t position = 0; position < line.length; position += 1 + line.length / 16) {
    const std::size_t at = index + (position - line.position) * line.stride;
    const Deviation own = deviations_[at];
    missed_zeros += own.want == 0 && own.error != 0;
    if (at != index && std::isnormal(own.want) && !is_mask(at, own))
      members.push_back({{at}, {own.want}, 1});
  }
  // A line that should hold only zeros, as padding does, has no scale at all.
  if (members.empty()) return missed_zeros >= 3;
  const double chance = std::pow(1e-5, 1 / static_cast<double>(members.size()));
  const double usual = median_of({across.sizes.begin(), across.sizes.begin() + across.count});
  const auto is_far_below = [&](const Neighbours& member) {
    return support(index, member, across, std::min(size / 3, usual * chance), 1) < 0.5;
  };
  return std::ranges::all_of(members, is_far_below);
}

double LocalScale::support(std::size_t index, const Neighbours& in_row, const Neighbours& in_column,
                           double size, std::size_t quorum) const {
  if (in_row.count == 0 || in_column.count == 0) return NAN;
  std::size_t votes = 0;
  std::size_t ayes = 0;
  for (std::size_t i = 0; i < std::max(in_row.count, in_column.count); ++i) {
    const std::size_t beside = i % in_row.count;
    const std::size_t above = i % in_column.count;
    const double corner = size_at(in_column.indices[above] + in_row.indices[beside] - index);
    if (corner == 0) continue;
    ++votes;
    ayes += in_row.sizes[beside] / corner * in_column.sizes[above] >= size;
  }
  return votes < quorum ? NAN : static_cast<double>(ayes) / static_cast<double>(votes);
}

}  // namespace ferry::comparison
