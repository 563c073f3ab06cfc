#include "harness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <random>
#include <stdexcept>

namespace peers {

Floats random_floats(std::size_t count) {
  std::minstd_rand random(std::random_device{}());
  Floats values(count);
  for (float& value : values) value = static_cast<float>(random()) / 1024;
  return values;
}

Floats transposed(const Floats& matrix, std::size_t rows, std::size_t cols) {
  Floats turned(matrix.size());
  for (std::size_t i = 0; i < turned.size(); ++i) turned[i] = matrix[i % rows * cols + i / rows];
  return turned;
}

void hold_contest(const std::string& title, const ferry::Queue& clock, std::size_t runs_per_sample,
                  std::size_t bytes, const std::vector<Contender>& contenders,
                  std::size_t samples) {
  std::vector<ferry::Work> work(contenders.size());
  std::ranges::transform(contenders, work.begin(), &Contender::run);
  const auto timings =
      ferry::measure(clock, work, {.samples = samples, .runs_per_sample = runs_per_sample});

  std::printf("%s\n", title.c_str());
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    require(contenders[i].verify(), contenders[i].name);
    const auto [seconds, spread] = timings[i];
    std::printf("  %-18s %10.2f us  spread %4.1f%%", contenders[i].name.c_str(), seconds * 1e6,
                spread * 100);
    if (bytes != 0) std::printf("  %7.1f GB/s", static_cast<double>(bytes) / seconds / 1e9);
    if (i != 0) std::printf("  Ferry's speed is %.3f of this", seconds / timings[0].seconds);
    std::printf("\n");
  }
  std::fflush(stdout);
}

ferry::Queue host_clock() { return ferry::Device::open("cpu").default_queue(); }

void require(const ferry::Report& report, const std::string& whose) {
  if (!report) throw std::runtime_error(whose + " is wrong: " + to_string(report));
}

Rotation::Rotation(const ferry::Device& device, std::size_t count)
    : device_(device), count_(count) {
  const std::size_t working_set = std::max(std::size_t{256} << 20, 4 * device.info().cache_bytes);
  sets_ = (working_set - 1) / (count * sizeof(float)) + 1;
}

std::vector<ferry::Buffer<float>> Rotation::inputs(const Floats& values) const {
  std::vector<ferry::Buffer<float>> buffers(sets_);
  for (auto& buffer : buffers) buffer = device_.upload(values);
  return buffers;
}

Contender Rotation::contender(std::string name, const Floats& want,
                              std::function<void(std::size_t, ferry::Buffer<float>&)> run) const {
  const auto outputs = std::make_shared<std::vector<ferry::Buffer<float>>>(sets_);
  for (auto& output : *outputs) {
    output = device_.allocate<float>(count_);
    output.fill(NAN);
  }
  const auto run_in_turn = [outputs, run = std::move(run)](std::size_t turn) {
    run(turn % outputs->size(), (*outputs)[turn % outputs->size()]);
  };
  const auto verify = [outputs, &want] {
    ferry::Report report;
    for (const auto& output : *outputs) {
      if (report) report = ferry::compare(output.download(), want, ferry::Tolerance::exact());
    }
    return report;
  };
  return {std::move(name), run_in_turn, verify};
}

int run(const char* device_id, const std::function<void(const ferry::Device&)>& benchmarks) try {
  const auto device = ferry::Device::open(device_id);
  const ferry::DeviceInfo& info = device.info();
  std::printf("%s: %s, %zu units, %s\n", info.id.c_str(), info.name.c_str(), info.compute_units,
              info.driver.c_str());
  benchmarks(device);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace peers
