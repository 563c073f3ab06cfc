#include <algorithm>
#include <ferry/compare.hpp>
#include <ostream>

#include "core/element.hpp"
#include "core/text.hpp"

namespace ferry {
namespace {

std::string describe(std::string_view label, const Mismatch& mismatch, ElementType type) {
  return fmt::format("  {} at {}: got {}, want {}\n", label, mismatch.index,
                     format_number(mismatch.got, type), format_number(mismatch.want, type));
}

}  // namespace

std::string to_string(const Report& report) {
  if (report) return fmt::format("all {} match\n", counted(report.got_size, "element"));
  std::string text;
  if (report.got_size != report.want_size) {
    text += fmt::format("sizes differ: got {}, want {}\n", counted(report.got_size, "element"),
                        report.want_size);
  }
  if (report.first && report.worst) {
    text += fmt::format("{} of {} {}\n", report.mismatches,
                        counted(std::min(report.got_size, report.want_size), "element"),
                        report.mismatches == 1 ? "differs" : "differ");
    text += describe("first", *report.first, report.type);
    text += describe("worst", *report.worst, report.type);
  }
  return text;
}

std::ostream& operator<<(std::ostream& out, const Report& report) {
  return out << to_string(report);
}

}  // namespace ferry
