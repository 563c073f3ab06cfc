// Selftest and bench are worth something only if they fail on a device that is wrong.
#include <algorithm>

#include "cli/bench/bench.hpp"
#include "cli/selftest/selftest.hpp"
#include "support/expect.hpp"
#include "support/mock_device.hpp"

namespace ferry::cli {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using enum CheckResult::Outcome;

class OnMockDevice : public testing::Test {
 protected:
  std::vector<std::string> checks_that(CheckResult::Outcome outcome) const {
    std::vector<std::string> names;
    for (const CheckResult& result : selftest(device, 1)) {
      if (result.outcome == outcome) names.push_back(result.check);
    }
    return names;
  }

  void drop(std::string_view dropped) {
    behavior->before = [=](std::string_view call) { return call != dropped; };
  }

  const std::shared_ptr<test::MockBehavior> behavior = std::make_shared<test::MockBehavior>();
  const Device device = test::mock_device(behavior);
};

using Selftest = OnMockDevice;

TEST_F(Selftest, PassesOnASoundDevice) {
  EXPECT_THAT(checks_that(passed), ElementsAre("copy", "wait", "scalar-add", "vector-add",
                                               "transpose", "nested-struct"));
}

TEST_F(Selftest, FailsEveryCheckIfOneByteIsWrong) {
  behavior->corrupt_at = 0.0;
  EXPECT_THAT(checks_that(passed), IsEmpty());
  // A Mirror has padding, in which a wrong byte does no harm.
  for (const double place : {0.37, 1.0}) {
    behavior->corrupt_at = place;
    EXPECT_THAT(checks_that(failed),
                testing::IsSupersetOf({"copy", "wait", "scalar-add", "vector-add", "transpose"}));
  }
  EXPECT_SAYS(selftest(device, 1).front().detail, "1 of 1,000,003 elements differs",
              "first at 1000002");
}

TEST_F(Selftest, IsNotFooledByTheLastRunsResults) {
  ASSERT_THAT(checks_that(failed), IsEmpty());
  drop("launch");
  EXPECT_THAT(checks_that(failed),
              ElementsAre("scalar-add", "vector-add", "transpose", "nested-struct"));
  drop("copy");
  EXPECT_THAT(checks_that(failed), ElementsAre("copy", "wait"));
  drop("download");
  EXPECT_THAT(checks_that(passed), IsEmpty());
}

TEST_F(Selftest, FailsIfAWaitReturnsEarly) {
  behavior->finishes_early = true;
  EXPECT_THAT(checks_that(failed), ElementsAre("wait"));
  EXPECT_SAYS(selftest(device, 1)[1].detail, "waiting for the queue returned before");
}

TEST_F(Selftest, SkipsOnlyWhatADeviceCannotDo) {
  for (const Error::Kind kind : {Error::Kind::system, Error::Kind::unsupported}) {
    behavior->before = [=](std::string_view call) {
      if (call == "launch") throw Error({.kind = kind, .problem = "no"});
      return true;
    };
    EXPECT_THAT(checks_that(kind == Error::Kind::system ? failed : skipped),
                ElementsAre("scalar-add", "vector-add", "transpose", "nested-struct"));
  }
}

class Bench : public OnMockDevice {
 protected:
  const BenchOptions options{.samples = 1, .working_set_bytes = 1 << 20};
  const Device small = test::mock_device(behavior, [](DeviceInfo& info) {
    info.cache_bytes = 0;
    info.memory_bytes = 64 << 20;
  });

  std::vector<bool> verified() const {
    std::vector<bool> verdicts;
    for (const Measurement& result :
         {bench_upload(small, 1 << 18, options), bench_download(small, 1 << 18, options),
          bench_add(small, 50'000, options),
          bench_permute(small, {"f16", 2, {20, 30, 100}, {2, 0, 1}}, options),
          bench_launch(small, options)}) {
      verdicts.push_back(result.mismatch.empty());
    }
    return verdicts;
  }
};

TEST_F(Bench, VerifiesWhatItTimes) {
  EXPECT_THAT(verified(), ElementsAre(true, true, true, true, true));
  drop("launch");
  EXPECT_THAT(verified(), ElementsAre(true, true, false, false, false));
  drop("copy");
  EXPECT_THAT(verified(), ElementsAre(true, true, false, false, true));
  drop("nothing");
  behavior->corrupt_at = 0.5;
  EXPECT_THAT(verified(), testing::Each(false));
}

TEST_F(Bench, VerifiesAMirrorsRoundTrip) {
  EXPECT_EQ(bench_mirror(small, 100, options).mismatch, "");
  drop("launch");
  EXPECT_NE(bench_mirror(small, 100, options).mismatch, "");
}

TEST_F(Bench, SkipsACaseTooLargeForTheDevice) {
  EXPECT_FAILS(bench_permute(small, {"f32", 4, {4096, 4096}, {1, 0}}, options), unsupported,
               "192 MiB");
}

TEST(Measurement, ComparesBytesASecondOrElseTime) {
  EXPECT_DOUBLE_EQ((Measurement{{{2, 0}, 300}, {{1, 0}, 200}, "", ""}.ratio()), 0.75);
  EXPECT_DOUBLE_EQ((Measurement{{{5, 0}, 0}, {{4, 0}, 0}, "", ""}.ratio()), 0.8);
}

}  // namespace
}  // namespace ferry::cli
