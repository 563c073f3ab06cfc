#pragma once

#include <optional>
#include <set>
#include <string_view>

#include "check/selection.hpp"
#include "report/finding.hpp"

namespace ferry::check {

/// The environment variable that names the file for a checked program's report.
constexpr const char* report_variable = "FERRY_REPORT";
constexpr const char* sarif_variable = "FERRY_SARIF";

struct Options {
  std::set<Kind> suppressed{};
  /// Whether "ferry: ignore" in a comment suppresses a line's findings.
  bool obeys_comments = true;
  bool gives_advice = false;
  /// How long one block of a kernel may run.
  double block_seconds = 20;
  /// The time from the checker's start after which any kernel is stopped, or 0 for no limit.
  double deadline_seconds = 0;
  /// Whether the program ends at its first error.
  bool stops_at_error = false;
  Selection only{};

  /// Reads the options from the environment, and throws if a variable is malformed.
  static Options from_environment();
  /// Passes the options to child processes. The variables behind `only` are left unchanged.
  void export_to_environment() const;

  bool suppresses(const Finding& finding) const;
  /// Removes the suppressed findings from the report, and counts them.
  void apply_to(Report& report) const;
};

/// Parses a list such as "race,leak". Throws if a name is not that of a kind of finding.
std::set<Kind> parse_kinds(std::string_view list);

}  // namespace ferry::check
