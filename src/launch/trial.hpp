#pragma once

#include <ferry/compare.hpp>
#include <map>

#include "core/bitmap.hpp"
#include "launch/guarded_launch.hpp"

namespace ferry::launch {

/// A fault that can be detected without knowing the expected result.
struct Problem {
  std::string kind;  ///< "overrun", "stale-read", "overread", "varies", "changed-input", "fault"
  std::string message;
  std::string advice;
};

/// Advice for a kernel that could run on sim, and has not.
constexpr const char* sim_names_the_line = "With --device sim, the line is named.";

/// What several runs of a kernel, from fresh inputs and over different poisons, have shown.
struct Trial {
  /// The first run's contents of each array that the kernel may write, by parameter position.
  std::map<std::size_t, NdArray> results;
  /// For each `out:` array, the elements that kept both poisons.
  std::map<std::size_t, Bitmap> unwritten;
  std::vector<Problem> problems;
  double least_seconds = INFINITY;
  bool varies_within_tolerance = false;
};

Trial try_kernel(GuardedLaunch& guarded, std::size_t repeats,
                 const std::optional<Tolerance>& tolerance);

/// A trial shows unwritten elements on every device, so the checker's word on them is not needed.
inline bool is_told_by_poison(const check::Finding& finding) {
  return finding.kind == check::Kind::unwritten_output;
}

/// Returns a problem if the latest run has changed the array at `position`, which is only an input.
std::optional<Problem> find_change_of_input(const GuardedLaunch& guarded, std::size_t position);

/// Adds a problem if the device's arrays no longer hold the trial's results.
void check_again(const GuardedLaunch& guarded, Trial& trial,
                 const std::optional<Tolerance>& tolerance);

}  // namespace ferry::launch
