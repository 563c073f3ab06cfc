#include "report/json.hpp"

#include <nlohmann/json.hpp>

#include "core/fail.hpp"

namespace ferry::check {
namespace {

using Json = nlohmann::ordered_json;

void add(Json& json, const Place& place) {
  json["file"] = place.file;
  json["line"] = place.line;
  json["source"] = place.source;
}

void add(Json& json, const Party& party) {
  add(json, party.place);
  json["action"] = party.action;
  if (!party.kernel.empty()) json["kernel"] = party.kernel;
  if (party.block) json["block"] = *party.block;
  if (party.thread) json["thread"] = *party.thread;
  for (const Place& caller : party.callers) add(json["callers"].emplace_back(), caller);
}

Json to_json(const Finding& finding) {
  Json json{{"kind", name_of(finding.kind)},
            {"severity", name_of(severity_of(finding.kind))},
            {"message", finding.message},
            {"cause", finding.cause},
            {"count", finding.count}};
  if (!idiom_of(finding.kind).empty()) json["idiom"] = idiom_of(finding.kind);
  add(json, finding.party);
  if (finding.other) add(json["other"], *finding.other);
  if (const std::optional<Storage>& memory = finding.allocation) {
    json["allocation"] = {
        {"name", memory->name}, {"space", memory->space}, {"bytes", memory->bytes}};
    add(json["allocation"], memory->made);
  }
  for (const auto& [name, value] : finding.figures) json["figures"][name] = value;
  if (!finding.map.empty()) json["map"] = finding.map;
  return json;
}

Json to_json(const Traffic& traffic) {
  Json json{{"kernel", traffic.kernel},     {"space", traffic.space}, {"action", traffic.action},
            {"requests", traffic.requests}, {"used", traffic.used},   {"ideal", traffic.ideal}};
  add(json, traffic.place);
  return json;
}

Json to_json(const Error& error) {
  constexpr std::array kinds{"bad-argument", "unavailable", "unsupported", "out-of-memory",
                             "compile",      "fault",       "system"};
  return {{"kind", kinds.at(static_cast<std::size_t>(error.kind()))},
          {"message", error.what()},
          {"device", error.device()},
          {"code", error.code()},
          {"device_lost", error.device_lost()}};
}

Place read_place(const Json& json) { return {json.at("file"), json.at("line"), json.at("source")}; }

Party read_party(const Json& json) {
  Party party{read_place(json), json.at("action"), json.value("kernel", "")};
  if (json.contains("block")) party.block = json["block"].get<Coordinates>();
  if (json.contains("thread")) party.thread = json["thread"].get<Coordinates>();
  for (const Json& caller : json.value("callers", Json::array()))
    party.callers.push_back(read_place(caller));
  return party;
}

Finding read_finding(const Json& json) {
  const std::optional<Kind> kind =
      kind_named(json.at(json.contains("idiom") ? "idiom" : "kind").get<std::string>());
  if (!kind) refuse("a report has an unknown kind of finding");
  Finding finding{*kind, read_party(json), json.at("message"), json.at("cause")};
  finding.count = json.at("count");
  if (json.contains("other")) finding.other = read_party(json["other"]);
  if (json.contains("allocation")) {
    const Json& memory = json["allocation"];
    finding.allocation = {memory.at("name"), memory.at("space"), memory.at("bytes"),
                          read_place(memory)};
  }
  const Json figures = json.value("figures", Json::object());
  for (const auto& [name, value] : figures.items()) finding.figures.emplace_back(name, value);
  finding.map = json.value("map", finding.map);
  return finding;
}

}  // namespace

Json to_json(const Report& report) {
  Json json{{"errors", report.count(Severity::error)},
            {"warnings", report.count(Severity::warning)},
            {"suppressed", report.suppressed},
            {"complete", report.doubt.empty()},
            {"skipped", Json::array()},
            {"findings", Json::array()}};
  for (const auto& [check, reason] : report.skipped)
    json["skipped"].push_back({{"check", check}, {"reason", reason}});
  if (!report.doubt.empty()) json["doubt"] = report.doubt;
  for (const Finding& finding : report.findings) json["findings"].push_back(to_json(finding));
  for (const Traffic& traffic : report.traffic) json["traffic"].push_back(to_json(traffic));
  if (report.ran_out_of_time) json["limit"] = "time";
  return json;
}

std::string to_news(const Report& report, const std::optional<Error>& failure) {
  Json news{{"findings", Json::array()}, {"failure", failure ? to_json(*failure) : Json()}};
  for (const Finding& finding : report.findings)
    news["findings"].emplace_back(to_json(finding))["text"] = to_string(finding);
  news["skipped"] = Json::array();
  for (const Skipped& skipped : report.skipped) news["skipped"].push_back(to_string(skipped));
  return news.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Report parse_report(const Json& json) {
  Report report{.suppressed = json.at("suppressed"),
                .ran_out_of_time = json.contains("limit"),
                .doubt = json.value("doubt", "")};
  for (const Json& finding : json.at("findings")) report.findings.push_back(read_finding(finding));
  for (const Json& entry : json.at("skipped")) report.skip(entry.at("check"), entry.at("reason"));
  for (const Json& line : json.value("traffic", Json::array())) {
    report.traffic.push_back({read_place(line), line.at("kernel"), line.at("space"),
                              line.at("action"), line.at("requests"), line.at("used"),
                              line.at("ideal")});
  }
  return report;
}

}  // namespace ferry::check
