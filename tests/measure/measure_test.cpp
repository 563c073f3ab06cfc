#include <ferry/ferry.hpp>
#include <thread>

#include "backends/cpu/cpu.hpp"
#include "support/expect.hpp"
#include "support/mock_device.hpp"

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

TEST(Measure, UsesTheHostsClockWhereTheDevicesShowsNoTime) {
  const auto behavior = std::make_shared<test::MockBehavior>();
  behavior->has_stopped_clock = true;
  const Queue queue = test::mock_device(behavior, {}, backend::cpu::open).default_queue();
  const Work nap = [](std::size_t) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); };
  EXPECT_GE(measure(queue, {nap}, {.samples = 3, .runs_per_sample = 2}).front().seconds, 1e-3);
}

}  // namespace
}  // namespace ferry
