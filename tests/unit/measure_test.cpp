#include <ferry/ferry.hpp>

#include "support/expect.hpp"

namespace ferry {
namespace {

TEST(Measure, RunsTheContendersInTurns) {
  const Queue queue = Device::open("cpu").default_queue();
  std::string order;
  const auto contender = [&](char name) -> Work {
    return [&order, name](std::size_t run) { order += name + std::to_string(run); };
  };
  EXPECT_EQ(
      measure(queue, {contender('a'), contender('b')}, {.samples = 1, .runs_per_sample = 2}).size(),
      2U);
  const std::string round = "a1a0a1b1b0b1";
  EXPECT_EQ(order, round + round + round);
  EXPECT_REFUSED(measure(queue, {}, {.samples = 0}), "at least one sample");
}

}  // namespace
}  // namespace ferry
