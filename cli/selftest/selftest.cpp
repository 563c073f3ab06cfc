#include "cli/selftest/selftest.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "cli/workloads/data.hpp"
#include "cli/workloads/jagged_array.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::cli {
namespace {

// Primes, so that every kernel has a ragged edge and every copy a tail.
constexpr std::size_t length = 1'000'003;
constexpr std::size_t odd_rows = 769;
constexpr std::size_t odd_cols = 1543;

/// Up from ordinary memory, across the device, down to pinned memory, and up and down again.
Report check_copy(const Device& device, Random& random) {
  const std::vector<std::uint8_t> bytes = random_bytes(length, random);
  Buffer<std::uint8_t> second = poisoned<std::uint8_t>(device, length);
  copy(second, device.upload(bytes));
  if (Report report = verify(second, bytes); !report) return report;

  const Queue queue = device.default_queue();
  Pinned<std::uint8_t> pinned = device.allocate_pinned<std::uint8_t>(length);
  std::ranges::fill(pinned, std::to_integer<std::uint8_t>(poison));
  Buffer<std::uint8_t> third = poisoned<std::uint8_t>(device, length);
  second.download_async(queue, pinned);
  third.upload_async(queue, pinned);
  return verify(third, bytes);
}

/// A wait that returns early leaves a race, which the other checks nearly always win. This one
/// queues a download behind much work, and looks at its last bytes the moment that a wait returns.
Report check_wait(const Device& device, Random& random) {
  constexpr int rounds = 4;
  constexpr int copies_ahead = 8;
  constexpr std::size_t tail = 64;
  const Queue queue = device.create_queue();
  const std::array<std::pair<const char*, std::function<void()>>, 3> waits{{
      {"queue", [&] { queue.wait(); }},
      {"event", [&] { queue.record().wait(); }},
      {"device", [&] { device.wait(); }},
  }};
  const std::vector<std::uint8_t> bytes = random_bytes(length, random);
  const Buffer<std::uint8_t> first = device.upload(bytes);
  Buffer<std::uint8_t> second = poisoned<std::uint8_t>(device, length);
  Pinned<std::uint8_t> pinned = device.allocate_pinned<std::uint8_t>(length);
  device.wait();

  Report report;
  for (std::size_t turn = 0; turn < rounds * waits.size(); ++turn) {
    const auto& [name, wait] = waits[turn % waits.size()];
    std::ranges::fill(pinned, std::to_integer<std::uint8_t>(poison));
    for (int i = 0; i < copies_ahead; ++i) copy(queue, second, first);
    second.download_async(queue, pinned);
    wait();
    const bool had_arrived = std::equal(bytes.end() - tail, bytes.end(), pinned.end() - tail);
    queue.record().wait();
    report = compare(pinned, bytes, Shape{length}, Tolerance::exact());
    if (!report) break;
    if (!had_arrived) {
      fail(Error::Kind::system,
           fmt::format("waiting for the {} returned before its download was done", name));
    }
  }
  return report;
}

Report check_scalar_add(const Device& device, Random& random) {
  std::uniform_int_distribution<int> any(1, 1'000'000'000);
  const int a = any(random);
  const int b = any(random);
  Buffer<int> sum = poisoned<int>(device, 1);
  workload_kernel(device, "scalar_add")
      .launch(Grid::of(1, 1), device.upload(std::array{a}), b, sum);
  return verify(sum, {a + b});
}

Report check_vector_add(const Device& device, Random& random) {
  const std::vector<float> a = random_floats(length, random);
  const std::vector<float> b = random_floats(length, random);
  Buffer<float> sum = poisoned<float>(device, length);
  add(sum, device.upload(a), device.upload(b));
  return verify(sum, expected_sum(a, b));
}

Report check_transpose(const Device& device, Random& random) {
  const std::vector<float> matrix = random_floats(odd_rows * odd_cols, random);
  Buffer<float> turned = poisoned<float>(device, odd_rows * odd_cols);
  transpose(turned, device.upload(matrix), odd_rows, odd_cols);
  return verify(turned, expected_permute(matrix, {odd_rows, odd_cols}, {1, 0}),
                Shape{odd_cols, odd_rows});
}

/// What the kernel shift_rows does, by copies to and from each pointer of the device's own.
void shift_rows_by_copies(const Device& device, const View<JaggedArray>& root) {
  const JaggedArray array = root.download().front();
  const int shift = mlu::borrow(device, array.shift, 1).download().front();
  for (const Row& row : mlu::borrow(device, array.rows, array.count).download()) {
    const View<int> target = mlu::borrow(device, row.values, row.count);
    std::vector<int> values = target.download();
    for (int& value : values) value += shift;
    target.upload(values);
  }
}

Report check_nested_struct(const Device& device, Random& random) {
  RandomJaggedArray data(odd_rows, random);
  Mirror mirror(device, data.array());
  if (device.info().backend == "mlu") {
    shift_rows_by_copies(device, mirror.view());
  } else {
    workload_kernel(device, "shift_rows").launch(Grid::covering(odd_rows), mirror);
  }
  mirror.pull();
  return data.verify(1);
}

struct Check {
  const char* name;
  Report (*run)(const Device&, Random&);
};

constexpr std::array checks{
    Check{"copy", check_copy},
    Check{"wait", check_wait},
    Check{"scalar-add", check_scalar_add},
    Check{"vector-add", check_vector_add},
    Check{"transpose", check_transpose},
    Check{"nested-struct", check_nested_struct},
};

CheckResult run(const Check& check, const Device& device, std::uint64_t seed) {
  using enum CheckResult::Outcome;
  try {
    Random random(seed);
    const Report report = check.run(device, random);
    return {device.id(), check.name, report ? passed : failed,
            report ? "" : trim(to_string(report))};
  } catch (const Error& error) {
    Error::Details details = error.details();
    details.device.clear();  // The result names it already.
    return {device.id(), check.name, is_reason_to_skip(error) ? skipped : failed,
            Error(details).what()};
  }
}

}  // namespace

std::vector<CheckResult> selftest(const Device& device, std::uint64_t seed) {
  std::vector<CheckResult> results(checks.size());
  std::ranges::transform(checks, results.begin(),
                         [&](const Check& check) { return run(check, device, seed); });
  return results;
}

}  // namespace ferry::cli
