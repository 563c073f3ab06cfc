#pragma once

#include <compare>
#include <map>

#include "check/symbols/sites.hpp"

namespace ferry::check {

/// The findings so far. Findings of the same kind at the same lines are merged into one, with a
/// count.
class FindingTable {
 public:
  struct Key {
    Kind kind;
    Site site;
    Site other = nowhere;

    auto operator<=>(const Key&) const = default;
  };

  /// Counts a repeat if the key is known. Otherwise it adds the finding that `make` returns, as
  /// found in operation number `when`.
  Finding& note(const Key& key, std::uint64_t when, auto make) {
    Entry* const entry = find(key);
    if (!entry) return add(key, when, make());
    if (entry->is_withdrawn && when > entry->when && !is_in_trial()) {
      // What explained the finding in an earlier operation does not explain it in this one.
      *entry = {make(), when, entry->ordinal};
      note_change();
    } else {
      ++entry->finding.count;
    }
    return entry->finding;
  }

  bool has(const Key& key) const { return entries_.contains(key); }
  /// Drops a finding because another one explains it, but only if it first arose in operation
  /// number `when`.
  void withdraw(const Key& key, std::uint64_t when);
  /// Takes back one occurrence of a finding, which has turned out not to be a fault.
  void retract(const Key& key);
  void add_traffic(Traffic traffic) { rest_.traffic.push_back(std::move(traffic)); }
  void note_time_limit() { rest_.ran_out_of_time = true; }
  /// Records that a check was not made, or not throughout, so that the summary says so.
  void skip(std::string check, std::string reason) {
    rest_.skip(std::move(check), std::move(reason));
  }
  void add_caveats(Report caveats) { rest_.merge(std::move(caveats)); }

  /// Returns the findings with the errors first, and with causes before their consequences.
  Report report() const;
  /// Returns a number that changes with each new finding or caveat.
  std::size_t version() const {
    return changes_ + entries_.size() + rest_.skipped.size() + (rest_.doubt.empty() ? 0 : 1);
  }
  /// Call this after rewording a finding, so that version() changes.
  void note_change() { ++changes_; }

  /// Begins a trial: a second run of a launch, in reverse order. Of the findings that are noted
  /// before end_trial(), only new races are kept.
  void begin_trial() { before_trial_ = entries_; }
  void end_trial();
  bool is_in_trial() const { return before_trial_.has_value(); }

  void clear() { *this = {}; }

 private:
  struct Entry {
    Finding finding;
    std::uint64_t when;
    std::size_t ordinal;
    bool is_withdrawn = false;
  };

  Entry* find(const Key& key);
  Finding& add(const Key& key, std::uint64_t when, Finding finding);

  std::map<Key, Entry> entries_;
  std::optional<std::map<Key, Entry>> before_trial_;
  std::size_t changes_ = 0;
  Report rest_;  // All but the findings.
};

}  // namespace ferry::check
