// Ferry's copies of ordinary memory beside the CUDA runtime's, by the host's clock.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <memory>

#include "cuda_kernels.hpp"
#include "harness.hpp"

namespace peers {
namespace {

constexpr std::size_t mib = 1 << 20;
enum class Way { up, down };

std::string title_of(Way way, std::size_t bytes) {
  const std::string size =
      bytes >= mib ? std::to_string(bytes / mib) + " MiB" : std::to_string(bytes) + " bytes";
  return (way == Way::up ? "upload " : "download ") + size;
}

/// The driver's speed varies by a quarter with the host's alignment, so all contenders get its
/// best.
std::span<float> from_a_page(Floats& storage, std::size_t count) {
  constexpr std::size_t page = 4096;
  storage.resize(count + page / sizeof(float));
  void* start = storage.data();
  std::size_t room = std::span(storage).size_bytes();
  return {static_cast<float*>(std::align(page, count * sizeof(float), start, room)), count};
}

/// One contender's memory on both sides: the source holds `values`, and the destination NaN.
struct Ends {
  Ends(const ferry::Device& device, Way direction, std::span<const float> sent, std::size_t sets,
       bool is_pinned)
      : way(direction), values(sent), buffer(device.allocate<float>(sent.size())) {
    if (is_pinned) pinned = device.allocate_pinned<float>(sets * values.size());
    all = is_pinned ? std::span<float>(pinned) : from_a_page(ordinary, sets * values.size());
    std::ranges::fill(all, NAN);
    buffer.fill(NAN);
    device.wait();
    if (way == Way::down)
      check(cudaMemcpy(ferry::cuda::pointer(buffer), values.data(), values.size_bytes(),
                       cudaMemcpyDefault),
            "cudaMemcpy");
    for (std::size_t set = 0; way == Way::up && set < sets; ++set)
      std::ranges::copy(values, host(set).begin());
  }

  std::span<float> host(std::size_t run) const {
    return all.subspan(run * values.size() % all.size(), values.size());
  }

  void copy_with_ferry(std::size_t run) {
    way == Way::up ? buffer.upload(host(run)) : buffer.download(host(run));
  }
  void copy_with_runtime(std::size_t run) {
    if (!address) address = ferry::cuda::pointer(buffer);
    float* const data = host(run).data();
    check(way == Way::up ? cudaMemcpy(address, data, values.size_bytes(), cudaMemcpyHostToDevice)
                         : cudaMemcpy(data, address, values.size_bytes(), cudaMemcpyDeviceToHost),
          "cudaMemcpy");
  }

  ferry::Report verify() const {
    if (way == Way::up) return ferry::compare(buffer.download(), values, ferry::Tolerance::exact());
    ferry::Report report;
    for (std::size_t set = 0; report && set < all.size() / values.size(); ++set) {
      report = ferry::compare(host(set), values, ferry::Tolerance::exact());
    }
    return report;
  }

  Way way;
  std::span<const float> values;
  ferry::Buffer<float> buffer;
  float* address = nullptr;
  ferry::Pinned<float> pinned;
  Floats ordinary;
  std::span<float> all;
};

/// Up to 1 MiB every run copies the same bytes. Above, runs rotate through more than the cache.
void race_copy(const ferry::Device& device, Way way, std::span<const float> values) {
  const std::size_t bytes = values.size_bytes();
  const std::size_t sets = bytes <= mib ? 1 : std::max<std::size_t>(128 * mib / bytes, 1);
  const std::size_t runs = bytes <= mib ? 100 : sets;
  const auto contender = [&](const char* name, bool is_pinned, auto copy) -> Contender {
    const auto ends = std::make_shared<Ends>(device, way, values, sets, is_pinned);
    const auto run = [=](std::size_t turn) {
      copy(*ends, turn);
      if (turn + 1 == runs) device.wait();  // Either side's upload may return before it arrives.
    };
    return {name, run, [=] { return ends->verify(); }};
  };
  const auto registered = [](Ends& ends, std::size_t run) {
    const std::span host = ends.host(run);
    check(cudaHostRegister(host.data(), host.size_bytes(), 0), "cudaHostRegister");
    ends.copy_with_runtime(run);
    check(cudaHostUnregister(host.data()), "cudaHostUnregister");
  };
  std::vector contenders{contender("Ferry", false, std::mem_fn(&Ends::copy_with_ferry)),
                         contender("cudaMemcpy", false, std::mem_fn(&Ends::copy_with_runtime))};
  if (bytes >= 16 * mib) {
    contenders.push_back(contender("pinned", true, std::mem_fn(&Ends::copy_with_runtime)));
    contenders.push_back(contender("registered", false, registered));
  }
  hold_contest(title_of(way, bytes), host_clock(), runs, bytes, contenders, bytes <= mib ? 25 : 7);
}

/// With no ring, and, for the first of these in a process, no threads either.
void race_first_copy(const ferry::Device& device, Way way, std::span<const float> values) {
  const auto milliseconds_of = [&](auto copy) {
    Ends ends(device, way, values, 1, false);
    device.limit_staging(0);
    device.limit_staging(SIZE_MAX);
    const auto start = std::chrono::steady_clock::now();
    (ends.*copy)(0);
    device.wait();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    require(ends.verify(), "the first copy");
    return time.count();
  };
  const double ours = milliseconds_of(&Ends::copy_with_ferry);
  const double theirs = milliseconds_of(&Ends::copy_with_runtime);
  std::printf("first %s: Ferry %.1f ms, cudaMemcpy %.1f ms\n",
              title_of(way, values.size_bytes()).c_str(), ours, theirs);
}

/// An upload, kernels and a download of about equal length: on three queues, and on one.
void race_overlap(const ferry::Device& device, std::span<const float> values) {
  const ferry::Buffer<float> source = device.upload(values);
  const std::array queues{device.create_queue(), device.create_queue(), device.create_queue()};
  Floats doubled(values.size());
  std::ranges::transform(values, doubled.begin(), [](float value) { return 2 * value; });

  const auto contender = [&](const char* name, std::size_t queue_count) -> Contender {
    const auto up = std::make_shared<Ends>(device, Way::up, values, 1, true);
    const auto down = std::make_shared<Ends>(device, Way::down, values, 1, true);
    const auto sum = std::make_shared<ferry::Buffer<float>>(device.allocate<float>(values.size()));
    const auto run = [&, up, down, sum, queue_count](std::size_t) {
      up->buffer.upload_async(queues[0], up->pinned);
      for (int i = 0; i < 20; ++i) ferry::add(queues[1 % queue_count], *sum, source, source);
      down->buffer.download_async(queues[2 % queue_count], down->pinned);
      device.wait();
    };
    return {name, run, [&, up, down, sum] {
              require(up->verify(), "the upload");
              require(down->verify(), "the download");
              return ferry::compare(sum->download(), doubled, ferry::Tolerance::exact());
            }};
  };
  hold_contest("copies beside kernels", host_clock(), 1, 0,
               {contender("three queues", 3), contender("one queue", 1)}, 7);
}

}  // namespace
}  // namespace peers

int main() {
  using namespace peers;
  return run("cuda:0", [](const ferry::Device& device) {
    const Floats values = random_floats(1024 * mib / sizeof(float));
    const auto first = [&](std::size_t bytes) {
      return std::span(values).first(bytes / sizeof(float));
    };
    for (const Way way : {Way::down, Way::up}) race_first_copy(device, way, first(256 * mib));
    for (std::size_t bytes = 4; bytes <= 1024 * mib; bytes *= bytes < 1024 ? 16 : 4) {
      for (const Way way : {Way::up, Way::down}) race_copy(device, way, first(bytes));
    }
    race_overlap(device, first(256 * mib));
  });
}
