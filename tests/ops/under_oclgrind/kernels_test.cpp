// Ferry's own OpenCL kernels under Oclgrind, which reports races and stray accesses to a log.
#include <filesystem>

#include "cli/workloads/jagged_array.hpp"
#include "core/arithmetic.hpp"
#include "ops/permute/plan.hpp"
#include "support/conversions.hpp"
#include "support/expect.hpp"
#include "support/mock_device.hpp"
#include "support/permutes.hpp"
#include "support/reductions.hpp"
#include "support/scratch.hpp"

namespace {

class UnderOclgrind : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(OCLGRIND_LIBRARY)) GTEST_SKIP() << "Oclgrind is not installed";
  }

  /// What Oclgrind says of `work`. It starts its log afresh with each context.
  std::string report_on(const std::function<void(const ferry::Device&)>& work,
                        bool has_fast_shared = true) const {
    work(test::mock_device(std::make_shared<test::MockBehavior>(), [=](ferry::DeviceInfo& info) {
      EXPECT_SAYS(info.name, "Oclgrind");
      info.has_fast_shared = has_fast_shared;
    }));
    return folder_.read("log");
  }

  test::Random random{5};

 private:
  test::Scratch folder_;
  test::Variable library_{"FERRY_OPENCL_LIBRARY", OCLGRIND_LIBRARY};
  test::Variable log_{"OCLGRIND_LOG", folder_.write("log", "")};
  test::Variable races_{"OCLGRIND_DATA_RACES", "1"};
  test::Variable same_value_races_{"OCLGRIND_UNIFORM_WRITES", "1"};
};

TEST_F(UnderOclgrind, ARaceAndAnOverrunAreReported) {
  const auto faulty = [](const ferry::Device& device) {
    device.compile("__kernel void k(__global int* out) { out[get_global_id(0) / 2] = 1; }")
        .kernel("k")
        .launch(ferry::Grid::of(1, 4), device.allocate<int>(1).view());
  };
  EXPECT_SAYS(report_on(faulty), "data race", "Invalid write");
}

template <class T>
void check_add(const ferry::Device& device, test::Random& random) {
  for (const std::size_t skew : {0U, 1U}) {
    std::vector<T> values = random.numbers<T>(1002);
    ferry::Buffer<T> buffer = device.upload(values);
    ferry::add(buffer.view(1, 1001), buffer.view(1, 1001), device.upload(values).view(skew, 1001));
    for (std::size_t i = 1001; i > 0; --i) values[i] += values[i - 1 + skew];
    EXPECT_TRUE(test::same(buffer.download(), values));
  }
}

TEST_F(UnderOclgrind, AddIsClean) {
  EXPECT_EQ(report_on([&](const ferry::Device& device) {
              check_add<std::uint8_t>(device, random);
              check_add<float>(device, random);
            }),
            "");
}

TEST_F(UnderOclgrind, PermutingInRegistersIsClean) {
  const auto permutes = [&](const ferry::Device& device) {
    for (int round = 0; round < 12; ++round) {
      EXPECT_TRUE(test::permutes(device, random, test::random_permute(random, 1000)));
    }
  };
  EXPECT_EQ(report_on(permutes, true), "");
  EXPECT_EQ(report_on(permutes, false), "");
}

/// Arrays that are small enough for Oclgrind would not get tiles by themselves.
void check_tiles(const ferry::Device& device, test::Random& random, const test::PermuteCase& each) {
  using ferry::alignment_of;
  ferry::ops::Problem problem =
      ferry::ops::simplify(each.shape, each.axes, each.element_bytes,
                           alignment_of(each.in_offset | each.out_offset | 16));
  problem.in.alignment = alignment_of(each.in_offset | 16);
  problem.out.alignment = alignment_of(each.out_offset | 32);
  if (problem.keeps_order()) return;
  ferry::detail::DeviceState& state = *ferry::detail::state_of(device);
  EXPECT_TRUE(test::permutes(device, random, each, [&](const auto& out, const auto& in) {
    plan_tiles(state, problem)(state.default_queue(), out, in, {});
  }));
}

TEST_F(UnderOclgrind, PermutingInTilesIsClean) {
  EXPECT_EQ(report_on([&](const ferry::Device& device) {
              check_tiles(device, random, {{331, 77}, {1, 0}, 4});
              for (int round = 0; round < 12; ++round)
                check_tiles(device, random, test::random_permute(random, 12'000));
            }),
            "");
}

TEST_F(UnderOclgrind, ConvertingIsClean) {
  const auto converts = [&](const ferry::Device& device) {
    for (int round = 0; round < 8; ++round)
      EXPECT_TRUE(
          test::converts(device, random, test::random_conversion(random, device.info(), 1000)));
    EXPECT_TRUE(test::converts(device, random,
                               {ferry::NumberType::float16,
                                ferry::NumberType::uint8,
                                {333, 3},
                                {0, 1},
                                {.scale = {1, 2, 3}, .axis = 1},
                                3,
                                3}));
  };
  EXPECT_EQ(report_on(converts, true), "");
  EXPECT_EQ(report_on(converts, false), "");
}

TEST_F(UnderOclgrind, ConvertingInTilesIsClean) {
  const auto converts = [&](const ferry::Device& device) {
    ferry::detail::DeviceState& state = *ferry::detail::state_of(device);
    for (int round = 0; round < 6; ++round) {
      test::ConvertCase each = test::random_conversion(random, device.info(), 8000);
      each.in_offset = each.out_offset = 0;
      const auto converter =
          ferry::ops::make_converter(device.info(), each.to, each.from, each.shape, each.how);
      ferry::ops::Problem problem =
          ferry::ops::simplify(each.shape, each.axes, converter.conversion);
      problem.in.alignment = problem.out.alignment = 32;
      if (problem.keeps_order() || !converter.conversion.changes_words()) continue;
      EXPECT_TRUE(test::converts(device, random, each, [&](const auto& out, const auto& in) {
        plan_tiles(state, problem)(state.default_queue(), out, in, converter);
      }));
    }
  };
  EXPECT_EQ(report_on(converts), "");
}

TEST_F(UnderOclgrind, ReducingIsClean) {
  const auto reduces = [&](const ferry::Device& device) {
    for (int round = 0; round < 12; ++round)
      EXPECT_TRUE(
          test::reduces(device, random, test::random_reduction(random, device.info(), 5000)));
  };
  EXPECT_EQ(report_on(reduces), "");
}

TEST_F(UnderOclgrind, TheBlurAndTheMirrorsKernelAreClean) {
  EXPECT_EQ(
      report_on([](const ferry::Device& device) {
        ferry::Buffer<float> out = device.allocate<float>(20 * 11);
        device.compile_file(SOURCE_DIR "/examples/blur.cu")
            .kernel("blur")
            .launch(ferry::Grid::covering(20, 11).with_block(8, 8), out,
                    device.upload(std::vector(20UL * 11, 2.F)), 20, 11, 2,
                    ferry::shared<float>(12 * 12));
        EXPECT_THAT(out.download(), testing::Each(2));

        ferry::cli::Random seeded(1);
        ferry::cli::RandomJaggedArray data(50, seeded);
        ferry::Mirror mirror(device, data.array());
        ferry::cli::workload_kernel(device, "shift_rows").launch(ferry::Grid::covering(50), mirror);
        mirror.pull();
        EXPECT_TRUE(data.verify(1));
      }),
      "");
}

}  // namespace
