// What the runtime does on devices that this machine does not have.
#include <ferry/ferry.hpp>

#include "runtime/device_state.hpp"
#include "support/data.hpp"
#include "support/expect.hpp"
#include "support/mock_device.hpp"
#include "support/permutes.hpp"

namespace ferry {
namespace {

class Faults : public testing::Test {
 protected:
  void launch(const Queue& queue, const char* name) const {
    program.kernel(name).launch(queue, Grid::of(1, 1));
  }

  void fail_waits(bool lost) {
    behavior->before = [=](std::string_view call) {
      if (call == "finish")
        throw Error({.kind = Error::Kind::fault, .problem = "it broke", .device_lost = lost});
      return true;
    };
  }

  const std::shared_ptr<test::MockBehavior> behavior = std::make_shared<test::MockBehavior>();
  const Device device = test::mock_device(behavior);
  const Program program =
      device.compile("kernel void a() {} kernel void b() {} kernel void c() {}");
  const Queue first = device.default_queue();
  const Queue second = device.create_queue();
};

TEST_F(Faults, ListTheKernelsThatNoWaitHasCleared) {
  launch(first, "a");
  launch(second, "c");
  first.wait();
  launch(first, "b");
  launch(first, "b");
  fail_waits(true);
  EXPECT_FAILS(first.wait(), fault, "opencl:0: it broke", "since the last wait: c, b.",
               "The device is lost");
}

TEST_F(Faults, AreClearedUpToAnEventThatWasWaitedFor) {
  launch(first, "a");
  const Event event = first.record();
  launch(first, "b");
  event.wait();
  fail_waits(false);
  EXPECT_FAILS(device.allocate<int>(1).download(), fault, "since the last wait: b.",
               "still usable");
}

TEST_F(Faults, OfAQueueThatIsGoneAreClearedByWaitingForTheDevice) {
  launch(device.create_queue(), "a");
  device.wait();
  fail_waits(true);
  EXPECT_FAILS(device.wait(), fault, "no kernel since the last wait");
}

TEST(InFlight, LetsGoOfFailedWorkAndKeepsItsFailureForOneReport) {
  struct Failed final : backend::Event {
    bool done() const override { throw Error({.kind = Error::Kind::fault, .problem = "it broke"}); }
    void wait() const override { done(); }
    double seconds_since(const backend::Event&) const override { return 0; }
  };
  const auto resource = std::make_shared<int>();
  detail::InFlight in_flight;
  in_flight.add(std::make_shared<Failed>(), resource);
  EXPECT_EQ(resource.use_count(), 1);
  EXPECT_FAILS(in_flight.throw_kept_failure(), fault, "it broke");
  EXPECT_NO_THROW(in_flight.throw_kept_failure());
}

TEST(LifetimesDeathTest, SimPrintsAFindingThatNothingWaitedFor) {
  const auto run = [] {
    {
      const Device sim = detail::make_device(backend::cpu::open_sim(0));
      Buffer<int> out = sim.allocate<int>(1);
      sim.compile("__global__ void k(int* out) { out[1] = 1; }")
          .kernel("k")
          .launch(Grid::of(1, 1), out);
    }
    std::_Exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "nothing has waited.*out-of-bounds");
}

TEST(LifetimesDeathTest, OperationsStillWorkAtExit) {
  static constexpr auto turn = [] {
    const Device cpu = Device::open("cpu");
    Buffer<char> out = cpu.allocate<char>(1 << 18);
    transpose(out, cpu.upload(std::vector<char>(1 << 18, 42)), 512, 512);
    return out.download().back();
  };
  const auto run = [] {
    std::atexit([] { std::_Exit(turn()); });
    std::exit(turn() + 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(42), "");
}

TEST(LaunchLog, KeepsTheLatestWhenThereAreTooMany) {
  const Device cpu = Device::open("cpu");
  detail::LaunchLog log;
  for (int i = 0; i < 1000; ++i) log.add(detail::state_of(cpu)->default_queue(), std::to_string(i));
  const std::vector<std::string> suspects = log.suspects();
  EXPECT_EQ(suspects.size(), 33U);
  EXPECT_EQ(suspects.front(), "...");
  EXPECT_EQ(suspects.back(), "999");
}

TEST(SmallDevice, GetsBlocksAndTilesThatFit) {
  const auto behavior = std::make_shared<test::MockBehavior>();
  behavior->max_kernel_threads = 12;
  const Device device = test::mock_device(behavior, [](DeviceInfo& info) {
    info.max_block_threads = 48;
    info.max_block = {24, 24, 24};
    info.max_shared_bytes = 8192;
    info.has_fast_shared = true;
    info.has_double = false;
  });
  test::Random random(1);
  EXPECT_TRUE(test::permutes(device, random, {{37, 53}, {1, 0}, 4}));
  EXPECT_TRUE(test::permutes(device, random, {{371, 531}, {1, 0}, 4}));
  Buffer<unsigned> sums = device.upload(std::vector(1000, 21U));
  add(sums, sums, sums);
  EXPECT_THAT(sums.download(), testing::Each(42));

  Buffer<double> doubles = device.allocate<double>(1);
  EXPECT_FAILS(add(doubles, doubles, doubles), unsupported, "no float64");
}

TEST(Lifetimes, ADeviceStaysOpenWhileAnythingOfItsLives) {
  std::weak_ptr<test::MockBehavior> behavior;
  std::optional<Kernel> kernel;
  std::optional<View<int>> view;
  std::optional<Pinned<int>> pinned;
  std::optional<Event> event;
  {
    const auto strong = std::make_shared<test::MockBehavior>();
    const Device device = test::mock_device(strong);
    behavior = strong;
    kernel = device.compile("kernel void k(global int* x) { *x = 4; }").kernel("k");
    view = device.allocate<int>(1).view();
    pinned = device.allocate_pinned<int>(1);
    add(*view, *view, *view);
    event = device.create_queue().record();
  }
  kernel->launch(Grid::of(1, 1), *view);
  kernel.reset();
  view->download_async(view->device().default_queue(), *pinned);
  view->device().wait();
  view.reset();
  EXPECT_EQ((*pinned)[0], 4);
  pinned.reset();
  event->wait();
  EXPECT_FALSE(behavior.expired());
  event.reset();
  EXPECT_TRUE(behavior.expired()) << "and then it closes";
}

}  // namespace
}  // namespace ferry
