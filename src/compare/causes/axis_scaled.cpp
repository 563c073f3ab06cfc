// Fits got = factor * want + offset to each row, column or channel by itself.
#include <algorithm>
#include <set>

#include "compare/causes/causes.hpp"
#include "core/arithmetic.hpp"
#include "core/thread_pool.hpp"

namespace ferry::comparison {
namespace {

/// Splits an array, seen as outer x extent x stride, into groups of elements.
struct Grouping {
  enum class Kind {
    slices,  ///< One for each index of the middle axis, such as a channel.
    lines,   ///< Each runs along the middle axis, such as a row.
  };

  std::size_t outer() const { return divide_up(size, extent * stride); }
  std::size_t groups() const { return kind == Kind::slices ? extent : outer() * stride; }
  std::size_t members() const { return kind == Kind::slices ? outer() * stride : extent; }

  std::size_t group_of(std::size_t index) const {
    return kind == Kind::slices ? index / stride % extent
                                : index / (extent * stride) * stride + index % stride;
  }

  /// Returns the index of a group's member. If the last group is short, it may lie past the array.
  std::size_t member(std::size_t group, std::size_t rank) const {
    if (kind == Kind::slices) std::swap(group, rank);
    return (group / stride * extent + rank) * stride + group % stride;
  }

  Kind kind;
  std::size_t size;
  std::size_t extent;
  std::size_t stride;
  std::string name;
};

enum class Model { factor, offset, both };

struct Point {
  double want;
  double got;
};

/// A straight line through one group's points.
struct Regression {
  Regression() = default;

  Regression(const std::vector<Point>& points, Model model) {
    std::vector<double> sizes;
    Point mean{0, 0};
    for (const Point& point : points) {
      sizes.push_back(std::abs(point.want));
      if (model == Model::factor) continue;
      mean.want += point.want / static_cast<double>(points.size());
      mean.got += point.got / static_cast<double>(points.size());
    }
    typical_size = median_of(std::move(sizes));
    double covariance = 0;
    double variance = 0;
    for (const Point& point : points) {
      covariance += (point.want - mean.want) * (point.got - mean.got);
      variance += (point.want - mean.want) * (point.want - mean.want);
    }
    if (model != Model::offset && variance != 0) factor = covariance / variance;
    offset = mean.got - factor * mean.want;
  }

  double residual(const Point& point) const {
    return std::abs(point.got - factor * point.want - offset);
  }

  /// A factor of zero does not count as a fit, since it only says that the group holds one value.
  bool fits(const Point& point, double slack) const {
    const double size = std::abs(factor) * (std::abs(point.want) + typical_size) + std::abs(offset);
    return factor != 0 && residual(point) <= slack * size;
  }

  double factor = 1;
  double offset = 0;
  double typical_size = 0;
};

class GroupFit {
 public:
  GroupFit(const Evidence& evidence, const Grouping& grouping, Model model)
      : evidence_(evidence),
        diff_(evidence.diff),
        grouping_(grouping),
        model_(model),
        slack_(std::max(evidence.slack, 1e-12)) {}

  /// The line of each group, if they explain every mismatch.
  std::optional<std::vector<Regression>> run() const {
    if (grouping_.groups() > most_groups || !is_promising()) return {};
    std::vector<Regression> lines(grouping_.groups());
    parallel_pieces(lines.size(), 16, [&](std::size_t first, std::size_t last) {
      for (; first < last; ++first) lines[first] = Regression(points_of(first), model_);
    });
    const auto fits = [&](std::size_t index) {
      return lines[grouping_.group_of(index)].fits(point_at(index), slack_);
    };
    if (diff_.count_failing(fits, 0) != 0) return {};
    return lines;
  }

 private:
  static constexpr std::size_t most_groups = 1 << 22;
  static constexpr std::size_t most_points = 256;

  Point point_at(std::size_t index) const {
    return {diff_.want.real(index), diff_.got.real(index)};
  }

  /// Elements that are exactly right, such as masks, take no part.
  std::vector<Point> points_of(std::size_t group) const {
    const std::size_t members = grouping_.members();
    std::vector<Point> points;
    for (const std::size_t step : {members / most_points | 1, std::size_t{1}}) {
      points.clear();
      for (std::size_t rank = 0; rank < members && points.size() < 2 * most_points; rank += step) {
        const std::size_t index = grouping_.member(group, rank);
        if (index >= diff_.size()) break;
        const Point point = point_at(index);
        if (point.got != point.want && std::isfinite(point.got - point.want))
          points.push_back(point);
      }
      if (step == 1 || points.size() >= 16) break;
    }
    return points;
  }

  /// Whether the line of a run of elements fails just outside it. Any short run of smooth errors
  /// has a line that nearly fits.
  bool ends_abruptly(std::size_t group, const Regression& line, double residual) const {
    if (grouping_.kind != Grouping::Kind::lines || grouping_.stride != 1) return true;
    const auto breaks = [&](std::size_t index) {
      return index < diff_.size() && line.residual(point_at(index)) > 8 * residual;
    };
    return breaks(grouping_.member(group, 0) - 1) ||
           breaks(grouping_.member(group, grouping_.members()));
  }

  /// Whether lines fit the groups of a few samples, and leave errors far below those that they
  /// explain. Any two points lie on a line, so only the distinct points beyond those count.
  bool is_promising() const {
    std::set<std::size_t> seen;
    double bits = 0;
    double spare_points = 0;
    for (const std::size_t pick : spread(evidence_.samples.size(), 16)) {
      const std::size_t sample = evidence_.samples[pick];
      const std::vector<Point> points = points_of(grouping_.group_of(sample));
      const Regression line(points, model_);
      if (!line.fits(point_at(sample), slack_)) return false;
      if (!seen.insert(grouping_.group_of(sample)).second) continue;
      std::set<double> distinct;
      std::vector<double> errors;
      std::vector<double> residuals;
      for (const Point& point : points) {
        distinct.insert(point.want);
        errors.push_back(std::abs(point.got - point.want));
        residuals.push_back(line.residual(point));
      }
      const double spare = static_cast<double>(distinct.size()) - (model_ == Model::both ? 2 : 1);
      if (spare <= 0) continue;
      spare_points += spare;
      const double residual = median_of(residuals);
      const double gain = std::clamp(std::log2(median_of(errors) / residual / 6), -4.0, 4.0);
      bits += spare * (ends_abruptly(grouping_.group_of(sample), line, residual) ? gain : -4);
    }
    return bits >= 2 * convincing && spare_points >= 2 * static_cast<double>(seen.size());
  }

  const Evidence& evidence_;
  const Diff& diff_;
  const Grouping& grouping_;
  Model model_;
  double slack_;
};

/// Lists the groupings that the shape suggests, those with the fewest groups first.
std::vector<Grouping> groupings_of(const Shape& shape) {
  using enum Grouping::Kind;
  const std::size_t size = element_count(shape);
  const Indices strides = strides_of(shape);
  std::vector<Grouping> groupings;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1 || shape[axis] == size) continue;
    groupings.push_back(
        {slices, size, shape[axis], strides[axis], step_name(axis, shape) + of_axis(axis, shape)});
    if (shape.size() == 2) continue;
    groupings.push_back(
        {lines, size, shape[axis], strides[axis], fmt::format("line along axis {}", axis)});
    if (axis > 0 && axis + 2 < shape.size())
      groupings.push_back(
          {lines, size, strides[axis], 1, fmt::format("block of the axes after {}", axis)});
  }
  std::ranges::stable_sort(groupings, {}, &Grouping::groups);
  return groupings;
}

/// The rows and columns that a flat array may have, and the tiles that any array may be made in.
std::vector<Grouping> guessed_groupings(const Shape& shape) {
  using enum Grouping::Kind;
  const std::size_t size = element_count(shape);
  const bool is_flat = row_length(shape) == size;
  Indices lengths = is_flat ? divisors(size) : Indices();
  std::vector<Grouping> groupings;
  for (const std::size_t length : lengths)
    groupings.push_back({slices, size, length, 1, fmt::format("column, in rows of {},", length)});
  for (std::size_t tile = 16; tile <= 4096 && tile < size; tile *= 2) lengths.push_back(tile);
  for (const std::size_t length : lengths)
    groupings.push_back({lines, size, length, 1, fmt::format("run of {} elements", length)});
  std::erase_if(groupings, [](const Grouping& grouping) { return grouping.members() < 16; });
  std::ranges::stable_sort(groupings, {}, &Grouping::groups);
  return groupings;
}

Diagnosis describe_lines(const Evidence& evidence, const Grouping& grouping, Model model,
                         const std::vector<Regression>& lines) {
  const auto range = [&](double Regression::*part) {
    std::set<double> values;
    for (const std::size_t sample : evidence.samples)
      values.insert(lines[grouping.group_of(sample)].*part);
    return fmt::format("such as {:.6g} and {:.6g}", *values.begin(), *values.rbegin());
  };
  const std::string each = fmt::format("each wrong {} is the expected one", grouping.name);
  if (model == Model::factor) {
    return {fmt::format("{} times a factor of its own, {}", each, range(&Regression::factor)),
            "What they share is wrong: a sum, a norm or a weight. See whether its reduction covers "
            "every element, and whether it is read at the right index."};
  }
  if (model == Model::offset) {
    return {fmt::format("{} plus an offset of its own, {}", each, range(&Regression::offset)),
            "What they share is wrong, missing or added twice: a bias, a mean, a maximum, or the "
            "carry of a scan."};
  }
  return {fmt::format("{} times a factor of its own, {}, plus an offset", each,
                      range(&Regression::factor)),
          "A normalisation has the wrong mean and variance, or the wrong weight and bias."};
}

bool can_fit_lines(const Evidence& evidence) {
  // A line would fit errors in the last bit or two only by chance.
  return evidence.format.parts == 1 && evidence.diff.mismatches() >= 8 &&
         (evidence.format.is_integer() || evidence.typical_share() > 2 * evidence.format.epsilon);
}

}  // namespace

Answer test_affine(const Evidence& evidence) {
  if (!can_fit_lines(evidence)) return {};
  const Grouping all{Grouping::Kind::slices, evidence.diff.size(), 1, 1, ""};
  const auto lines = GroupFit(evidence, all, Model::both).run();
  if (!lines) return {};
  const Regression& line = lines->front();
  return Diagnosis{
      fmt::format("{} the expected times {:.6g}, {} {:.6g}", evidence.subject("is", "are"),
                  line.factor, line.offset < 0 ? "minus" : "plus", std::abs(line.offset)),
      "A normalisation or a change of range is missing, or has the wrong constants."};
}

Answer test_axis_scaled(const Evidence& evidence) {
  if (!can_fit_lines(evidence)) return {};
  const Shape& shape = evidence.diff.shape;
  const auto test = [&](const std::vector<Grouping>& groupings,
                        std::initializer_list<Model> models) -> Answer {
    for (const Grouping& grouping : groupings) {
      for (const Model model : models) {
        if (const auto lines = GroupFit(evidence, grouping, model).run())
          return describe_lines(evidence, grouping, model, *lines);
      }
    }
    return {};
  };
  if (Answer answer = test(groupings_of(shape), {Model::factor, Model::offset, Model::both}))
    return answer;
  if (evidence.may_be_drift()) return {};
  // A guess is more likely to fit by chance, so it gets one parameter only.
  return test(guessed_groupings(shape), {Model::factor, Model::offset});
}

}  // namespace ferry::comparison
