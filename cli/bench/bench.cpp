#include "cli/bench/bench.hpp"

#include <algorithm>
#include <array>

#include "cli/workloads/data.hpp"
#include "cli/workloads/jagged_array.hpp"
#include "core/arithmetic.hpp"
#include "core/text.hpp"
#include "runtime/allocation.hpp"
#include "runtime/kernel.hpp"

namespace ferry::cli {
namespace {

/// Copies of a case's data, used in turn so that no run finds its input in the cache.
template <class T>
class Rotation {
 public:
  /// Each run touches `arrays` arrays of `count` values. Ferry and the baseline together hold
  /// `held` arrays for each set.
  Rotation(const Device& device, std::size_t count, std::size_t arrays, std::size_t held,
           const BenchOptions& options)
      : device_(device), count_(count), samples_(options.samples) {
    const DeviceInfo& info = device.info();
    const std::size_t working_set = std::max(options.working_set_bytes, 4 * info.cache_bytes);
    sets_ = divide_up(working_set, arrays * bytes());
    const std::size_t needed = sets_ * held * bytes();
    if (needed > info.memory_bytes / 2 || bytes() > info.max_allocation_bytes) {
      fail(Error::Kind::unsupported,
           fmt::format("it needs {}, too much of this device's memory", format_bytes(needed)));
    }
  }

  std::size_t bytes() const { return count_ * sizeof(T); }

  template <class Make>
  auto each(Make make) const {
    std::vector<decltype(make())> sets(sets_);
    std::ranges::generate(sets, make);
    return sets;
  }
  std::vector<Buffer<T>> inputs(const std::vector<T>& values) const {
    return each([&] { return device_.upload(values); });
  }
  std::vector<Buffer<T>> outputs() const {
    return each([&] { return poisoned<T>(device_, count_); });
  }

  /// Times `ferry` against `limit`. Each takes the index of a set, and moves the given number of
  /// arrays in a run.
  Measurement race(const Work& ferry, std::size_t ferry_arrays, const Work& limit,
                   std::size_t limit_arrays, std::string limit_name) const {
    const auto in_turn = [&](const Work& work) {
      return [&](std::size_t run) { work(run % sets_); };
    };
    const std::vector<Timing> timings =
        measure(device_.default_queue(), {in_turn(ferry), in_turn(limit)},
                {.samples = samples_, .runs_per_sample = 2 * sets_});
    return {{timings[0], ferry_arrays * bytes()},
            {timings[1], limit_arrays * bytes()},
            std::move(limit_name),
            ""};
  }

 private:
  Device device_;
  std::size_t count_;
  std::size_t samples_;
  std::size_t sets_;
};

void note(Measurement& measurement, const Report& report) {
  if (!report && measurement.mismatch.empty()) measurement.mismatch = trim(to_string(report));
}

template <class T>
void verify_all(Measurement& measurement, const std::vector<Buffer<T>>& outputs,
                const std::vector<T>& want) {
  for (const Buffer<T>& output : outputs) note(measurement, verify(output, want));
}

std::vector<float> fresh_floats(std::size_t count) {
  Random random(std::random_device{}());
  return random_floats(count, random);
}

Pinned<float> pinned_copy(const Device& device, const std::vector<float>& values) {
  Pinned<float> pinned = device.allocate_pinned<float>(values.size());
  std::ranges::copy(values, pinned.begin());
  return pinned;
}

}  // namespace

double Measurement::ratio() const {
  return ferry.bytes == 0 ? limit.timing.seconds / ferry.timing.seconds
                          : ferry.gigabytes_per_second() / limit.gigabytes_per_second();
}

Measurement bench_upload(const Device& device, std::size_t bytes, const BenchOptions& options) {
  const Rotation<float> rotation(device, bytes / sizeof(float), 2, 4, options);
  const std::vector<float> values = fresh_floats(bytes / sizeof(float));
  const auto ordinary = rotation.each([&] { return std::vector(values); });
  const auto pinned = rotation.each([&] { return pinned_copy(device, values); });
  auto from_ordinary = rotation.outputs();
  auto from_pinned = rotation.outputs();
  Measurement result =
      rotation.race([&](std::size_t i) { from_ordinary[i].upload(ordinary[i]); }, 1,
                    [&](std::size_t i) { from_pinned[i].upload(pinned[i]); }, 1, "pinned memory");
  verify_all(result, from_ordinary, values);
  verify_all(result, from_pinned, values);
  return result;
}

Measurement bench_download(const Device& device, std::size_t bytes, const BenchOptions& options) {
  const Rotation<float> rotation(device, bytes / sizeof(float), 2, 3, options);
  const std::vector<float> values = fresh_floats(bytes / sizeof(float));
  const std::vector<float> blank(values.size(), -1);
  const auto in = rotation.inputs(values);
  auto ordinary = rotation.each([&] { return std::vector(blank); });
  auto pinned = rotation.each([&] { return pinned_copy(device, blank); });
  Measurement result =
      rotation.race([&](std::size_t i) { in[i].download(ordinary[i]); }, 1,
                    [&](std::size_t i) { in[i].download(pinned[i]); }, 1, "pinned memory");
  for (const auto& got : ordinary) note(result, compare(got, values, Tolerance::exact()));
  for (const auto& got : pinned) note(result, compare(got, values, Tolerance::exact()));
  return result;
}

Measurement bench_add(const Device& device, std::size_t count, const BenchOptions& options) {
  const Rotation<float> rotation(device, count, 2, 4, options);
  const std::vector<float> host_a = fresh_floats(count);
  const std::vector<float> host_b = fresh_floats(count);
  const auto a = rotation.inputs(host_a);
  const auto b = rotation.inputs(host_b);
  auto sums = rotation.outputs();
  auto copies = rotation.outputs();
  Measurement result =
      rotation.race([&](std::size_t i) { add(sums[i], a[i], b[i]); }, 3,
                    [&](std::size_t i) { copy(copies[i], a[i]); }, 2, "device copy");
  verify_all(result, sums, expected_sum(host_a, host_b));
  verify_all(result, copies, host_a);
  return result;
}

Measurement bench_permute(const Device& device, const PermuteCase& problem,
                          const BenchOptions& options) {
  const std::size_t bytes = element_count(problem.shape) * problem.element_bytes;
  const Rotation<std::uint8_t> rotation(device, bytes, 2, 3, options);
  Random random(std::random_device{}());
  const std::vector<std::uint8_t> values = random_bytes(bytes, random);
  const auto in = rotation.inputs(values);
  auto turned = rotation.outputs();
  auto copies = rotation.outputs();
  // An element's bytes are one more axis, which gives the same plan as a type of its size.
  Shape shape = problem.shape;
  Axes axes = problem.axes;
  axes.push_back(shape.size());
  shape.push_back(problem.element_bytes);
  const Work turn = [&](std::size_t i) { permute(turned[i], in[i], shape, axes); };
  Measurement result = rotation.race(
      turn, 2, [&](std::size_t i) { copy(copies[i], in[i]); }, 2, "device copy");
  verify_all(result, turned, expected_permute(values, problem.shape, problem.axes));
  verify_all(result, copies, values);
  return result;
}

Measurement bench_mirror(const Device& device, std::size_t rows, const BenchOptions& options) {
  const Kernel shift_rows = workload_kernel(device, "shift_rows");
  Random random(std::random_device{}());
  RandomJaggedArray data(rows, random);
  Mirror mirror(device, data.array());
  int runs = 0;
  const Work round_trip = [&](std::size_t) {
    mirror.push();
    shift_rows.launch(Grid::covering(rows), mirror);
    mirror.pull();
    ++runs;
  };

  const std::vector<float> values = fresh_floats(data.bytes() / sizeof(float));
  const Pinned<float> sent = pinned_copy(device, values);
  Pinned<float> got = pinned_copy(device, std::vector<float>(values.size(), -1));
  Buffer<float> flat = poisoned<float>(device, values.size());
  const Work flat_trip = [&](std::size_t) {
    flat.upload(sent);
    flat.download(got);
  };

  const std::vector<Timing> timings =
      measure(device.default_queue(), {round_trip, flat_trip}, {.samples = options.samples});
  Measurement result{
      {timings[0], 2 * data.bytes()}, {timings[1], 2 * data.bytes()}, "one pinned array", ""};
  note(result, data.verify(runs));
  note(result, compare(got, values, Tolerance::exact()));
  return result;
}

Measurement bench_launch(const Device& device, const BenchOptions& options) {
  const Kernel kernel = workload_kernel(device, "count_launch");
  Buffer<std::uint64_t> counter = device.upload(std::array<std::uint64_t, 1>{});
  std::uint64_t launches = 0;
  const Work checked = [&](std::size_t) {
    kernel.launch(Grid::of(1, 1), counter);
    ++launches;
  };

  backend::Queue& queue = detail::state_of(device)->default_queue();
  const backend::Kernel& compiled = *detail::Access::state(kernel)->kernel;
  const std::array bindings{backend::Binding{backend::Parameter::Role::buffer, nullptr,
                                             detail::span_of(detail::region(counter))}};
  const Work unchecked = [&](std::size_t) {
    queue.launch(compiled, {}, bindings);
    ++launches;
  };

  const std::vector<Timing> timings = measure(device.default_queue(), {checked, unchecked},
                                              {.samples = options.samples, .runs_per_sample = 500});
  Measurement result{{timings[0]}, {timings[1]}, "unchecked launch", ""};
  note(result, verify(counter, {launches}));
  return result;
}

std::vector<BenchCase> bench_cases() {
  std::vector<BenchCase> cases;
  const auto add_case = [&](const char* op, std::string name, auto bench, const auto&... sizes) {
    cases.push_back({op, std::move(name), [=](const Device& device, const BenchOptions& options) {
                       return bench(device, sizes..., options);
                     }});
  };
  for (const std::size_t bytes : {16 * mib, 256 * mib}) {
    add_case("copy", "upload " + format_bytes(bytes), bench_upload, bytes);
    add_case("copy", "download " + format_bytes(bytes), bench_download, bytes);
  }
  for (const std::size_t bytes : {16 * mib, 256 * mib}) {
    add_case("add", "f32 " + format_bytes(bytes), bench_add, bytes / sizeof(float));
  }
  for (const Shape& shape : {Shape{2048, 2048}, {8192, 8192}, {8191, 8193}, {10000, 10000}}) {
    add_case("transpose", "f32 " + to_string(shape), bench_permute,
             PermuteCase{"f32", 4, shape, {1, 0}});
  }
  const std::vector<PermuteCase> suite{
#include "cli/bench/permute_cases.inc"
  };
  for (const PermuteCase& each : suite) {
    add_case("permute",
             fmt::format("{} {} to {}", each.type, to_string(each.shape), to_string(each.axes)),
             bench_permute, each);
  }
  add_case("mirror", "100,000 rows", bench_mirror, std::size_t{100'000});
  add_case("launch", "one thread", bench_launch);
  return cases;
}

}  // namespace ferry::cli
