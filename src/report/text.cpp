#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/unicode.hpp"
#include "report/finding.hpp"

namespace ferry::check {
namespace {

/// Removes control characters and truncates, so that the user's text cannot control or flood the
/// terminal.
std::string one_line(std::string_view bytes) {
  constexpr std::size_t longest = 400;
  std::string text = printable(bytes);
  std::ranges::replace_if(
      text, [](char c) { return c == '\t' || c == '\n'; }, ' ');
  if (text.size() <= longest) return text;
  std::size_t end = longest;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return text.substr(0, end) + "...";
}

std::string wrapped(const std::string& text, const std::string& start = " ") {
  std::vector<std::string> words = split(text, ' ');
  std::ranges::transform(words, words.begin(), one_line);
  return wrap(start + " " + join(words, " "), "  ");
}

std::string quoted(const Place& place) {
  const std::string source = one_line(trim(place.source));
  return source.empty() ? "" : fmt::format("{:>8} | {}\n", place.line, source);
}

std::string callers_of(const Party& party) {
  std::string text;
  for (const Place& caller : party.callers)
    text += wrapped("called from " + name_of(caller)) + quoted(caller);
  return text;
}

std::string who(const Party& party) {
  std::string text = party.action;
  if (!party.kernel.empty()) text += (party.thread ? " in kernel " : " of kernel ") + party.kernel;
  if (party.kernel.empty() && (text == "read" || text == "write")) text += " by the host";
  if (const auto& at = party.block)
    text += fmt::format(", block ({}, {}, {})", (*at)[0], (*at)[1], (*at)[2]);
  if (const auto& at = party.thread)
    text += fmt::format(", thread ({}, {}, {})", (*at)[0], (*at)[1], (*at)[2]);
  return text;
}

std::string describe_other(const Party& other, const Place& first) {
  if (other.place.file == first.file && other.place.line == first.line)
    return wrapped(fmt::format("other: {}, at the same line", who(other))) + callers_of(other);
  return wrapped(fmt::format("other: {}, at {}", who(other), name_of(other.place))) +
         quoted(other.place) + callers_of(other);
}

std::string describe(const Storage& allocation) {
  std::string text = "memory: ";
  if (!allocation.name.empty()) text += fmt::format("`{}`, ", allocation.name);
  text += fmt::format("{} of {} memory", format_bytes(allocation.bytes), allocation.space);
  if (allocation.made.file.empty()) return wrapped(text);
  return wrapped(text + ", from " + name_of(allocation.made)) + quoted(allocation.made);
}

std::string describe(const std::vector<Traffic>& traffic) {
  std::string text =
      fmt::format("{:>13}{:>13}{:>13}  {:<22}{}\n", "requests", "used", "ideal", "of", "at");
  for (const Traffic& line : traffic) {
    text += fmt::format(
        "{:>13}{:>13}{:>13}  {:<22}{}, {}\n", format_count(line.requests), format_count(line.used),
        format_count(line.ideal),
        fmt::format("{} to {}", line.space == "shared" ? "bank passes" : "sectors", line.action),
        name_of(line.place), one_line(line.kernel));
  }
  return text + "\n";
}

std::string summary_of(const Report& report, std::string_view remark) {
  const std::size_t errors = report.count(Severity::error);
  std::vector<std::string> parts{errors != 0            ? counted(errors, "error")
                                 : report.doubt.empty() ? "no errors"
                                                        : "no verdict"};
  if (const std::size_t count = report.count(Severity::warning))
    parts.push_back(counted(count, "warning"));
  if (const std::size_t count = report.count(Severity::advice))
    parts.push_back(counted(count, "piece") + " of advice");
  if (report.suppressed != 0) parts.push_back(fmt::format("{} suppressed", report.suppressed));
  if (report.findings.size() > most_findings_shown)
    parts.push_back(
        fmt::format("of which the first {} are shown; the JSON has all", most_findings_shown));
  if (!remark.empty()) parts.emplace_back(remark);
  std::string text = "ferry: " + join(parts);
  for (const Skipped& skipped : report.skipped) text += "; " + to_string(skipped);
  if (!report.doubt.empty()) text += "; findings may be missing, since " + report.doubt;
  return printable(text) + "\n";
}

}  // namespace

std::string name_of(const Place& place) {
  return place.file.empty() ? "(no source line)"
                            : fmt::format("{}:{}", one_line(place.file), place.line);
}

std::string to_string(const Finding& finding) {
  const Party& party = finding.party;
  std::string text = wrapped(
      finding.message, fmt::format("{}: {}: {}:", name_of(party.place),
                                   name_of(severity_of(finding.kind)), name_of(finding.kind)));
  text += quoted(party.place) + callers_of(party);
  const std::string times =
      finding.count > 1 ? fmt::format("{} times in all", format_count(finding.count)) : "";
  if (party.thread || finding.kind == Kind::race) {
    text += wrapped(fmt::format("here: {}{}{}", who(party), times.empty() ? "" : "; ", times));
  } else if (!times.empty()) {
    text += wrapped("here: " + times);
  }
  if (finding.other) text += describe_other(*finding.other, party.place);
  if (finding.allocation && finding.kind != Kind::leak) text += describe(*finding.allocation);
  for (const std::string& line : finding.map) text += "    " + one_line(line) + "\n";
  if (!finding.cause.empty()) text += wrapped("cause: " + finding.cause);
  const std::string_view idiom = idiom_of(finding.kind);
  return idiom.empty()
             ? text
             : text + wrapped(fmt::format("idiom: {}, by which name it can be suppressed", idiom));
}

std::string to_string(const Skipped& skipped) {
  return printable(fmt::format("{} not looked for {}",
                               skipped.check == "all" ? "faults" : skipped.check, skipped.reason));
}

std::string announcement_of(const Finding& finding) {
  return fmt::format("ferry: found {} at {} ({})\n", name_of(finding.kind),
                     name_of(finding.party.place), one_line(finding.message));
}

std::string to_string(const Report& report, std::string_view remark) {
  std::string text;
  for (std::size_t i = 0; i < std::min(report.findings.size(), most_findings_shown); ++i)
    text += to_string(report.findings[i]) + "\n";
  if (!report.traffic.empty()) text += describe(report.traffic);
  return text + summary_of(report, remark);
}

}  // namespace ferry::check
