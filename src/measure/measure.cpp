#include <algorithm>
#include <chrono>
#include <cmath>
#include <ferry/measure.hpp>

#include "core/fail.hpp"

namespace ferry {
namespace {

constexpr int warm_up_rounds = 2;

double quantile(const std::vector<double>& sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   position - std::floor(position));
}

Timing summarise(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  const double median = quantile(seconds, 0.5);
  return {median, median > 0 ? (quantile(seconds, 0.75) - quantile(seconds, 0.25)) / median : 0};
}

/// This counts the cost of starting the work and of waiting for it too.
double time_by_host(const Queue& queue, const Work& work, std::size_t runs) {
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t run = 0; run < runs; ++run) work(run);
  queue.wait();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double sample(const Queue& queue, const Work& work, std::size_t runs) {
  // An untimed run keeps the device busy while the timed ones are being queued, and takes the cost
  // of whatever the previous contender left in the cache.
  work(runs - 1);
  const Event start = queue.record();
  for (std::size_t run = 0; run < runs; ++run) work(run);
  const double seconds = queue.record().seconds_since(start);
  // No work takes no time. The device's clock is too coarse for it, or counts only kernels.
  return (seconds > 0 ? seconds : time_by_host(queue, work, runs)) / static_cast<double>(runs);
}

}  // namespace

std::vector<Timing> measure(const Queue& queue, const std::vector<Work>& contenders,
                            const MeasureOptions& options) {
  if (options.samples == 0 || options.runs_per_sample == 0) {
    refuse("measure needs at least one sample of at least one run");
  }
  for (int round = 0; round < warm_up_rounds; ++round) {
    for (const Work& work : contenders) sample(queue, work, options.runs_per_sample);
  }
  std::vector<std::vector<double>> seconds(contenders.size());
  for (std::size_t round = 0; round < options.samples; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      seconds[i].push_back(sample(queue, contenders[i], options.runs_per_sample));
    }
  }
  std::vector<Timing> timings(contenders.size());
  std::ranges::transform(seconds, timings.begin(), summarise);
  return timings;
}

}  // namespace ferry
