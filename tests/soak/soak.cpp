// soak DEVICE SECONDS: eight threads do mixed work, check each result, and must hold steady memory.
#include <malloc.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <ferry/ferry.hpp>
#include <fstream>
#include <random>
#include <thread>

#include "support/workload.hpp"

namespace {

constexpr int rounds = 10;
constexpr unsigned threads = 8;

/// Ferry keeps up to 64 MiB of freed host memory. Filling that store makes readings alike.
void fill_spare_memory() {
  const auto cpu = ferry::Device::open("cpu");
  std::array blocks{cpu.allocate<char>(32 << 20), cpu.allocate<char>(32 << 20)};
  for (ferry::Buffer<char>& block : blocks) block.fill(1);
}

/// Less what malloc only keeps for later.
double resident_mebibytes() {
  malloc_trim(0);
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() / (1 << 20);
}

/// What malloc has handed out. A leak shows here too, and a fragmented heap does not.
double allocated_mebibytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / (1 << 20);
}

/// Returns how many chores were done. One that fails ends the process.
std::size_t work_for(const ferry::Device& device, double seconds, unsigned seed) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  std::atomic<std::size_t> done = 0;
  std::vector<std::jthread> workers;
  for (unsigned thread = 0; thread < threads; ++thread) {
    workers.emplace_back([&, thread] {
      std::mt19937 random(seed * threads + thread);
      do {
        const std::size_t most = std::size_t{1} << (random() % 64 == 0 ? 23 : random() % 18);
        test::chores()[random() % test::chores().size()].run(device, 64 + random() % most);
        ++done;
      } while (std::chrono::steady_clock::now() < end);
    });
  }
  workers.clear();
  device.wait();
  return done;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: soak DEVICE SECONDS");
  // Left to adapt this, malloc keeps up to 64 MiB a thread that malloc_trim does not reach.
  mallopt(M_TRIM_THRESHOLD, 128 << 10);
  const auto device = ferry::Device::open(argv[1]);
  std::vector<double> resident;
  for (unsigned round = 0; round < rounds; ++round) {
    const std::size_t done = work_for(device, std::stod(argv[2]) / rounds, round);
    fill_spare_memory();
    resident.push_back(resident_mebibytes());
    std::printf("%s: %8zu chores, then %7.1f MiB resident and %7.1f allocated\n", argv[1], done,
                resident.back(), allocated_mebibytes());
    std::fflush(stdout);
  }
  // Pools come and go, so the floors count, once the first rounds have filled the caches.
  const double growth = std::ranges::min(std::span(resident).last(3)) -
                        std::ranges::max(std::span(resident).subspan(1, 3));
  std::printf("%s: %+.1f MiB from the early rounds to the last\n", argv[1], growth);
  return growth < 16 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
