#include "support/workload.hpp"

#include <algorithm>
#include <atomic>
#include <ferry/ferry.hpp>
#include <numeric>
#include <stdexcept>

namespace test {

struct Series {
  int* values;
  std::size_t count;
};

}  // namespace test

template <>
inline constexpr auto ferry::pointers<test::Series> =
    describe(many(&test::Series::values, &test::Series::count));

namespace test {
namespace {

using ferry::Device;
using Ints = std::vector<int>;

/// Each call gives others, so that what an earlier one left in memory cannot pass.
Ints fresh_values(std::size_t count) {
  static std::atomic<int> calls = 0;
  Ints values(count);
  std::iota(values.begin(), values.end(), ++calls % 1'000'000);
  return values;
}

Ints doubled(Ints values) {
  for (int& value : values) value *= 2;
  return values;
}

void require_same(std::span<const int> got, std::span<const int> want) {
  if (const ferry::Report report = ferry::compare(got, want); !report)
    throw std::logic_error(to_string(report));
}

void copy_around(const Device& device, std::size_t count) {
  Ints values = fresh_values(count);
  auto other = device.allocate<int>(count);
  ferry::copy(other, device.upload(values));
  other.view(0, 16).fill(7);
  std::fill_n(values.begin(), 16, 7);
  require_same(other.download(), values);
}

void copy_rows(const Device& device, std::size_t count) {
  const Ints values = fresh_values(count / 16 * 16);
  const ferry::Rect halves{.width = count / 16, .height = 4, .to_pitch = count / 4};
  auto wide = device.allocate<int>(count);
  wide.upload(values, halves);
  Ints got(count / 16 * 4);
  wide.download(got, ferry::Rect{halves.width, halves.height, 0, halves.to_pitch});
  require_same(got, std::span(values).first(got.size()));
}

void use_two_queues(const Device& device, std::size_t count) {
  const Ints values = fresh_values(count);
  auto host = device.allocate_pinned<int>(count);
  std::ranges::copy(values, host.begin());
  auto buffer = device.allocate<int>(count);
  const ferry::Queue up = device.create_queue();
  const ferry::Queue down = device.create_queue();
  buffer.upload_async(up, host);
  const ferry::Event uploaded = up.record();
  down.wait_for(uploaded);
  ferry::add(down, buffer, buffer, buffer);
  buffer.download_async(down, host);
  if (down.record().seconds_since(uploaded) < 0 || !uploaded.done())
    throw std::logic_error("the events are out of order");
  require_same(host, doubled(values));
}

void map_and_wrap(const Device& device, std::size_t count) {
  const Ints values = fresh_values(count);
  auto buffer = device.allocate<int>(count);
  ferry::Mapped<int> mapped = buffer.map_for_overwrite();
  std::ranges::copy(values, mapped.begin());
  mapped.unmap();
  Ints frame(count);
  const ferry::Wrapped<int> wrapped = device.wrap(frame);
  ferry::add(wrapped, buffer, buffer);
  wrapped.pull();
  require_same(frame, doubled(values));
}

void transpose_twice(const Device& device, std::size_t count) {
  // Few shapes, since a large one is a kernel to compile.
  const std::size_t rows = std::min<std::size_t>(std::bit_floor(count / 32), 1024);
  const Ints values = fresh_values(rows * 32);
  auto matrix = device.upload(values);
  auto turned = device.allocate<int>(values.size());
  ferry::transpose(turned, matrix, rows, 32);
  matrix.fill(0);
  ferry::transpose(matrix, turned, 32, rows);
  require_same(matrix.download(), values);
}

void launch_on_a_mirror(const Device& device, std::size_t count) {
  const ferry::Kernel twice = device
                                  .compile(R"(
      #include <ferry/kernel.h>
      struct Series { FERRY_POINTER(int) values; ferry_u64 count; };
      FERRY_KERNEL void twice(FERRY_GLOBAL struct Series* series) {
        const ferry_u64 i = ferry_global_index(0);
        if (i < series->count) ferry_follow(int, series, series->values)[i] *= 2;
      })")
                                  .kernel("twice");
  Ints values = fresh_values(count);
  const Ints want = doubled(values);
  Series series{values.data(), count};
  ferry::Mirror mirror(device, series);
  twice.launch(ferry::Grid::covering(count), mirror);
  mirror.pull();
  require_same({series.values, series.count}, want);
}

}  // namespace

const std::vector<Chore>& chores() {
  static const std::vector<Chore> all{
      {"copy", copy_around},          {"rows", copy_rows},
      {"queues", use_two_queues},     {"mapping", map_and_wrap},
      {"transpose", transpose_twice}, {"mirror", launch_on_a_mirror}};
  return all;
}

}  // namespace test
