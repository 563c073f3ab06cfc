#include "launch/speed.hpp"

#include <algorithm>
#include <ferry/measure.hpp>
#include <ferry/ops.hpp>

#include "launch/stdout_redirect.hpp"

namespace ferry::launch {

bool is_updated(const GuardedLaunch& guarded, const Trial& trial, std::size_t position) {
  const LaunchValue& value = guarded.values()[position];
  return value.kind == LaunchValue::Kind::input && trial.results.contains(position) &&
         std::memcmp(value.bytes().data(), trial.results.at(position).bytes().data(),
                     value.bytes().size()) != 0;
}

KernelSpeed measure_speed(const GuardedLaunch& guarded, const Trial& trial) {
  const StdoutRedirect silence(StdoutRedirect::To::nowhere);
  const Device& device = guarded.kernel().device;
  std::size_t bytes = 0;
  std::vector<std::pair<View<std::byte>, Buffer<std::byte>>> originals;
  for (std::size_t position = 0; position < guarded.values().size(); ++position) {
    const LaunchValue& value = guarded.values()[position];
    if (!value.is_array()) continue;
    bytes += value.bytes().size();
    if (!is_updated(guarded, trial, position)) continue;
    bytes += value.bytes().size();
    originals.emplace_back(guarded.view(position), device.upload(value.bytes()));
  }
  Buffer<std::byte> from = device.allocate<std::byte>(bytes / 2);
  Buffer<std::byte> to = device.allocate<std::byte>(bytes / 2);
  from.view().fill(poison);

  const Work restore = [&](std::size_t) {
    for (const auto& [view, original] : originals) copy(view, original);
  };
  std::vector<Work> contenders{[&](std::size_t) { copy(to, from); }};
  // A slow kernel has been timed well enough by the runs that checked it.
  const bool is_slow = trial.least_seconds > 0.05;
  if (!is_slow) {
    contenders.push_back(restore);
    contenders.emplace_back([&](std::size_t run) {
      restore(run);
      guarded.launch();
    });
  }
  const auto runs = static_cast<std::size_t>(std::clamp(2e-3 / trial.least_seconds, 1.0, 100.0));
  const std::vector<Timing> timings =
      measure(device.default_queue(), contenders, {.samples = 7, .runs_per_sample = runs});
  double seconds = trial.least_seconds;
  if (!is_slow) {
    // Noise can make restoring the inputs seem to take longer than restoring them and running the
    // kernel.
    const double net = timings[2].seconds - (originals.empty() ? 0 : timings[1].seconds);
    seconds = net > 0 ? net : seconds > 0 ? seconds : timings[2].seconds;
  }
  return {seconds, bytes, to.empty() ? 0 : timings[0].seconds};
}

}  // namespace ferry::launch
