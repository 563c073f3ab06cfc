#pragma once

#include <map>

#include "check/allocation.hpp"
#include "check/running_block.hpp"

// The checker's half of tracking unset values and NaNs: the marks in memory, and the origin that
// each mark stands for. executor/observed.hpp defines the format of marks and taints.
namespace ferry::check {

using ferry_sim::Mark;
using ferry_sim::Taint;

/// A place in the code that has produced an unset value or a NaN.
struct Origin {
  enum class Kind { unwritten_memory, unset_local, absent_lane, nan };

  /// One occasion on which a thread got such a value at this place.
  struct Case {
    OperationPtr launch{};
    std::uint64_t block_serial = 0;
    std::uint64_t block_rank = 0;
    unsigned thread = 0;
    Address address = 0;  ///< The first unset byte, or for a shuffle the number of the absent lane.
    std::size_t bytes = 0;
    bool is_partial = false;
    bool is_shared = false;
    std::vector<double> operands{};
  };

  /// Returns this thread's first case in its current block, or else the first case of any thread.
  const Case& case_for(const ThreadAt& thread) const;

  Kind kind;
  TraceId trace;
  std::string name;  ///< The variable's name, or that of the operation that made a NaN.
  Case first{};
  std::vector<Case> by_thread{};
};

class Origins {
 public:
  /// Records that the thread has got an unset value or a NaN at its current site, and returns the
  /// mark for that value. `describe` is called to fill in the Case if it is new.
  Mark note(Origin::Kind kind, const ThreadAt& thread, const char* name, auto describe) {
    const auto [number, own] = find(kind, thread, name);
    if (own) {
      describe(*own);
      if (Origin& origin = origins_[ferry_sim::origin_bits - number]; !origin.first.launch)
        origin.first = *own;
    }
    return kind == Origin::Kind::nan ? number : number | ferry_sim::unset_mark;
  }

  /// Returns the mark's origin, or null if the mark has none yet.
  const Origin* of(Mark mark) const;

 private:
  /// Returns the origin's number, with the thread's Case if that is new and with null otherwise.
  std::pair<Mark, Origin::Case*> find(Origin::Kind kind, const ThreadAt& thread, const char* name);

  /// Origins are numbered downwards, so that taking the larger of two marks picks the earlier one.
  std::vector<Origin> origins_;
  std::map<std::pair<Origin::Kind, TraceId>, Mark> numbers_;
};

/// Returns the taint that a thread gets by loading these bytes. For more than 16 bytes, the taint
/// says only whether any of them has a mark.
Taint load_taint(Origins& origins, const ThreadAt& thread, AllocationRecord& allocation,
                 Address address, std::size_t bytes);
Taint load_taint(Origins& origins, const ThreadAt& thread, const ferry_sim::Local& local,
                 Address address, std::size_t bytes);

/// Calls visit(offset) for each tainted byte of a value that is `bytes` long.
void for_each_tainted(Taint taint, std::size_t bytes, auto visit) {
  for (std::size_t i = 0; i < bytes; ++i) {
    if (bytes > ferry_sim::most_tainted_bytes || (taint >> i & 1) != 0) visit(i);
  }
}

/// Returns the mark of a byte. It is meaningful only if the byte counts as unwritten.
Mark mark_at(const AllocationRecord& allocation, std::size_t offset);
/// Gives a byte this mark, and makes it count as unwritten.
void set_mark(AllocationRecord& allocation, std::size_t offset, Mark mark);

/// Marks as written each word at the offsets [first, last) that no longer holds the poison. This is
/// for memory that the host can reach, which code without hooks may have written.
void note_unseen_writes(AllocationRecord& allocation, std::size_t first, std::size_t last);

}  // namespace ferry::check
