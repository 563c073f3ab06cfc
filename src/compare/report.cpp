#include <fmt/format.h>

#include <array>
#include <ferry/matcher.hpp>
#include <ostream>

#include "compare/diff/box.hpp"
#include "compare/diff/numbers.hpp"
#include "core/text.hpp"

namespace ferry {
namespace {

std::string describe(std::string_view label, const Mismatch& mismatch, NumberType type) {
  const std::string place = mismatch.coordinates.size() > 1
                                ? fmt::format("[{}]", fmt::join(mismatch.coordinates, ", "))
                                : std::to_string(mismatch.index);
  return fmt::format("  {} at {}: got {}, want {}\n", label, place,
                     comparison::format_value({mismatch.got, mismatch.got_imaginary}, type),
                     comparison::format_value({mismatch.want, mismatch.want_imaginary}, type));
}

std::string describe_excused(const Report& report) {
  if (report.excused == 0) return "";
  return fmt::format(
      "  {} excused: off by more than the relative tolerance, but by no more than rounding\n",
      counted(report.excused, "element"));
}

std::string describe_mismatches(const Report& report) {
  std::string text;
  if (report.first) text += describe("first", *report.first, report.type);
  if (report.first && report.worst && report.worst->index != report.first->index)
    text += describe("worst", *report.worst, report.type);
  if (report.got_shape != report.want_shape || (report.first && report.mismatches == 1))
    return text;
  if (const std::string place = comparison::describe(report.region, report.want_shape);
      !place.empty())
    text += wrap("  within " + place, "  ");
  return text;
}

}  // namespace

std::string to_string(Cause cause) {
  constexpr std::array names{"none",        "overflow",   "clamped",  "unwritten",  "constant",
                             "transposed",  "shifted",    "scaled",   "byte-order", "not-finite",
                             "axis-scaled", "wrong-term", "rounding", "reordered",  "edge",
                             "biased",      "unknown",    "shape"};
  return names.at(static_cast<std::size_t>(cause));
}

std::string to_string(const Report& report) {
  const std::string all = counted(element_count(report.want_shape), "element");
  if (report && all == "1 element") return "the element matches\n";
  if (report) return fmt::format("all {} match\n{}", all, describe_excused(report));
  std::string text;
  if (report.got_shape == report.want_shape) {
    text = fmt::format("{} of {} {}\n", format_count(report.mismatches), all,
                       !report.first ? (report.mismatches == 1 ? "is missing" : "are missing")
                       : report.mismatches == 1 ? "differs"
                                                : "differ");
  } else {
    text = fmt::format("shapes differ: got {}, want {}\n", to_string(report.got_shape),
                       to_string(report.want_shape));
  }
  text += describe_excused(report) + describe_mismatches(report);
  if (report.got_shape == report.want_shape) {
    for (const std::string& line : report.map) text += "    " + line + "\n";
  }
  return text +
         wrap(fmt::format("  cause: {}: {}", to_string(report.cause), report.particulars), "  ") +
         wrap("  " + report.advice, "  ");
}

std::ostream& operator<<(std::ostream& out, const Report& report) {
  return out << to_string(report);
}

std::ostream& operator<<(std::ostream& out, Cause cause) { return out << to_string(cause); }

void detail::describe_match(std::ostream& out, bool is_negated, NumberType type,
                            std::size_t bytes) {
  out << fmt::format("{} the {} expected of {}", is_negated ? "differs from" : "matches",
                     counted(bytes / format_of(type).bytes, "element"), to_string(type));
}

void detail::explain_match(std::ostream& out, const Report& report) {
  if (!report) out << "where\n" << trim(to_string(report));
}

}  // namespace ferry
