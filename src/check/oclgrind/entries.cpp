#include "check/oclgrind/entries.hpp"

#include <algorithm>
#include <charconv>

#include "core/text.hpp"

namespace ferry::check::oclgrind {
namespace {

constexpr std::string_view limit_ending = " errors generated - suppressing further errors";

std::optional<Coordinates> coordinates_in(std::string_view line, std::string_view opening) {
  const std::vector<std::string> parts = split(after(line, opening, ")"), ',');
  if (parts.size() != 3) return {};
  return Coordinates{number_in(parts[0]), number_in(parts[1]), number_in(parts[2])};
}

/// Returns whether the lines are Oclgrind's description of a kernel. Unlike a program's own
/// "\tKernel: 3 ms", that goes on to name a work-item or a work-group.
bool describes_kernel(Lines lines) {
  if (lines.size() < 3 || !lines[0].starts_with("\tKernel: ")) return false;
  return lines[1].starts_with("\tEntity: ") || lines[1].starts_with("\tWork-group: ") ||
         lines[2].starts_with("\tFirst entity: ");
}

Lines indented_start(Lines lines) {
  return {lines.begin(),
          std::ranges::find_if_not(lines, [](auto line) { return line.starts_with('\t'); })};
}

/// Returns the report that these lines start with, if there is one.
std::optional<LogEntry> report_at(Lines lines) {
  LogEntry report{lines[0], {}, lines.subspan(1, 0)};
  const Lines rest = lines.subspan(1);
  if (report.is_limit()) return report;
  if (report.heading.starts_with(fatal_heading) && !rest.empty()) {
    report.reason = rest[0];
    const Lines more = rest.subspan(1);
    const bool is_before_launch = !more.empty() && more[0].starts_with("When ");
    report.details = is_before_launch ? more.first(1) : indented_start(more);
    return report;
  }
  if (report.heading != failed_call_heading && !describes_kernel(rest)) return {};
  report.details = indented_start(rest);
  // A refused query is how a program learns what the device lacks, so it is not a fault.
  if (report.field("\tFunction:").starts_with("clGet")) return {};
  return report;
}

std::string_view action_of(std::string_view instruction) {
  if (instruction.starts_with("\t  store ")) return "write";
  if (contains(instruction, " = load ")) return "read";
  const std::string_view called = after(instruction, "@", "(");
  if (contains(called, "atom")) return "atomic";
  if (contains(called, "barrier") || contains(called, "wait_group_events")) return "barrier";
  if (contains(called, "vstore") || contains(called, "write_image")) return "write";
  if (contains(called, "vload") || contains(called, "read_image")) return "read";
  return {};
}

}  // namespace

std::string_view after(std::string_view text, std::string_view opening, std::string_view closing) {
  const std::size_t start = text.find(opening);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + opening.size());
  return text.substr(0, text.find(closing));
}

unsigned number_in(std::string_view text) {
  unsigned number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string LogEntry::field(std::string_view label) const {
  for (const std::string_view line : details)
    if (line.starts_with(label)) return trim(line.substr(label.size()));
  return {};
}

bool LogEntry::is_limit() const {
  return heading.starts_with("Oclgrind: ") && heading.ends_with(limit_ending);
}

Log::Log(std::string_view text) {
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    lines_.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  for (Lines rest = lines_; !rest.empty();) rest = take_one(rest);
  if (rest_.ends_with('\n')) rest_.pop_back();
}

Lines Log::take_one(Lines lines) {
  const std::optional<LogEntry> report = report_at(lines);
  if (!report) {
    rest_.append(lines[0]).push_back('\n');
    return lines.subspan(1);
  }
  reports_.push_back(*report);
  if (rest_.ends_with('\n')) rest_.pop_back();  // A report starts with a line break.
  lines = {report->details.end(), lines.end()};
  const bool ends_with_gap = report->heading == failed_call_heading || report->is_limit();
  return ends_with_gap && lines.size() > 1 && lines[0].empty() ? lines.subspan(1) : lines;
}

std::vector<Actor> actors_in(Lines details) {
  std::vector<Actor> actors(1);
  for (std::size_t at = 0; at < details.size(); ++at) {
    const std::string_view line = details[at];
    // Skip quoted source code, which could look like any field.
    if (line.starts_with("\t  ")) continue;
    if (line.starts_with("\tSecond entity:")) actors.emplace_back();
    if (line.starts_with("\tPrevious work-items")) actors.push_back({actors.front().group});
    Actor& actor = actors.back();
    if (const auto group = coordinates_in(line, "Work-group: (")) actor.group = group;
    if (const auto group = coordinates_in(line, "Group(")) actor.group = group;
    if (const auto item = coordinates_in(line, "Local(")) actor.item = item;
    const bool is_place = line.starts_with("\tAt line ");
    if (at > 0 && (is_place || line.starts_with("\tDebugging information")))
      actor.action = action_of(details[at - 1]);
    if (!is_place) continue;
    std::string_view file = after(line, " of ");
    if (file.ends_with(':')) file.remove_suffix(1);
    actor.quoted = {file, number_in(after(line, "At line ")), number_in(after(line, "(column ")),
                    at + 1 < details.size() ? after(details[at + 1], "\t  ") : ""};
  }
  return actors;
}

}  // namespace ferry::check::oclgrind
