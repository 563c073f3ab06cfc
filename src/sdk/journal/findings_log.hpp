#pragma once

#include <set>

#include "core/files.hpp"
#include "report/finding.hpp"
#include "sdk/journal/journal.hpp"

// How the findings of all a program's processes come together: each appends lines of JSON to the
// journal's file, and the journal's reader merges them.
namespace ferry::sdk {

/// A new journal, for the process that will read it.
class OwnJournal {
 public:
  explicit OwnJournal(Journal::Reader reader);

  Journal& operator*() const { return *journal_; }
  Journal* operator->() const { return journal_; }

  /// Adds what the other processes have found. If some of that may be missing, the report says why.
  void collect_into(check::Report& report) const;

 private:
  MemoryFile file_{Journal::file_name};
  Journal* journal_;
};

/// One process's side of the log.
class FindingsLog {
 public:
  explicit FindingsLog(Journal& journal) : journal_(journal) {}

  /// Appends the findings that have not been appended before.
  void add_news(check::Report so_far);
  /// Appends a final report, which replaces all that add_news() has appended.
  void conclude(const check::Report& report);
  /// Says whether the process could now be killed with no finding lost.
  void set_settled(bool is_settled);

 private:
  void append(const check::Report& report, bool is_final) const;

  Journal& journal_;
  std::uint32_t number_ = journal_.checked_processes++;
  std::set<std::string> appended_;
  bool is_settled_ = true;
};

}  // namespace ferry::sdk
