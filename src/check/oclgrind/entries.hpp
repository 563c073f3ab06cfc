// Separates Oclgrind's reports from the program's own output, and parses each report.
#pragma once

#include <optional>
#include <span>

#include "check/oclgrind/oclgrind.hpp"

namespace ferry::check::oclgrind {

using Lines = std::span<const std::string_view>;

constexpr std::string_view failed_call_heading = "Oclgrind - OpenCL runtime error detected";
constexpr std::string_view fatal_heading = "OCLGRIND FATAL ERROR";

/// Returns the text from `opening` to the next `closing`, or to the end if there is none. The
/// result is empty if `opening` is absent.
std::string_view after(std::string_view text, std::string_view opening,
                       std::string_view closing = "\n");
unsigned number_in(std::string_view text);

struct LogEntry {
  std::string_view heading;
  std::string_view reason;  ///< The second line of a fatal error.
  Lines details;

  std::string field(std::string_view label) const;
  /// Returns whether this is Oclgrind's notice that it will suppress further reports.
  bool is_limit() const;
};

/// A log that is split into Oclgrind's reports and the rest. The text must outlive this object.
class Log {
 public:
  explicit Log(std::string_view text);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;

  const std::vector<LogEntry>& reports() const { return reports_; }
  const std::string& rest() const { return rest_; }

 private:
  Lines take_one(Lines lines);

  std::vector<std::string_view> lines_;
  std::vector<LogEntry> reports_;  // Their details point into lines_.
  std::string rest_;
};

struct Actor {
  std::optional<Coordinates> group{};
  std::optional<Coordinates> item{};
  std::string_view action{};
  QuotedLine quoted{};
};

/// Returns the work-items that a report names: one, or two for a race or a divergence.
std::vector<Actor> actors_in(Lines details);

}  // namespace ferry::check::oclgrind
