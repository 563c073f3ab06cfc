#include <cstdlib>
#include <iostream>

#include "backends/cuda/fake_driver/fixture.hpp"

namespace ferry {
namespace {

using testing::ElementsAre;

class CudaDiscovery : public test::OnFakeCuda {
 protected:
  static std::vector<std::string> cuda_ids() {
    std::vector<std::string> ids;
    for (const DeviceInfo& device : list_devices().devices) {
      if (device.backend == "cuda") ids.push_back(device.id);
    }
    return ids;
  }

  static std::string reason_against(std::string_view name) {
    for (const auto& [unavailable, reason] : list_devices().unavailable) {
      if (unavailable == name) return reason;
    }
    return "";
  }
};

TEST_F(CudaDiscovery, DescribesEachGpuWithoutOpeningIt) {
  set("FAKE_CUDA_VERSION", "12040");
  set("FAKE_CUDA_GPUS", "61 busy,120");
  EXPECT_THAT(cuda_ids(), ElementsAre("cuda:0", "cuda:1"));
  const DeviceInfo info = Device::open("cuda:1").info();
  EXPECT_EQ(info.name, "Fake sm_120 on a CPU");
  EXPECT_EQ(info.driver, "CUDA 12.4, sm_120");
  EXPECT_EQ(info.compute_units, 20U);
  EXPECT_EQ(info.memory_bytes, fake_cuda::memory_bytes);
  EXPECT_EQ(info.cache_bytes, 4U << 20);
  EXPECT_EQ(info.clock_hertz, 1.5e9);
  EXPECT_EQ(info.memory_bytes_per_second, 320e9);
  EXPECT_EQ(info.max_block.z, 64U);
  EXPECT_EQ(info.max_blocks.x, 0x7FFFFFFFU);
  EXPECT_EQ(info.max_shared_bytes, fake_cuda::max_shared_bytes);
}

TEST_F(CudaDiscovery, PassesOverABusyGpuUnlessItIsNamed) {
  set("FAKE_CUDA_GPUS", "90 busy,90 busy,80");
  for (const char* const id : {"auto", "gpu", "cuda"}) EXPECT_EQ(Device::open(id).id(), "cuda:2");
  EXPECT_FAILS(Device::open("cuda:0"), unavailable, "cuda:0: opening the device", "compute mode");
  set("FERRY_DEVICE", "cuda:1");
  EXPECT_FAILS(Device::open("auto"), unavailable, "cuda:1: opening the device");
}

TEST_F(CudaDiscovery, SaysWhyEachGpuDidNotOpen) {
  set("FAKE_CUDA_GPUS", "90 busy,80");
  set("FAKE_CUDA_FAIL", "cuStreamCreate=2");
  for (const char* const id : {"gpu", "cuda"}) {
    EXPECT_FAILS(Device::open(id), unavailable, "no device opens", "cuda:0: opening the device",
                 "cuda:1: creating a queue");
  }
  EXPECT_FAILS(Device::open("cuda:1"), out_of_memory, "creating a queue");
  EXPECT_EQ(Device::open("auto").id(), "cpu");
}

TEST_F(CudaDiscovery, DoesNotTakeABadSettingForABusyGpu) {
  set("FERRY_STAGING_MIB", "much");
  EXPECT_REFUSED(Device::open("gpu"), "FERRY_STAGING_MIB");
}

TEST_F(CudaDiscovery, KeepsTheOthersAndTheirNumbersWhenAGpuIsBroken) {
  set("FAKE_CUDA_GPUS", "90 broken,80");
  EXPECT_THAT(cuda_ids(), ElementsAre("cuda:1"));
  EXPECT_SAYS(reason_against("cuda:0"), "CUDA_ERROR_999");
  EXPECT_EQ(Device::open("auto").info().name, "Fake sm_80 on a CPU");
  EXPECT_FAILS(Device::open("cuda:0"), unavailable, "cuda:0: reading", "CUDA_ERROR_999");
  set("FAKE_CUDA_GPUS", "90 broken");
  EXPECT_SAYS(reason_against("cuda"), "cuda:0: reading", "CUDA_ERROR_999");
}

// The driver starts once in a process, so each of these needs its own.
class CudaDiscoveryDeathTest : public CudaDiscovery {
 protected:
  [[noreturn]] static void exit_with_reason() {
    std::cerr << reason_against("cuda");
    std::exit(0);
  }
};

TEST_F(CudaDiscoveryDeathTest, SaysWhyTheDriverDoesNotStart) {
  set("FAKE_CUDA_FAIL", "cuInit=803");
  EXPECT_EXIT(exit_with_reason(), testing::ExitedWithCode(0), "CUDA_ERROR_803.*nvidia-smi");
}

TEST_F(CudaDiscoveryDeathTest, SaysWhereToLookIfTheDriverHasNoGpu) {
  set("FAKE_CUDA_GPUS", "");
  EXPECT_EXIT(exit_with_reason(), testing::ExitedWithCode(0), "CUDA_VISIBLE_DEVICES");
}

}  // namespace
}  // namespace ferry
