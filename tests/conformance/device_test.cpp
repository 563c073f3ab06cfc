#include <cstdlib>
#include <thread>

#include "support/devices.hpp"
#include "support/scratch.hpp"
#include "support/workload.hpp"

namespace {

using ferry::Device;

ON_EVERY_DEVICE(Devices, test::OnDevice);

// Without this, a machine that lost its drivers would pass by testing nothing on them.
TEST(Discovery, FindsTheRequiredBackends) {
  const char* const chosen = std::getenv("FERRY_TEST_BACKENDS");
  const std::string required = chosen ? chosen : "opencl";
  for (const auto& [backend, reason] : ferry::list_devices().unavailable) {
    EXPECT_THAT(required, testing::Not(testing::HasSubstr(backend))) << reason;
  }
}

TEST(Discovery, GivesEachBackendDevicesOrAReason) {
  const ferry::Inventory inventory = ferry::list_devices();
  for (const std::string backend : {"cpu", "sim", "cuda", "opencl", "mlu"}) {
    const auto devices =
        std::ranges::count(inventory.devices, backend, &ferry::DeviceInfo::backend);
    const auto reasons = std::ranges::count_if(inventory.unavailable, [&](const auto& missing) {
      return missing.backend == backend && !missing.reason.empty();
    });
    EXPECT_NE(devices > 0, reasons > 0) << backend;
  }
}

TEST(Discovery, ListsTheKnownDevicesForAnUnknownOne) {
  for (const char* id : {"tpu", "", "cpu:1", "cuda:99", "opencl:-1", "opencl:", "CPU"}) {
    EXPECT_FAILS(Device::open(id), unavailable, '"' + std::string(id) + '"', "here are: cpu",
                 test::device_ids().back());
  }
}

TEST(Discovery, AutoIsTheGpuElseTheCpu) {
  const test::Variable unset("FERRY_DEVICE", "");
  const auto devices = ferry::list_devices().devices;
  const auto gpu =
      std::ranges::find(devices, ferry::DeviceInfo::Kind::gpu, &ferry::DeviceInfo::kind);
  if (gpu == devices.end()) {
    EXPECT_EQ(Device::open("auto").id(), "cpu");
    EXPECT_FAILS(Device::open("gpu"), unavailable, "\ncuda: ", "\nopencl: ");
  } else {
    EXPECT_EQ(Device::open("auto").id(), gpu->id);
    EXPECT_EQ(Device::open("gpu").id(), gpu->id);
  }
}

TEST(Discovery, NeverFallsBackFromTheVariable) {
  const test::Variable chosen("FERRY_DEVICE", "cuda:99");
  EXPECT_FAILS(Device::open("auto"), unavailable, "cuda:99", "FERRY_DEVICE");
}

TEST_P(Devices, CanBeChosenByTheVariable) {
  const test::Variable chosen("FERRY_DEVICE", GetParam());
  EXPECT_EQ(Device::open(), device);
}

TEST_P(Devices, DescribeThemselves) {
  EXPECT_EQ(device.id(), GetParam());
  EXPECT_EQ(Device::open(info.backend).info().backend, info.backend);
  EXPECT_FALSE(info.name.empty());
  EXPECT_GT(info.compute_units, 0U);
  EXPECT_GT(info.max_allocation_bytes, 0U);
  EXPECT_GE(info.memory_bytes, info.max_allocation_bytes);
}

TEST_P(Devices, AreNamedInTheirErrors) {
  try {
    device.allocate<int>(1).view(2, 0);
    FAIL() << "it did not throw";
  } catch (const ferry::Error& error) {
    EXPECT_EQ(error.device(), GetParam());
    EXPECT_THAT(error.what(), testing::StartsWith(GetParam() + ": "));
    EXPECT_FALSE(error.device_lost());
  }
}

TEST_P(Devices, RefuseAnotherDevicesObjects) {
  if (info.backend == "cpu") GTEST_SKIP() << "the CPU plays the other device";
  const Device cpu = Device::open("cpu");
  auto here = device.allocate<int>(4);
  const auto there = cpu.allocate<int>(4);
  EXPECT_REFUSED(ferry::copy(here, there), "the source belongs to cpu");
  EXPECT_REFUSED(ferry::add(here, here, there), "input b belongs to cpu");
  EXPECT_REFUSED(ferry::transpose(here, there, 2, 2), "the input belongs to cpu");
  EXPECT_REFUSED(here.fill(cpu.default_queue(), 1), "the queue belongs to cpu");
  EXPECT_REFUSED(device.default_queue().wait_for(cpu.default_queue().record()),
                 "the event belongs to cpu");
  EXPECT_REFUSED(here.upload_async(device.default_queue(), cpu.allocate_pinned<int>(4)),
                 "this device's allocate_pinned");
}

TEST_P(Devices, GiveOutOnlyTheirOwnKindOfHandle) {
  if (info.backend != "cuda") {
    EXPECT_REFUSED(ferry::cuda::pointer(device.allocate<int>(1)), "works on cuda devices");
    EXPECT_REFUSED(ferry::cuda::borrow_stream(device, nullptr), "works on cuda devices");
  }
  if (info.backend != "mlu") {
    EXPECT_REFUSED(ferry::mlu::pointer(device.allocate<int>(1)), "works on mlu devices");
  }
  if (info.backend != "opencl") {
    EXPECT_REFUSED(ferry::opencl::context(device), "works on opencl devices");
  }
}

TEST_P(Devices, ServeEightThreadsAtMixedWork) {
  if (info.language == ferry::Language::none) GTEST_SKIP() << "it compiles no kernels";
  const std::vector<test::Chore>& chores = test::chores();
  for (const test::Chore& chore : chores) chore.run(device, 100);  // One compilation each will do.
  std::vector<std::jthread> threads;
  for (std::size_t thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&, thread] {
      for (std::size_t i = 0; i < 3 * chores.size(); ++i)
        EXPECT_NO_THROW(chores[(thread + i) % chores.size()].run(device, 100 + 50 * i));
    });
  }
}

TEST_P(Devices, LetTheirObjectsGoInAnyOrder) {
  for (int round = 0; round < 50; ++round) {
    std::vector<std::shared_ptr<void>> objects;
    const auto keep = [&]<class T>(T object) -> T& {
      return *static_cast<T*>(objects.emplace_back(std::make_shared<T>(std::move(object))).get());
    };
    const ferry::Device& handle = keep(ferry::Device::open(GetParam()));
    const ferry::Queue& queue = keep(handle.create_queue());
    auto& pinned = keep(handle.allocate_pinned<int>(10'000));
    std::ranges::fill(pinned, round);
    auto& buffer = keep(handle.allocate<int>(pinned.size()));
    auto result = device.allocate<int>(pinned.size());
    buffer.upload_async(queue, pinned);
    ferry::copy(queue, result, keep(buffer.view()));
    keep(queue.record());
    keep(keep(handle.allocate<int>(16)).map_for_overwrite());
    for (std::size_t left = objects.size(); left > 0; --left)
      objects.erase(objects.begin() + static_cast<std::ptrdiff_t>(random.between(0, left - 1)));
    device.wait();
    ASSERT_TRUE(test::same(result.download(), std::vector(10'000, round)));
  }
}

}  // namespace
