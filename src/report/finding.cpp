#include "report/finding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace ferry::check {
namespace {

// In the order of Kind.
constexpr std::array<std::string_view, 20> kind_names{"out-of-bounds",
                                                      "misaligned",
                                                      "use-after-free",
                                                      "bad-free",
                                                      "host-pointer-on-device",
                                                      "device-pointer-on-host",
                                                      "uninitialized-read",
                                                      "unwritten-output",
                                                      "race",
                                                      "barrier-divergence",
                                                      "bad-launch",
                                                      "bad-copy",
                                                      "kernel-failure",
                                                      "time-limit",
                                                      "leak",
                                                      "implicit-warp-sync",
                                                      "missing-init",
                                                      "unchecked-kernel",
                                                      "uncoalesced",
                                                      "bank-conflict"};
static_assert(kind_names.size() == static_cast<std::size_t>(Kind::bank_conflict) + 1);

}  // namespace

std::string_view name_of(Kind kind) { return kind_names[static_cast<std::size_t>(kind)]; }

std::string_view name_of(Severity severity) {
  constexpr std::array names{"error", "warning", "advice"};
  return names[static_cast<std::size_t>(severity)];
}

Severity severity_of(Kind kind) {
  if (kind < Kind::leak) return Severity::error;
  return kind < Kind::uncoalesced ? Severity::warning : Severity::advice;
}

std::optional<Kind> kind_named(std::string_view name) {
  const auto* const found = std::ranges::find(kind_names, name);
  if (found == kind_names.end()) return {};
  return static_cast<Kind>(found - kind_names.begin());
}

std::vector<std::string> all_kind_names() { return {kind_names.begin(), kind_names.end()}; }

std::size_t Report::count(Severity severity) const {
  return static_cast<std::size_t>(std::ranges::count_if(
      findings, [&](const Finding& finding) { return severity_of(finding.kind) == severity; }));
}

bool Report::is_blank() const {
  return findings.empty() && traffic.empty() && suppressed == 0 && !ran_out_of_time &&
         skipped.empty() && doubt.empty();
}

void Report::skip(std::string check, std::string reason) {
  Skipped entry{std::move(check), std::move(reason)};
  if (std::ranges::count(skipped, entry) == 0) skipped.push_back(std::move(entry));
}

void Report::merge(Report other) {
  std::map<std::string, std::size_t> known;
  for (std::size_t i = 0; i < findings.size(); ++i) known.emplace(identity_of(findings[i]), i);
  for (Finding& finding : other.findings) {
    if (const auto same = known.find(identity_of(finding)); same != known.end()) {
      findings[same->second].count += finding.count;
    } else {
      findings.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(findings, {},
                           [](const Finding& finding) { return severity_of(finding.kind); });
  traffic.insert(traffic.end(), other.traffic.begin(), other.traffic.end());
  suppressed += other.suppressed;
  ran_out_of_time |= other.ran_out_of_time;
  for (auto& [check, reason] : other.skipped) skip(std::move(check), std::move(reason));
  if (doubt.empty()) doubt = std::move(other.doubt);
}

std::string identity_of(const Finding& finding) {
  const Place& here = finding.party.place;
  const Place there = finding.other.value_or(Party{}).place;
  return fmt::format("{} {}:{} {}:{}", name_of(finding.kind), here.file, here.line, there.file,
                     there.line);
}

}  // namespace ferry::check
