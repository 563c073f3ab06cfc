#include "compare/compare.hpp"

#include <algorithm>
#include <array>

#include "compare/causes/causes.hpp"
#include "core/map.hpp"

namespace ferry {
namespace comparison {
namespace {

struct CauseTest {
  Cause cause;
  Answer (*test)(const Evidence&);
};

/// The most specific causes come first.
constexpr auto tests = std::to_array<CauseTest>({
    {Cause::overflow, test_overflow},
    {Cause::clamped, test_clamped},
    {Cause::unwritten, test_unwritten},
    {Cause::constant, test_constant},
    {Cause::transposed, test_transposed},
    {Cause::reordered, test_colour_order},
    {Cause::shifted, test_shifted},
    {Cause::scaled, test_scaled},
    {Cause::byte_order, test_byte_order},
    {Cause::not_finite, test_not_finite},
    {Cause::scaled, test_affine},
    {Cause::axis_scaled, test_axis_scaled},
    {Cause::wrong_term, test_wrong_term},
    {Cause::rounding, test_rounding},
    {Cause::reordered, test_channel_order},
    {Cause::reordered, test_reordered},
    {Cause::edge, test_edge},
    {Cause::biased, test_biased},
});

void conclude(Report& report, Cause cause, Diagnosis diagnosis) {
  report.cause = cause;
  report.particulars = std::move(diagnosis.particulars);
  report.advice = std::move(diagnosis.advice);
}

Diagnosis describe_unknown(const Evidence& evidence) {
  const std::string particulars = "no simple pattern fits all of the mismatches";
  const double share = evidence.typical_share();
  if (evidence.format.is_integer() || share == 0 || share > 0.01) {
    return {particulars,
            "There may be two faults, a race, or a wrong formula. Try inputs whose result can be "
            "read by eye, such as 0, 1, 2..."};
  }
  return {fmt::format("{}, which are typically off by {:.2g} of their size", particulars, share),
          "A missing term, a wrong constant, an approximation or a narrow type can each do that. "
          "Small whole numbers as inputs tell them apart, since their sums are exact."};
}

void diagnose(Report& report, const Evidence& evidence) {
  for (const auto& [cause, test] : tests) {
    if (Answer answer = test(evidence)) return conclude(report, cause, std::move(*answer));
  }
  conclude(report, Cause::unknown, describe_unknown(evidence));
}

Diagnosis describe_shapes(const Report& report) {
  const std::size_t got = element_count(report.got_shape);
  const std::size_t want = element_count(report.want_shape);
  if (got == want) {
    return {report.mismatches == 0
                ? "the same elements are in the same order, under another shape"
                : "the arrays are as large, but their shapes and elements differ",
            "Give both one shape."};
  }
  const bool is_prefix = report.mismatches == 0 && std::min(got, want) != 0;
  return {
      fmt::format("the result has {} too {}{}",
                  counted(std::max(got, want) - std::min(got, want), "element"),
                  got > want ? "many" : "few", is_prefix ? ", and those that both have match" : ""),
      "A size is in bytes for elements or the reverse, or it includes padding."};
}

Mismatch mismatch_at(const Diff& diff, std::size_t index) {
  const Value got = diff.got[index];
  const Value want = diff.want[index];
  return {index,      coordinates_of(index, diff.shape), got.real(), want.real(), got.imag(),
          want.imag()};
}

void locate(Report& report, const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  report.first = mismatch_at(diff, diff.nth_wrong(0));
  report.worst = mismatch_at(diff, diff.worst());
  report.region = evidence.region;
  if (diff.mismatches() < diff.size())
    report.map = draw_map(diff.wrong, columns_to_draw(diff.shape), "wrong");
}

}  // namespace

Report compare(const Numbers& got, const Shape& got_shape, const Numbers& want,
               const Shape& want_shape, const Tolerance& tolerance, const Bitmap* untouched) {
  for (const double bound : {tolerance.relative, tolerance.absolute, tolerance.nearby}) {
    if (!std::isfinite(bound) || bound < 0)
      refuse(fmt::format("a tolerance must be finite and not negative, and one is {}", bound));
  }
  const std::size_t common = std::min(got.count, want.count);
  const bool has_places = got.count == want.count && !want_shape.empty();
  const Diff diff({got.type, {got.data, common * got.element_bytes}},
                  {want.type, {want.data, common * want.element_bytes}},
                  has_places ? want_shape : Shape{common}, tolerance);
  Report report{got.type, got_shape, want_shape, diff.mismatches()};
  report.excused = diff.excused();
  if (got_shape != want_shape) conclude(report, Cause::shape, describe_shapes(report));
  if (report.mismatches == 0) return report;

  const Evidence evidence(diff, untouched);
  locate(report, evidence);
  if (got_shape == want_shape) {
    diagnose(report, evidence);
  } else if (Answer answer = has_places ? test_transposed(evidence) : Answer()) {
    conclude(report, Cause::transposed, std::move(*answer));
  }
  return report;
}

Report report_unwritten(NumberType type, const Shape& shape, const Bitmap& unwritten) {
  Report report{type, shape, shape, unwritten.count()};
  report.region = bounds(unwritten, shape);
  const bool is_all = report.mismatches == unwritten.size();
  if (!is_all) report.map = draw_map(unwritten, columns_to_draw(shape), "unwritten");
  conclude(
      report, Cause::unwritten,
      {is_all ? "nothing was written" : counted(report.mismatches, "element") + " kept the poison",
       "The grid is too small, or a guard or the index arithmetic leaves them out. If the kernel "
       "is meant to, start from zeros."});
  return report;
}

}  // namespace comparison

Report detail::compare(NumberType type, std::span<const std::byte> got,
                       std::span<const std::byte> want, const std::optional<Shape>& shape,
                       const std::optional<Tolerance>& tolerance) {
  const comparison::Numbers got_numbers(type, got);
  const comparison::Numbers want_numbers(type, want);
  const Shape want_shape = shape.value_or(Shape{want_numbers.count});
  if (element_count(want_shape) != want_numbers.count) {
    refuse(fmt::format("the shape {} has {}, and the expected array has {}", to_string(want_shape),
                       counted(element_count(want_shape), "element"),
                       format_count(want_numbers.count)));
  }
  return comparison::compare(got_numbers,
                             got.size() == want.size() ? want_shape : Shape{got_numbers.count},
                             want_numbers, want_shape, tolerance.value_or(Tolerance::of(type)));
}

}  // namespace ferry
