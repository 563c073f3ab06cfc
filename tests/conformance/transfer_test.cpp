#include <thread>

#include "support/devices.hpp"

namespace {

using ferry::Rect;
using test::Bytes;
using test::same;

constexpr std::size_t mib = 1 << 20;

ON_EVERY_DEVICE(Transfer, test::OnDevice);

std::size_t reach(const Rect& rect, std::size_t pitch) {
  return (rect.height - 1) * pitch + rect.width;
}

Bytes copied(std::span<const std::uint8_t> to, std::span<const std::uint8_t> from,
             const Rect& rect) {
  Bytes result(to.begin(), to.end());
  for (std::size_t row = 0; row < rect.height; ++row) {
    std::copy_n(&from[row * rect.from_pitch], rect.width, &result[row * rect.to_pitch]);
  }
  return result;
}

void check_strided(const ferry::Device& device, test::Random& random, const Rect& rect) {
  SCOPED_TRACE(testing::Message() << rect.width << " x " << rect.height << ", pitches "
                                  << rect.to_pitch << " and " << rect.from_pitch);
  const std::size_t to_bytes = reach(rect, rect.to_pitch);
  const Bytes from = random.bytes(reach(rect, rect.from_pitch));
  test::Guarded uploaded(device, random, random.between(0, 300), to_bytes);
  uploaded.as<std::uint8_t>().upload(from, rect);
  EXPECT_TRUE(uploaded.holds(copied(uploaded.initial(), from, rect)));

  test::Guarded source(device, random, random.between(0, 300), from.size());
  Bytes downloaded(uploaded.initial().begin(), uploaded.initial().end());
  const Bytes want = copied(downloaded, source.initial(), rect);
  source.as<std::uint8_t>().download(downloaded, rect);
  EXPECT_TRUE(same(downloaded, want));
  ferry::copy(uploaded.as<std::uint8_t>(), source.as<std::uint8_t>(), rect);
  EXPECT_TRUE(uploaded.holds(want));
}

TEST_P(Transfer, StridedCopiesAgreeWithALoop) {
  for (int round = 0; round < 60; ++round) {
    const std::size_t width = random.between(1, 200);
    const auto pitch = [&] { return width + random.between(0, 1) * random.between(1, 70); };
    check_strided(device, random, {width, random.between(1, 50), pitch(), pitch()});
  }
  check_strided(device, random, {4099, 4100, 4200, 4111});
}

TEST_P(Transfer, StridedCopiesCountElementsAndMayBeAsynchronous) {
  ferry::Buffer<int> image = device.upload(std::array{0, 0, 0, 0, 0, 0});
  ferry::Pinned<int> pinned = device.allocate_pinned<int>(4);
  std::ranges::copy(std::array{1, 2, 3, 4}, pinned.begin());
  const ferry::Queue queue = device.create_queue();
  image.view(1, 5).upload_async(queue, pinned, Rect{.width = 2, .height = 2, .to_pitch = 3});
  image.view(2, 4).download_async(queue, pinned, Rect{.width = 1, .height = 2, .from_pitch = 3});
  queue.wait();
  EXPECT_THAT(pinned, testing::ElementsAre(2, 4, 3, 4));
  ferry::copy(image, image.view(2, 4), Rect{1, 2, 3, 3});
  EXPECT_THAT(image.download(), testing::ElementsAre(2, 1, 2, 4, 3, 4));
  ferry::copy(image, image.view(2, 4), Rect{1, 2, 1, 3});
  EXPECT_THAT(image.download(), testing::ElementsAre(2, 4, 2, 4, 3, 4));
}

TEST_P(Transfer, RefusesARectangleThatDoesNotFit) {
  ferry::Buffer<int> image = device.upload(std::vector(10, 1));
  std::vector<int> host(10, 2);
  EXPECT_REFUSED(image.upload(host, Rect{3, 3, 4}), "3 rows of 3 at a pitch of 4",
                 "the device has 10");
  EXPECT_REFUSED(image.download(host, Rect{3, 2, 2}),
                 "pitch of the host, 2, is less than the width");
  EXPECT_REFUSED(image.download(host, Rect{2, SIZE_MAX, SIZE_MAX}), "past the end");
  EXPECT_REFUSED(ferry::copy(image, image.view(3, 7), Rect{2, 2, 4, 4}), "overlap");
  image.upload(host, Rect{0, 99});
  EXPECT_THAT(image.download(), testing::Each(1));
  EXPECT_THAT(host, testing::Each(2));
}

TEST_P(Transfer, TheRingGrowsOnlyAsNeededAndKeepsToItsLimit) {
  const Bytes sent = random.bytes(33 * mib + 7);
  ferry::Buffer<std::uint8_t> buffer = device.allocate<std::uint8_t>(sent.size());
  for (const std::size_t limit : {std::size_t{0}, 3 * mib, 7 * mib, SIZE_MAX}) {
    device.limit_staging(limit);
    buffer.fill(0);
    buffer.upload(sent);
    EXPECT_TRUE(same(buffer.download(), sent));
    EXPECT_LE(device.staging_bytes(), std::min(limit, sent.size() / 2));
    if (info.unified_memory) {
      EXPECT_EQ(device.staging_bytes(), 0U);
    }
  }
}

TEST_P(Transfer, ThreadsMayTransferAtOnce) {
  const auto round_trips = [&](std::uint64_t seed) {
    test::Random own(seed);
    const ferry::Queue queue = seed % 2 == 0 ? device.default_queue() : device.create_queue();
    for (const std::size_t size : {17 * mib + seed, std::size_t{100}, 18 * mib}) {
      const std::vector sent = own.numbers<std::uint64_t>(size / 8);
      std::vector<std::uint64_t> got(sent.size());
      ferry::Buffer<std::uint64_t> buffer = device.allocate<std::uint64_t>(sent.size());
      buffer.fill(queue, 1);
      buffer.upload(queue, sent);
      buffer.download(queue, got);
      EXPECT_TRUE(same(got, sent));
    }
  };
  std::vector<std::jthread> threads;
  for (std::uint64_t seed = 0; seed < 4; ++seed) threads.emplace_back(round_trips, seed);
}

TEST_P(Transfer, AnyQueueSeesAnUploadThatHasReturned) {
  ferry::Buffer<int> busy = device.allocate<int>(4 * mib);
  ferry::Buffer<int> buffer = device.allocate<int>(3000);
  const ferry::Queue other = device.create_queue();
  std::vector<int> host(buffer.size());
  for (int round = 1; round < 100; ++round) {
    if (round % 10 == 0) busy.fill(round);
    std::ranges::fill(host, round);
    buffer.upload(host);
    std::ranges::fill(host, 0);
    buffer.download(other, host);
    ASSERT_THAT(host, testing::Each(round));
  }
}

}  // namespace
