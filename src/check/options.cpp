#include "check/options.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/fail.hpp"
#include "core/partial_check.hpp"
#include "core/text.hpp"

namespace ferry::check {
namespace {

constexpr const char* suppress_variable = "FERRY_SUPPRESS";
constexpr const char* comments_variable = "FERRY_NO_COMMENTS";
constexpr const char* advice_variable = "FERRY_ADVICE";
constexpr const char* block_variable = "FERRY_KERNEL_TIMEOUT";
constexpr const char* deadline_variable = "FERRY_DEADLINE";
constexpr const char* stop_variable = "FERRY_STOP_AT_ERROR";

bool is_switched_on(const char* variable) { return environment_number(variable, 0, 1) == 1U; }

double read_seconds(const char* variable, double otherwise) {
  const std::string text = environment(variable);
  if (text.empty()) return otherwise;
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  if (*end != '\0' || !(seconds > 0))
    refuse(fmt::format("{} is \"{}\", and has to be a number of seconds", variable, text));
  return seconds;
}

/// "// ferry: ignore" covers every kind, and "// ferry: ignore race, leak" the kinds that it names.
/// The list ends at punctuation or at the first word that is no kind, and the rest is the reason.
bool has_comment_against(Kind kind, std::string_view line) {
  constexpr std::string_view marker = "ferry: ignore";
  const std::size_t comment = std::min(line.find("//"), line.find("/*"));
  const std::size_t at = line.find(marker, comment);
  if (at == std::string_view::npos) return false;
  std::string rest(line.substr(at + marker.size()));
  // As in "ignore (race)" or "ignore: never read", where either the list or the reason follows.
  const std::size_t start = std::min(rest.find_first_not_of(" \t(.:;*/-"), rest.size());
  const bool may_be_reason = !trim(std::string_view(rest).substr(0, start)).empty();
  rest.erase(0, start);
  rest.erase(std::min(rest.find_first_of("().:;*"), rest.size()));
  std::ranges::replace_if(
      rest, [](char c) { return c == ',' || c == '\t'; }, ' ');
  const std::vector<std::string> words = split(rest, ' ');
  const auto end =
      std::ranges::find_if(words, [](const std::string& word) { return !kind_named(word); });
  if (end == words.begin()) return words.empty() || may_be_reason;
  return std::any_of(words.begin(), end, [&](const std::string& word) {
    return word == name_of(kind) || word == idiom_of(kind);
  });
}

}  // namespace

std::set<Kind> parse_kinds(std::string_view list) {
  std::set<Kind> kinds;
  for (const std::string& name : split(list, ',')) {
    const std::optional<Kind> kind = kind_named(trim(name));
    if (!kind) {
      refuse(fmt::format("{} is not a kind of finding", trim(name)),
             fmt::format("The kinds are {}.", join(all_kind_names())));
    }
    kinds.insert(*kind);
  }
  return kinds;
}

Options Options::from_environment() {
  return {parse_kinds(environment(suppress_variable)),
          !is_switched_on(comments_variable),
          is_switched_on(advice_variable),
          read_seconds(block_variable, Options().block_seconds),
          read_seconds(deadline_variable, 0),
          is_switched_on(stop_variable),
          Selection::parse(environment(only_kernels_variable), environment(only_launches_variable),
                           environment(only_blocks_variable))};
}

void Options::export_to_environment() const {
  std::vector<std::string> names;
  for (const Kind kind : suppressed)
    names.emplace_back(idiom_of(kind).empty() ? name_of(kind) : idiom_of(kind));
  setenv(suppress_variable, join(names, ",").c_str(), 1);
  setenv(comments_variable, obeys_comments ? "0" : "1", 1);
  setenv(stop_variable, stops_at_error ? "1" : "0", 1);
  setenv(advice_variable, gives_advice ? "1" : "0", 1);
  setenv(block_variable, fmt::format("{}", block_seconds).c_str(), 1);
  if (deadline_seconds > 0)
    setenv(deadline_variable, fmt::format("{}", deadline_seconds).c_str(), 1);
}

bool Options::suppresses(const Finding& finding) const {
  const bool is_race = name_of(finding.kind) == name_of(Kind::race);
  if (suppressed.contains(finding.kind) || (is_race && suppressed.contains(Kind::race)))
    return true;
  if (!obeys_comments) return false;
  const bool has_two_sides = is_race || finding.kind == Kind::implicit_warp_sync;
  return has_comment_against(finding.kind, finding.party.place.source) ||
         (has_two_sides && finding.other &&
          has_comment_against(finding.kind, finding.other->place.source));
}

void Options::apply_to(Report& report) const {
  report.suppressed +=
      std::erase_if(report.findings, [&](const Finding& finding) { return suppresses(finding); });
}

}  // namespace ferry::check
