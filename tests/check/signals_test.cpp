#include "check/rules/races/signals.hpp"

#include <gtest/gtest.h>

#include <random>

#include "check/fresh_memory.hpp"

namespace ferry::check {
namespace {

TEST(Signals, AgreeWithVectorClocks) {
  constexpr std::size_t count = 6;
  struct Known {
    Knowledge set = no_knowledge;
    std::array<Time, count> clock{};  ///< For each flag, its latest release.
  };
  const auto add_clock = [](Known& to, const Known& from) {
    std::ranges::transform(to.clock, from.clock, to.clock.begin(), std::ranges::max);
  };
  std::mt19937 random(5);
  for (int round = 0; round < 100; ++round) {
    Signals signals;
    std::array<Known, count> threads{};
    std::array<Known, count> flags{};
    for (Time now = 1; now < 60; ++now) {
      Known& thread = threads[random() % count];
      const std::size_t which = random() % count;
      Known& flag = flags[which];
      if (random() % 2 == 0) {
        flag.set = signals.release(static_cast<Chain>(which + 1), now, flag.set, thread.set);
        add_clock(flag, thread);
        flag.clock[which] = now;
      } else {
        thread.set = signals.join(thread.set, flag.set);
        add_clock(thread, flag);
      }
      const std::size_t asked = random() % count;
      const Time from = 1 + random() % now;
      int patience = 1000;
      ASSERT_EQ(signals.has(thread.set, static_cast<Chain>(asked + 1), from, patience),
                thread.clock[asked] >= from);
    }
    EXPECT_FALSE(signals.take_has_given_up());
  }
}

TEST(Signals, SayWhenASearchGaveUp) {
  Signals signals;
  const Chain chain = signals.open_chain();
  Knowledge known = no_knowledge;
  for (Time now = 1; now < 20; ++now) known = signals.release(chain, now, known, no_knowledge);
  int patience = 5;
  EXPECT_TRUE(signals.has(known, signals.open_chain(), 1, patience));
  EXPECT_TRUE(signals.take_has_given_up());
  EXPECT_FALSE(signals.take_has_given_up());
}

TEST(FreshMemory, ShowsExactlyTheLongRunsThatWereNotSet) {
  using Runs = std::vector<std::pair<std::size_t, std::size_t>>;
  constexpr std::size_t least = 128;
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    alignas(8) std::array<std::byte, 2048> block{};
    fill_as_fresh(block.data(), block.size());
    const std::span bytes = std::span(block).subspan(4 * (random() % 4));
    Runs wanted;
    for (std::size_t at = 0; at < bytes.size();) {
      const std::size_t end = std::min(at + 4 * (random() % 64), bytes.size());
      if (end - at >= least) wanted.emplace_back(at, end);
      at = std::min(end + 4 * (1 + random() % 8), bytes.size());
      std::ranges::fill(bytes.subspan(end, at - end), std::byte{0});
    }
    Runs found;
    for_each_fresh_run(
        bytes, reinterpret_cast<std::uintptr_t>(bytes.data()), fresh_word, least,
        [&](std::size_t first, std::size_t last) { found.emplace_back(first, last); });
    ASSERT_EQ(found, wanted);
  }
}

}  // namespace
}  // namespace ferry::check
