#pragma once

#include <cstddef>
#include <ferry/queue.hpp>
#include <functional>
#include <vector>

namespace ferry {

struct Timing {
  double seconds = 0;  ///< Of one run: the median over the samples.
  double spread = 0;   ///< The samples' interquartile range, as a share of the median.
};

struct MeasureOptions {
  std::size_t samples = 15;
  /// Runs queued back to back between two events, so that a sample outlasts the launch latency.
  std::size_t runs_per_sample = 1;
};

/// Queues one run. `run` counts from 0 within a sample: use it to rotate among more data than the
/// device's cache holds.
using Work = std::function<void(std::size_t run)>;

/// Times work on `queue` by the device's clock, or else the host's, after a warm-up. The contenders
/// take turns sample by sample, so that a drift in the machine's speed touches them all alike.
FERRY_API std::vector<Timing> measure(const Queue& queue, const std::vector<Work>& contenders,
                                      const MeasureOptions& options = {});

}  // namespace ferry
