#include "verify/compare.hpp"

#include <algorithm>
#include <array>

#include "core/map.hpp"
#include "verify/causes/causes.hpp"

namespace ferry {
namespace verify {
namespace {

constexpr std::array<std::pair<Cause, Answer (*)(const Evidence&)>, 9> tests{{
    {Cause::unwritten, test_unwritten},
    {Cause::transposed, test_transposed},
    {Cause::shifted, test_shifted},
    {Cause::scaled, test_scaled},
    {Cause::byte_order, test_byte_order},
    {Cause::not_finite, test_not_finite},
    {Cause::rounding, test_rounding},
    {Cause::edge, test_edge},
    {Cause::reordered, test_reordered},
}};

void conclude(Report& report, Cause cause, Diagnosis diagnosis) {
  report.cause = cause;
  report.particulars = std::move(diagnosis.particulars);
  report.advice = std::move(diagnosis.advice);
}

void diagnose(Report& report, const Evidence& evidence) {
  for (const auto& [cause, test] : tests) {
    if (Answer answer = test(evidence)) return conclude(report, cause, std::move(*answer));
  }
  conclude(
      report, Cause::unknown,
      {"no simple pattern fits all of the mismatches",
       "There may be two faults, a race, or a wrong formula. Run the kernel on the device sim, "
       "and try inputs whose result can be read by eye, such as 0, 1, 2..."});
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

Mismatch mismatch_at(const Comparison& comparison, std::size_t index) {
  const Value got = comparison.got[index];
  const Value want = comparison.want[index];
  return {index,      coordinates_of(index, comparison.shape), got.real(), want.real(), got.imag(),
          want.imag()};
}

void locate(Report& report, const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  report.first = mismatch_at(comparison, comparison.nth_wrong(0));
  report.worst = mismatch_at(comparison, comparison.worst());
  report.region = evidence.region;
  if (comparison.mismatches() < comparison.size())
    report.map = draw_map(comparison.wrong, columns_to_draw(comparison.shape), "wrong");
}

}  // namespace

Report compare(const Numbers& got, const Shape& got_shape, const Numbers& want,
               const Shape& want_shape, const Tolerance& tolerance) {
  for (const double bound : {tolerance.relative, tolerance.absolute, tolerance.nearby}) {
    if (!std::isfinite(bound) || bound < 0)
      refuse(fmt::format("a tolerance must be finite and not negative, and one is {}", bound));
  }
  const std::size_t common = std::min(got.count, want.count);
  const bool has_places = got.count == want.count && !want_shape.empty();
  const Comparison comparison({got.type, {got.data, common * got.element_bytes}},
                              {want.type, {want.data, common * want.element_bytes}},
                              has_places ? want_shape : Shape{common}, tolerance);
  Report report{got.type, got_shape, want_shape, comparison.mismatches()};
  if (got_shape != want_shape) conclude(report, Cause::shape, describe_shapes(report));
  if (report.mismatches == 0) return report;

  const Evidence evidence(comparison);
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

}  // namespace verify

Report detail::compare(NumberType type, std::span<const std::byte> got,
                       std::span<const std::byte> want, const std::optional<Shape>& shape,
                       const std::optional<Tolerance>& tolerance) {
  const verify::Numbers got_numbers(type, got);
  const verify::Numbers want_numbers(type, want);
  const Shape want_shape = shape.value_or(Shape{want_numbers.count});
  if (element_count(want_shape) != want_numbers.count) {
    refuse(fmt::format("the shape {} has {}, and the expected array has {}", to_string(want_shape),
                       counted(element_count(want_shape), "element"),
                       format_count(want_numbers.count)));
  }
  return verify::compare(got_numbers,
                         got.size() == want.size() ? want_shape : Shape{got_numbers.count},
                         want_numbers, want_shape, tolerance.value_or(Tolerance::of(type)));
}

}  // namespace ferry
