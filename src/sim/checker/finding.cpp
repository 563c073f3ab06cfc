#include "sim/checker/finding.hpp"

#include <algorithm>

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

}  // namespace ferry::check
