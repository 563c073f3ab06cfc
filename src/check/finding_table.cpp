#include "check/finding_table.hpp"

#include <algorithm>

namespace ferry::check {

FindingTable::Entry* FindingTable::find(const Key& key) {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

Finding& FindingTable::add(const Key& key, std::uint64_t when, Finding finding) {
  return entries_.emplace(key, Entry{std::move(finding), when, entries_.size()})
      .first->second.finding;
}

void FindingTable::withdraw(const Key& key, std::uint64_t when) {
  if (Entry* const entry = find(key); entry && entry->when == when) entry->is_withdrawn = true;
}

void FindingTable::retract(const Key& key) {
  if (Entry* const entry = find(key)) --entry->finding.count;
}

void FindingTable::end_trial() {
  if (!before_trial_) return;
  const std::map<Key, Entry>& before = *before_trial_;
  std::erase_if(entries_, [&](const auto& entry) {
    return !before.contains(entry.first) && entry.second.finding.kind != Kind::race;
  });
  // Restore each entry in place, since a rule may hold a reference to its finding.
  for (auto& [key, entry] : entries_) {
    const auto earlier = before.find(key);
    if (earlier != before.end() && earlier->second.finding.count != 0) entry = earlier->second;
  }
  before_trial_.reset();
}

Report FindingTable::report() const {
  std::vector<const Entry*> shown;
  for (const auto& [key, entry] : entries_) {
    if (!entry.is_withdrawn && entry.finding.count != 0) shown.push_back(&entry);
  }
  // Barrier divergence goes first within an operation. It is detected only once all threads wait,
  // which is later than the races that it causes.
  std::ranges::sort(shown, {}, [](const Entry* entry) {
    const Kind kind = entry->finding.kind;
    return std::tuple(severity_of(kind), entry->when, kind != Kind::barrier_divergence,
                      entry->ordinal);
  });
  Report report = rest_;
  for (const Entry* const entry : shown) report.findings.push_back(entry->finding);
  return report;
}

}  // namespace ferry::check
