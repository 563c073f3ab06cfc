#include <cstdlib>
#include <iostream>

#include "support/devices.hpp"

namespace {

ON_EVERY_DEVICE(FaultDeathTest, test::WithKernels);

/// A fault may take the device with it, so this runs in a process of its own.
[[noreturn]] void fault(const ferry::Device& device) {
  const ferry::Program program = device.compile(R"(
      #include <ferry/kernel.h>
      FERRY_KERNEL void earlier(FERRY_GLOBAL int* out) { *out = 1; }
      FERRY_KERNEL void harmless(FERRY_GLOBAL int* out) { *out = 2; }
      FERRY_KERNEL void stray(FERRY_GLOBAL int* out, ferry_u64 index) { out[index] = 3; })");
  const ferry::Grid one = ferry::Grid::of(1, 1);
  int faults = 0;
  {
    ferry::Buffer<int> out = device.allocate<int>(1);
    program.kernel("earlier").launch(one, out);
    device.wait();
    program.kernel("harmless").launch(one, out);
    program.kernel("stray").launch(one, out, 1ULL << 44);
    const auto expect_loss = [&](const std::function<void()>& call) {
      try {
        call();
      } catch (const ferry::Error& error) {
        std::cerr << error.what() << '\n';
        if (error.kind() == test::Kind::fault && error.device_lost() && !error.code().empty())
          ++faults;
      }
    };
    expect_loss([&] { device.wait(); });
    expect_loss([&] { out.download(); });
    expect_loss([&] { device.allocate<int>(1); });
  }
  std::_Exit(faults == 3 ? 0 : 1);
}

TEST_P(FaultDeathTest, SurfacesAtTheNextWaitWithTheSuspects) {
  if (test::runs_on_a_cpu(info)) GTEST_SKIP() << "on a CPU a stray store is a signal";
  EXPECT_EXIT(fault(device), testing::ExitedWithCode(0),
              "since the last wait: harmless, stray.\nThe device is lost");
}

ON_EVERY_DEVICE(Fault, test::InLanguage<ferry::Language::cuda>);

TEST_P(Fault, OfAnAssertionNamesTheThreadAndLeavesTheDeviceUsable) {
  if (info.kind == ferry::DeviceInfo::Kind::gpu) GTEST_SKIP() << "a GPU would be lost";
  const ferry::Kernel kernel = compile(
      "__global__ void k(int n) {\n__syncthreads(); assert(blockIdx.x * 64 + threadIdx.x != n); "
      "__syncthreads(); }");
  kernel.launch(ferry::Grid::of(4, 64), 170);
  EXPECT_FAILS(device.wait(), fault, "block (2, 0, 0), thread (42, 0, 0)", "source:3: Assertion",
               "since the last wait: k.", "still usable");
  kernel.launch(ferry::Grid::of(4, 64), 999);
}

}  // namespace
