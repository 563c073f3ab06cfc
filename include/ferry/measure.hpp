#pragma once

#include <cstddef>
#include <ferry/queue.hpp>
#include <functional>
#include <vector>

namespace ferry {

struct Timing {
  double seconds = 0;  ///< The time of one run, as the median over the samples.
  double spread = 0;   ///< The samples' interquartile range, as a share of the median.
};

struct MeasureOptions {
  std::size_t samples = 15;
  /// How many runs are queued back to back between two events. Use more than one to make a sample
  /// outlast the launch latency.
  std::size_t runs_per_sample = 1;
};

/// Queues one run. `run` counts from 0 within a sample: use it to rotate among more data than the
/// device's cache holds.
using Work = std::function<void(std::size_t run)>;

/// Times work on `queue` after a warm-up, by the device's clock if it has one and else by the
/// host's. The contenders take turns sample by sample, so that a drift in the machine's speed
/// affects them all alike.
FERRY_API std::vector<Timing> measure(const Queue& queue, const std::vector<Work>& contenders,
                                      const MeasureOptions& options = {});

}  // namespace ferry
