#pragma once

#include <map>

#include "check/allocation.hpp"

namespace ferry::check {

/// Keeps the earlier contents of the pages that a launch writes, so that the launch can be run
/// again as a trial.
class UndoLog {
 public:
  /// Saves the pages that hold these bytes. Call it before they are written.
  void save(AllocationRecord& allocation, std::size_t offset, std::size_t bytes);
  /// Returns false if the log was abandoned, because the launch wrote too much or wrote to memory
  /// that a kernel had allocated.
  bool is_whole() const { return is_whole_; }
  /// Swaps the saved pages with the current ones, so a second call undoes the first.
  void exchange();

 private:
  struct Page {
    std::vector<std::byte> bytes;
    std::vector<std::uint64_t> written;
  };

  // Keyed by allocation and by the page's offset in it.
  std::map<std::pair<AllocationRecord*, std::size_t>, Page> pages_;
  std::map<AllocationRecord*, AllocationRecord::Writer> writers_;
  bool is_whole_ = true;
  bool is_in_trial_ = false;
};

}  // namespace ferry::check
