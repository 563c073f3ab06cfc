// Runs under ThreadSanitizer, with FERRY_THREADS=4 so that copies are staged from 4 MiB on.
#include <atomic>
#include <ferry/ferry.hpp>
#include <numeric>
#include <thread>

#include "runtime/races/bus.hpp"
#include "support/expect.hpp"

namespace {

using Words = std::vector<std::uint64_t>;

constexpr std::size_t mib = 1 << 20;

Words words(std::size_t bytes, std::uint64_t first) {
  Words values(bytes / 8);
  std::iota(values.begin(), values.end(), first << 32);
  return values;
}

class OnBus : public testing::Test {
 protected:
  std::size_t count_calls(const std::function<void()>& work) {
    const std::size_t before = copies;
    work();
    return copies - before;
  }

  /// Fails each call of `work` in turn, until it makes no more.
  void fail_each_call(const std::function<void()>& work,
                      const std::function<void()>& after_failure) {
    for (int spared = 0;; ++spared) {
      calls_until_failure = spared;
      try {
        work();
        EXPECT_GE(calls_until_failure.exchange(-1), 0) << "a failure went unreported";
        EXPECT_GT(spared, 0);
        return;
      } catch (const ferry::Error& error) {
        EXPECT_SAYS(error.what(), "bus", "injected");
        after_failure();
      }
    }
  }

  std::atomic<std::size_t> copies = 0;
  std::atomic<int> calls_until_failure = -1;
  std::atomic<bool> can_pin = true;
  const ferry::Device device = test::bus_device([this](std::string_view call) {
    if (call == "upload" || call == "download") ++copies;
    if (call == "pin" && !can_pin) throw ferry::Error({.kind = test::Kind::out_of_memory});
    if (calls_until_failure-- == 0)
      throw ferry::Error({.kind = test::Kind::system, .problem = "injected"});
  });
};

TEST_F(OnBus, LargeOrdinaryMemoryIsStaged) {
  const Words sent = words(5 * mib, 1);
  ferry::Buffer<std::uint64_t> buffer = device.allocate<std::uint64_t>(sent.size());
  ferry::Pinned<std::uint64_t> pinned = device.allocate_pinned<std::uint64_t>(sent.size());
  EXPECT_EQ(count_calls([&] { buffer.view(0, mib / 8).upload(std::span(sent).first(mib / 8)); }),
            1U);
  EXPECT_EQ(count_calls([&] { buffer.download(pinned); }), 1U);
  EXPECT_EQ(device.staging_bytes(), 0U);

  can_pin = false;
  EXPECT_EQ(count_calls([&] { buffer.upload(sent); }), 1U);
  can_pin = true;
  EXPECT_GT(count_calls([&] { buffer.upload(sent); }), 4U);
  EXPECT_EQ(device.staging_bytes(), 2 * mib);
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(buffer.download() == sent);
  EXPECT_EQ(device.staging_bytes(), 6 * mib);

  device.limit_staging(0);
  EXPECT_EQ(device.staging_bytes(), 0U);
  EXPECT_EQ(count_calls([&] { buffer.upload(sent); }), 1U);
}

TEST_F(OnBus, ASmallDownloadTakesOneBlockAndCanDoWithout) {
  const Words sent = words(mib + 8, 9);
  const ferry::Buffer<std::uint64_t> buffer = device.upload(sent);
  const auto staging_after = [&](std::size_t bytes) {
    Words got(bytes / 8);
    EXPECT_EQ(count_calls([&] { buffer.view(0, got.size()).download(got); }), 1U);
    EXPECT_TRUE(got == words(bytes, 9));
    return device.staging_bytes();
  };
  EXPECT_EQ(staging_after(mib + 8), 0U);
  can_pin = false;
  EXPECT_EQ(staging_after(8), 0U);
  can_pin = true;
  EXPECT_EQ(staging_after(8), 2 * mib);
  EXPECT_EQ(staging_after(mib), 2 * mib);
}

TEST_F(OnBus, ThreadsShareTheRingWhileItsLimitChanges) {
  const auto round_trips = [&](std::uint64_t seed) {
    const ferry::Queue queue = seed % 2 == 0 ? device.default_queue() : device.create_queue();
    for (const std::size_t bytes :
         {4 * mib + 8 * seed, std::size_t{800}, 7 * mib, std::size_t{30'000}}) {
      const Words sent = words(bytes, seed);
      Words got(sent.size());
      device.upload(sent).download(queue, got);
      EXPECT_TRUE(got == sent);
      device.limit_staging(seed * 3 * mib);
    }
  };
  std::vector<std::jthread> threads;
  for (std::uint64_t seed = 0; seed < 4; ++seed) threads.emplace_back(round_trips, seed);
}

TEST_F(OnBus, AStagedCopyFollowsTheQueuesEarlierWork) {
  const Words sent = words(4 * mib, 2);
  ferry::Buffer<std::uint64_t> first = device.allocate<std::uint64_t>(sent.size());
  ferry::Buffer<std::uint64_t> second = device.allocate<std::uint64_t>(sent.size());
  first.upload(words(4 * mib, 3));
  ferry::copy(second, first);
  first.upload(sent);
  EXPECT_TRUE(second.download() == words(4 * mib, 3));
  ferry::copy(second, first);
  EXPECT_TRUE(second.download() == sent);
}

TEST_F(OnBus, StridedRowsAreStagedOnBothSides) {
  const ferry::Rect up{.width = 1001, .height = 600, .to_pitch = 1003, .from_pitch = 1002};
  const Words sent = words(600UL * 1002 * 8, 4);
  ferry::Buffer<std::uint64_t> buffer = device.allocate<std::uint64_t>(600 * 1003);
  buffer.upload(sent, up);
  EXPECT_GT(device.staging_bytes(), 0U);
  Words got(sent.size());
  buffer.download(got, ferry::Rect{up.width, up.height, up.from_pitch, up.to_pitch});
  for (std::size_t gap = 1001; gap < got.size(); gap += 1002) got[gap] += sent[gap];
  EXPECT_TRUE(got == sent);
}

TEST_F(OnBus, SmallUploadsNeverReuseRoomThatIsStillToBeRead) {
  ferry::Buffer<std::uint64_t> buffer = device.allocate<std::uint64_t>(100 * 4096);
  const Words sent = words(buffer.size_bytes(), 5);
  buffer.fill(0);
  for (std::size_t at = 0; at < sent.size(); at += 4096)
    buffer.view(at, 4096).upload(Words(&sent[at], &sent[at] + 4096));
  Words got(sent.size());
  buffer.download(device.create_queue(), got);
  EXPECT_TRUE(got == sent);
}

TEST_F(OnBus, AFailedCopyLeavesTheDeviceUsable) {
  for (const std::size_t bytes : {std::size_t{64}, 4 * mib}) {
    const Words sent = words(bytes, 6);
    fail_each_call([&] { EXPECT_TRUE(device.upload(sent).download() == sent); }, [] {});
  }
}

TEST_F(OnBus, AMirrorTakesOneAllocationAndOneTransferEachWay) {
  std::vector<Words> rows(1000, words(80, 7));
  calls_until_failure = 2;
  ferry::Mirror mirror(device, rows);
  calls_until_failure = -1;
  EXPECT_EQ(count_calls([&] { mirror.pull(); }), 1U);
  calls_until_failure = 1;
  mirror.push();
}

TEST_F(OnBus, AFailedPullLeavesTheHostAsItWas) {
  const std::vector<Words> sent(3000, words(1600, 8));
  const std::vector<Words> blank(3000, Words(200));
  std::vector<Words> rows = sent;
  ferry::Mirror mirror(device, rows);
  for (Words& row : rows) std::ranges::fill(row, 0);
  fail_each_call([&] { mirror.pull(); }, [&] { EXPECT_TRUE(rows == blank); });
  EXPECT_TRUE(rows == sent);
}

}  // namespace
