// Tells Oclgrind's reports from what the program wrote, and takes each apart.
#pragma once

#include <optional>
#include <span>

#include "check/oclgrind/oclgrind.hpp"

namespace ferry::check::oclgrind {

using Lines = std::span<const std::string_view>;

constexpr std::string_view failed_call_heading = "Oclgrind - OpenCL runtime error detected";
constexpr std::string_view fatal_heading = "OCLGRIND FATAL ERROR";

/// What lies between `opening` and the next `closing`, or the end. Empty without `opening`.
std::string_view after(std::string_view text, std::string_view opening,
                       std::string_view closing = "\n");
unsigned number_in(std::string_view text);

struct LogEntry {
  std::string_view heading;
  std::string_view reason;  ///< The second line of a fatal error.
  Lines details;

  std::string field(std::string_view label) const;
  /// Whether it says that no more reports will follow.
  bool is_limit() const;
};

/// The text must outlive this.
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

/// One, or two for a race or a divergence.
std::vector<Actor> actors_in(Lines details);

}  // namespace ferry::check::oclgrind
