// Fails each call to a backend in turn. The sanitized run also sees what memory that leaks.
#include <atomic>
#include <mutex>
#include <set>

#include "backends/cpu/cpu.hpp"
#include "support/expect.hpp"
#include "support/mock_device.hpp"
#include "support/workload.hpp"

namespace ferry {
namespace {

struct Setting {
  const char* name;
  std::unique_ptr<backend::Device> (*open)(std::size_t);
  bool is_unified;
  std::size_t count;
};

std::ostream& operator<<(std::ostream& out, const Setting& setting) { return out << setting.name; }

class Injection : public testing::TestWithParam<Setting> {
 protected:
  Device open() const {
    behavior->maps = GetParam().is_unified;
    const auto edit = [](DeviceInfo& info) { info.unified_memory = GetParam().is_unified; };
    return test::mock_device(behavior, edit, GetParam().open);
  }

  /// Fails the calls from `first` up to `last`. False if the chore makes no such call.
  bool survives(const test::Chore& chore, std::size_t first, std::size_t last) {
    std::atomic<std::size_t> calls = 0;
    std::string failed;
    behavior->before = [&](std::string_view call) {
      const std::size_t number = calls++;
      if (number < first || number >= last) return true;
      if (number == first) failed = call;
      throw Error({.kind = Error::Kind::system, .problem = "injected"});
    };
    std::optional<Device> device;
    bool has_thrown = false;
    try {
      chore.run(device.emplace(open()), GetParam().count);
      device->wait();
    } catch (const Error& error) {
      has_thrown = true;
      EXPECT_SAYS(error.what(), "injected");
    }
    behavior->before = test::MockBehavior().before;
    SCOPED_TRACE(testing::Message() << chore.name << ", call " << first << ": " << failed);
    // With no pinned memory to stage it in, a copy is made directly, and a cached kernel that does
    // not load is compiled again. The chore has checked its result.
    EXPECT_EQ(has_thrown || failed == "pin" || failed == "load", !failed.empty());
    if (device && last == first + 1) expect_usable(*device, chore);
    device.reset();
    EXPECT_EQ(behavior.use_count(), 1) << "some of the backend's objects are left";
    failed_calls.insert(failed);
    return !failed.empty();
  }

  static void expect_usable(const Device& device, const test::Chore& chore) {
    try {
      device.wait();
    } catch (const Error& error) {
      EXPECT_SAYS(error.what(), "injected");  // A destructor had met it.
    }
    EXPECT_NO_THROW(chore.run(device, 64));
  }

  const std::shared_ptr<test::MockBehavior> behavior = std::make_shared<test::MockBehavior>();
  std::set<std::string> failed_calls;
};

INSTANTIATE_TEST_SUITE_P(, Injection,
                         testing::Values(Setting{"unified", backend::cpu::open, true, 1000},
                                         Setting{"staged", backend::cpu::open, false, 4'200'000},
                                         Setting{"queued", backend::opencl::open, false, 1000}),
                         [](const auto& setting) { return setting.param.name; });

TEST_P(Injection, GivesAnErrorAndNoLeakOrWrongData) {
  for (const test::Chore& chore : test::chores()) {
    // The others' large copies take the same ways as these.
    if (GetParam().count > 1000 && chore.name != "copy" && chore.name != "rows") continue;
    for (std::size_t call = 0; survives(chore, call, call + 1); ++call)
      survives(chore, call, SIZE_MAX);
  }
  EXPECT_THAT(failed_calls, testing::IsSupersetOf({"allocate", "upload", "download", "finish"}));
}

/// A device whose work never looks done, so that only a wait makes it safe to free memory.
class AfterAFailure : public testing::Test {
 protected:
  void fail_each(std::string_view failing) {
    behavior->before = [this, failing](std::string_view call) {
      calls.emplace_back(call);
      if (call == failing) throw Error({.kind = Error::Kind::system, .problem = "injected"});
      return call != "poll";
    };
  }

  void start_a_copy(const Queue& queue) const {
    Pinned<int> host = device.allocate_pinned<int>(1000);
    device.upload(std::vector<int>(host.size())).download_async(queue, host);
  }

  std::vector<std::string> calls;
  const std::shared_ptr<test::MockBehavior> behavior = std::make_shared<test::MockBehavior>();
  const Device device = test::mock_device(behavior, {}, backend::cpu::open);
};

TEST_F(AfterAFailure, ToPollACopyItIsWaitedFor) {
  fail_each("poll");
  start_a_copy(device.default_queue());
  EXPECT_THAT(calls, testing::Contains("wait"));
  EXPECT_THROW(device.wait(), Error);
}

TEST_F(AfterAFailure, ToMarkTheEndOfAQueueItIsWaitedFor) {
  fail_each("record");
  device.create_queue();
  EXPECT_THAT(calls, testing::ElementsAre("create queue", "record", "finish"));
  EXPECT_THROW(device.wait(), Error);
}

TEST_F(AfterAFailure, OfOneWaitTheOthersStillHappen) {
  const std::array queues{device.create_queue(), device.create_queue()};
  fail_each("nothing");
  for (const Queue& queue : queues) start_a_copy(queue);
  for (const std::string_view failing : {"finish", "wait"}) {
    calls.clear();
    fail_each(failing);
    EXPECT_THROW(device.wait(), Error);
    EXPECT_THAT(calls, testing::Contains("finish").Times(3)) << failing;
    EXPECT_THAT(calls, testing::Contains("wait").Times(2)) << failing;
  }
}

}  // namespace
}  // namespace ferry
