#include "report/sarif.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

namespace ferry::check {
namespace {

using Sarif = nlohmann::ordered_json;

std::string uri_of(const std::string& file) {
  std::error_code ignored;
  const std::filesystem::path whole = std::filesystem::absolute(file, ignored).lexically_normal();
  const std::string near = whole.lexically_relative(std::filesystem::current_path(ignored));
  const bool is_near = !near.empty() && !near.starts_with("../");
  std::string uri = is_near ? "" : "file://";
  for (const char c : is_near ? near : whole.string()) {
    const bool is_plain =
        (c > 0 && std::isalnum(c)) || std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

/// Escapes brackets and braces, which SARIF would read as links and placeholders.
Sarif message_of(std::string_view text) {
  std::string plain;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == '\\') plain += '\\';
    plain.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"text", plain}};
}

void add_location(Sarif& list, const Place& place, const std::string& role) {
  if (place.file.empty() || place.line == 0) return;
  Sarif location{{"physicalLocation",
                  {{"artifactLocation", {{"uri", uri_of(place.file)}}},
                   {"region", {{"startLine", place.line}}}}}};
  if (!role.empty()) location["message"] = message_of(role);
  list.push_back(std::move(location));
}

Sarif result_of(const Finding& finding) {
  constexpr std::array levels{"error", "warning", "note"};
  Sarif result{{"ruleId", name_of(finding.kind)},
               {"level", levels[static_cast<std::size_t>(severity_of(finding.kind))]},
               {"message", message_of(finding.message + "." +
                                      (finding.cause.empty() ? "" : " " + finding.cause))},
               {"occurrenceCount", finding.count},
               {"locations", Sarif::array()},
               {"relatedLocations", Sarif::array()}};
  add_location(result["locations"], finding.party.place, "");
  Sarif& related = result["relatedLocations"];
  for (const Place& caller : finding.party.callers)
    add_location(related, caller, "called from here");
  if (finding.other) add_location(related, finding.other->place, finding.other->action);
  if (finding.allocation) add_location(related, finding.allocation->made, "the memory");
  for (std::size_t i = 0; i < related.size(); ++i) related[i]["id"] = i;
  return result;
}

}  // namespace

std::string to_sarif(const Report& report) {
  Sarif rules = Sarif::array();
  Sarif results = Sarif::array();
  std::set<std::string_view> listed;
  for (const Finding& finding : report.findings) {
    if (listed.insert(name_of(finding.kind)).second)
      rules.push_back({{"id", name_of(finding.kind)}});
    results.push_back(result_of(finding));
  }
  Sarif notes = Sarif::array();
  const auto note = [&](const char* level, const std::string& text) {
    notes.push_back({{"level", level}, {"message", message_of(text)}});
  };
  for (const Skipped& skipped : report.skipped) note("warning", to_string(skipped));
  if (!report.doubt.empty()) note("error", "findings may be missing, since " + report.doubt);
  const Sarif invocation{{"executionSuccessful", report.doubt.empty()},
                         {"toolExecutionNotifications", notes}};
  const Sarif run{
      {"tool", {{"driver", {{"name", "Ferry"}, {"version", FERRY_VERSION}, {"rules", rules}}}}},
      {"invocations", Sarif::array({invocation})},
      {"results", results}};
  const Sarif log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                  {"version", "2.1.0"},
                  {"runs", Sarif::array({run})}};
  return log.dump(2, ' ', false, Sarif::error_handler_t::replace) + "\n";
}

}  // namespace ferry::check
