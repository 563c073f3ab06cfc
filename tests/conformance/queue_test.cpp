#include <array>
#include <chrono>
#include <thread>

#include "support/devices.hpp"

namespace {

using ferry::Buffer;
using ferry::Queue;
using test::same;

ON_EVERY_DEVICE(Queues, test::OnDevice);

constexpr std::size_t large = 4 << 20;

/// Queues enough work to be running still when the host goes on. `total` ends as all `rounds`.
void count_up(const Queue& queue, Buffer<int>& total, const Buffer<int>& ones, int rounds) {
  if (queue.device().info().language == ferry::Language::none) {
    for (int round = 0; round < rounds; ++round) ferry::copy(queue, total, ones);
    return total.fill(queue, rounds);
  }
  total.fill(queue, 0);
  for (int round = 0; round < rounds; ++round) ferry::add(queue, total, total, ones);
}

class Counting : public test::OnDevice {
 protected:
  Buffer<int> total = device.upload(std::vector<int>(large, -1));
  const Buffer<int> ones = device.upload(std::vector<int>(large, 1));
  const std::vector<int> want = std::vector<int>(large, 30);
};
ON_EVERY_DEVICE(Order, Counting);

TEST_P(Order, AnEventOrdersTwoQueues) {
  const Queue producer = device.create_queue();
  const Queue consumer = device.create_queue();
  std::vector<int> got(large);
  count_up(producer, total, ones, 30);
  consumer.wait_for(producer.record());
  total.download(consumer, got);
  EXPECT_TRUE(same(got, want));
}

TEST_P(Order, WaitingForTheDeviceCoversEveryQueue) {
  const Queue queue = device.create_queue();
  count_up(queue, total, ones, 30);
  const ferry::Event end = queue.record();
  device.wait();
  EXPECT_TRUE(end.done());
  EXPECT_TRUE(same(total.download(), want));
}

TEST_P(Order, WaitingForAQueueCoversWorkThatAnEventHasFlushed) {
  const Queue queue = device.create_queue();
  auto got = device.allocate_pinned<int>(large);
  for (int round = 1; round <= 5; ++round) {
    total.fill(queue, round);
    total.download_async(queue, got);
    const ferry::Event end = queue.record();
    queue.wait();
    EXPECT_TRUE(end.done());
    EXPECT_EQ(std::span(got).back(), round);
  }
}

TEST_P(Order, WorkOutlivesItsQueueAndItsInputs) {
  count_up(device.create_queue(), total, device.upload(std::vector<int>(large, 1)), 30);
  device.wait();
  EXPECT_TRUE(same(total.download(), want));
  count_up(device.create_queue(), total, ones, 30);
  device.wait();
  EXPECT_TRUE(same(total.download(), want));
}

TEST_P(Order, AnAsynchronousCopyKeepsItsHostMemoryAlive) {
  const Queue queue = device.default_queue();
  count_up(queue, total, ones, 10);
  {
    auto source = device.allocate_pinned<int>(large);
    std::ranges::copy(want, source.begin());
    total.upload_async(queue, source);
    auto unread = device.allocate_pinned<int>(large);
    total.download_async(queue, unread);
  }
  auto successor = device.allocate_pinned<int>(large);
  std::ranges::fill(successor, 7);
  EXPECT_TRUE(same(total.download(), want));
  EXPECT_EQ(std::ranges::count(successor, 7), std::ssize(successor));
}

TEST_P(Order, EventsMeasureTheWorkBetweenThem) {
  const Queue queue = device.default_queue();
  const auto before = std::chrono::steady_clock::now();
  const ferry::Event start = queue.record();
  count_up(queue, total, ones, 30);
  const ferry::Event end = queue.record();
  const double seconds = end.seconds_since(start);
  const std::chrono::duration<double> on_host = std::chrono::steady_clock::now() - before;
  EXPECT_GT(seconds, 20e-6) << "no device moves a gigabyte so fast";
  EXPECT_LT(seconds, 1.1 * on_host.count());
  EXPECT_TRUE(start.done() && end.done());
  EXPECT_EQ(queue.device(), device);
}

TEST_P(Queues, PipelineThroughPartsOfPinnedMemory) {
  constexpr std::size_t part = 10'001;
  const std::vector<int> values = random.numbers<int>(4 * part);
  auto in = device.allocate_pinned<int>(values.size());
  auto out = device.allocate_pinned<int>(values.size());
  std::ranges::copy(values, in.begin());
  const std::array queues{device.create_queue(), device.create_queue()};
  std::array buffers{device.allocate<int>(part), device.allocate<int>(part)};
  for (std::size_t i = 0; i < 4; ++i) {
    buffers[i % 2].upload_async(queues[i % 2], std::span(in).subspan(i * part, part));
    buffers[i % 2].download_async(queues[i % 2], std::span(out).subspan(i * part, part));
  }
  queues[0].wait();
  queues[1].record().wait();
  EXPECT_TRUE(same(out, values));
}

TEST_P(Queues, RefuseAnAsynchronousCopyOfOrdinaryMemory) {
  Buffer<int> buffer = device.allocate<int>(8);
  std::vector<int> ordinary(8);
  auto pinned = device.allocate_pinned<int>(8);
  const Queue queue = device.default_queue();
  EXPECT_REFUSED(buffer.upload_async(queue, ordinary), "allocate_pinned");
  EXPECT_REFUSED(buffer.download_async(queue, ordinary), "allocate_pinned");
  EXPECT_REFUSED(buffer.download_async(queue, {pinned.data() + 1, 8}), "allocate_pinned");
}

TEST_P(Queues, ServeManyThreadsAtOnce) {
  need_kernels();
  const auto work = [&](std::size_t thread) {
    test::Random own(thread);
    const Queue queue = thread % 2 == 0 ? device.default_queue() : device.create_queue();
    for (int round = 0; round < 10; ++round) {
      const std::size_t side = own.between(17, 600);
      const std::vector<unsigned> values = own.numbers<unsigned>(side * side);
      Buffer<unsigned> a = device.upload(values);
      Buffer<unsigned> b = device.allocate<unsigned>(values.size());
      ferry::transpose(queue, b, a, side, side);
      ferry::add(queue, b, b, a);
      std::vector<unsigned> got(values.size());
      b.download(queue, got);
      std::vector<unsigned> want = values;
      for (std::size_t i = 0; i < want.size(); ++i) want[i] += values[i % side * side + i / side];
      EXPECT_TRUE(same(got, want)) << "thread " << thread;
    }
  };
  std::array<std::jthread, 6> threads;
  for (std::size_t i = 0; i < threads.size(); ++i) threads[i] = std::jthread(work, i);
}

TEST_P(Queues, AViewOutlivesItsBuffer) {
  const ferry::View<int> view = device.upload(std::array{1, 2, 3}).view(1, 2);
  EXPECT_THAT(view.download(), testing::ElementsAre(2, 3));
}

// NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move): the point of the test.
TEST_P(Queues, WhatWasMovedFromSaysSo) {
  Buffer<int> buffer = device.allocate<int>(4);
  Buffer<int> new_buffer = std::move(buffer);
  Queue queue = device.create_queue();
  const Queue new_queue = std::move(queue);
  EXPECT_EQ(buffer.size(), 0U);
  EXPECT_REFUSED(buffer.fill(0), "moved from");
  EXPECT_REFUSED(ferry::copy(new_buffer, buffer), "the source was moved from");
  EXPECT_REFUSED(queue.wait(), "Queue was moved from");
  EXPECT_REFUSED(new_buffer.fill(queue, 0), "Queue was moved from");
}
// NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)

}  // namespace
