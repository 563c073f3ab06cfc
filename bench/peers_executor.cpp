// CUDA kernels on the CPU beside plain loops, and `ferry run` beside nvcc.
// Usage: peers_executor [PROGRAM.cu], for a program that exits with 0 if its result is right.
#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "harness.hpp"
#include "process.hpp"
#include "team.hpp"

namespace peers {
namespace {

constexpr const char* kernels = R"(
    __global__ void add(float* sum, const float* a, const float* b, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) sum[i] = a[i] + b[i];
    }
    // Each barrier matters: the thread whose turn it is hands a value to the next.
    __global__ void relay(float* out, int barriers) {
      __shared__ float baton;
      for (int turn = 0; turn < barriers; ++turn) {
        if (threadIdx.x == (~turn & (blockDim.x - 1))) baton = turn == 0 ? 1 : baton + 1;
        __syncthreads();
      }
      if (threadIdx.x == 0) out[blockIdx.x] = baton;
    })";

/// Compiled with -O2, as the kernel is.
void plain_add(float* sum, const float* a, const float* b, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) sum[i] = a[i] + b[i];
}

void race_loop(const ferry::Device& device, Team& team, std::size_t count) {
  const Floats values = random_floats(count);
  Floats want(count);
  std::ranges::transform(values, values, want.begin(), std::plus());
  const ferry::Kernel add = device.compile(kernels).kernel("add");
  const auto a = device.upload(values);
  const auto b = device.upload(values);
  auto sum = device.upload(Floats(count, -1));
  // From Ferry's allocator, so that the loop has the same huge pages.
  std::array<ferry::Pinned<float>, 3> host;
  for (auto& array : host) {
    array = device.allocate_pinned<float>(count);
    std::ranges::copy(values, array.begin());
  }
  const auto loop = [&](std::size_t begin, std::size_t end) {
    plain_add(host[0].data(), host[1].data(), host[2].data(), begin, end);
  };
  hold_contest(
      "add, " + std::to_string(count) + " floats", device.default_queue(),
      std::max<std::size_t>(1, (1 << 24) / count), 3 * sizeof(float) * count,
      {{"Ferry", [&](std::size_t) { add.launch(ferry::Grid::covering(count), sum, a, b, count); },
        [&] { return ferry::compare(sum.download(), want, ferry::Tolerance::exact()); }},
       {"plain loop", [&](std::size_t) { team.share(count, loop); },
        [&] { return ferry::compare(host[0], want, ferry::Tolerance::exact()); }}});
}

void time_barriers(const ferry::Device& device, std::size_t threads) {
  constexpr std::array counts{1, 33};
  const std::size_t blocks = (1 << 19) / threads;
  const ferry::Kernel relay = device.compile(kernels).kernel("relay");
  std::vector<ferry::Buffer<float>> outputs;
  std::vector<ferry::Work> work;
  for (const int barriers : counts) {
    work.emplace_back([&, barriers, i = outputs.size()](std::size_t) {
      relay.launch(ferry::Grid::of(blocks, threads), outputs[i], barriers);
    });
    outputs.push_back(device.upload(Floats(blocks, -1)));
  }
  const std::vector<ferry::Timing> timings = ferry::measure(device.default_queue(), work);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const ferry::Report report =
        ferry::compare(outputs[i].download(), Floats(blocks, static_cast<float>(counts[i])));
    if (!report) throw std::runtime_error("the relay is wrong: " + to_string(report));
  }
  const double to_nanoseconds = 1e9 * static_cast<double>(device.info().compute_units) /
                                static_cast<double>(blocks * threads);
  std::printf(
      "blocks of %4zu: a barrier takes %.1f ns of one core a thread; a whole thread with one "
      "barrier, %.1f ns\n",
      threads, (timings[1].seconds - timings[0].seconds) / (counts[1] - counts[0]) * to_nanoseconds,
      timings[0].seconds * to_nanoseconds);
}

void time_starts(const ferry::Device& device, const std::string& program) {
  const auto folder = make_scratch_folder();
  setenv("FERRY_CACHE_DIR", (folder / "cache").c_str(), 1);
  std::vector<const char*> names{"first ferry run", "second ferry run"};
  std::vector<ferry::Work> work{[&](std::size_t) {
                                  std::filesystem::remove_all(folder / "cache");
                                  require_success({FERRY_COMMAND, "run", program});
                                },
                                [&](std::size_t) {
                                  require_success({FERRY_COMMAND, "run", program});
                                }};
  if (succeeds({"nvcc", "--version"})) {
    names.push_back("nvcc, no run");
    work.emplace_back([&](std::size_t) {
      require_success({"nvcc", program, "-o", folder / "program"});
    });
  }
  const std::vector<ferry::Timing> timings =
      ferry::measure(device.default_queue(), work, {.samples = 7});
  std::printf("%s\n", program.c_str());
  for (std::size_t i = 0; i < names.size(); ++i)
    std::printf("  %-18s %7.1f ms  spread %4.1f%%\n", names[i], timings[i].seconds * 1e3,
                timings[i].spread * 100);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace peers

int main(int argc, char** argv) {
  return peers::run("cpu", [&](const ferry::Device& device) {
    peers::Team team(device.info().compute_units);
    for (const std::size_t count : {1U << 20, 1U << 26}) peers::race_loop(device, team, count);
    for (const std::size_t threads : {32U, 256U, 1024U}) peers::time_barriers(device, threads);
    peers::time_starts(device, argc > 1 ? argv[1] : DEFAULT_PROGRAM);
  });
}
