// Ferry beside a program's own calls of CNRT.
#include <cnrt.h>
#include <dlfcn.h>

#include <array>

#include "support/devices.hpp"

// The function of that name in the runtime that Ferry loaded, or null.
#define CNRT(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

namespace {

using testing::ElementsAre;

class WithCnrt : public test::OnDevice {
 protected:
  void SetUp() override {
    if (info.backend != "mlu" || !info.simulated) GTEST_SKIP() << "this calls the simulator";
    ASSERT_NE(library, nullptr);
    choose(ordinal);
  }

  void choose(int which) const {
    if (!is_4) return static_cast<void>(CNRT(cnrtSetDevice)(which));
    cnrtDev_t handle = 0;
    CNRT(cnrtGetDeviceHandle)(&handle, which);
    CNRT(cnrtSetCurrentDevice)(handle);
  }

  bool is_mlu220() const {
    cnrtDeviceInfo_t record{};
    return is_4 && CNRT(cnrtGetDeviceInfo)(&record, ordinal) == cnrtSuccess &&
           record.core_version == CNRT_MLU220;
  }

  void* const library = dlopen("libcnrt.so", RTLD_NOW | RTLD_NOLOAD);
  const bool is_4 = library && !CNRT(cnrtSetDevice);
  const int ordinal = GetParam().back() - '0';
};

ON_EVERY_DEVICE(Mlu, WithCnrt);

TEST_P(Mlu, HasTheSameMemoryInEitherUnit) {
  EXPECT_EQ(info.memory_bytes, 4ULL << 30);
  EXPECT_EQ(info.compute_units, 16U);
  EXPECT_EQ(info.driver, is_4 ? "CNRT 4.10.4, simulated" : "CNRT 6.14.1, simulated");
  const auto most = device.allocate<char>(3ULL << 30);
  EXPECT_FAILS(device.allocate<char>(2ULL << 30), out_of_memory, "on the simulated MLU",
               is_4 ? "CNRT_RET_ERR_NOMEM" : "cnrtErrorNoMem");
}

TEST_P(Mlu, TakesTheDriversRefusalToAllocateForALackOfMemory) {
  std::vector<ferry::Buffer<char>> all;
  for (std::size_t bytes = info.memory_bytes; bytes >= 1U << 20;) {
    try {
      all.push_back(device.allocate<char>(bytes));
    } catch (const ferry::Error&) {
      bytes /= 2;
    }
  }
  EXPECT_FAILS(device.allocate<char>(1U << 20), out_of_memory, "allocating 1 MiB, with",
               is_4 ? "CNRT_RET_ERR_CNDRV_FUNC_CALL" : "cnrtErrorCndrvFuncCall");
}

TEST_P(Mlu, SaysThatItHasNoKernels) {
  auto buffer = device.allocate<float>(4);
  EXPECT_FAILS(device.compile("void k() {}"), unsupported, "does not compile", "native.hpp");
  EXPECT_FAILS(ferry::add(buffer, buffer, buffer), unsupported, "add: Ferry has no kernels");
  EXPECT_FAILS(ferry::transpose(buffer, device.allocate<float>(4), 2, 2), unsupported,
               "no kernels");
}

TEST_P(Mlu, HandsOutItsPointersAndQueues) {
  auto buffer = device.upload(std::array<char, 4>{1, 2, 3, 4});
  const ferry::Queue queue = device.create_queue();
  std::array<char, 2> seen{};
  if (is_mlu220()) {
    EXPECT_NE(CNRT(cnrtMemcpyAsync)(seen.data(), ferry::mlu::pointer(buffer), 2,
                                    ferry::mlu::queue<cnrtQueue_t>(queue), cnrtMemcpyDevToHost),
              cnrtSuccess);
    GTEST_SKIP() << "an MLU220 queues no copy";
  }
  ASSERT_EQ(CNRT(cnrtMemcpyAsync)(seen.data(), ferry::mlu::pointer(buffer.view(2, 2)), 2,
                                  ferry::mlu::queue<cnrtQueue_t>(queue), cnrtMemcpyDevToHost),
            cnrtSuccess);
  const ferry::Event copied = queue.record();
  EXPECT_FALSE(copied.done());
  EXPECT_EQ((is_4 ? CNRT(cnrtGetLastErr) : CNRT(cnrtGetLastError))(), cnrtSuccess);
  EXPECT_THAT(seen, ElementsAre(0, 0));
  copied.wait();
  EXPECT_THAT(seen, ElementsAre(3, 4));
}

TEST_P(Mlu, BorrowsPointersAndQueues) {
  void* memory = nullptr;
  cnrtQueue_t native = nullptr;
  ASSERT_EQ(CNRT(cnrtMalloc)(&memory, 12), cnrtSuccess);
  ASSERT_EQ((is_4 ? CNRT(cnrtCreateQueue) : CNRT(cnrtQueueCreate))(&native), cnrtSuccess);
  int* const second = static_cast<int*>(memory) + 1;
  ferry::mlu::borrow(device, second, 2).fill(ferry::mlu::borrow_queue(device, native), 0x01020304);

  std::array<int, 3> got{};
  EXPECT_EQ((is_4 ? CNRT(cnrtSyncQueue) : CNRT(cnrtQueueSync))(native), cnrtSuccess);
  EXPECT_EQ(CNRT(cnrtMemcpy)(got.data(), second, 8, cnrtMemcpyDevToHost), cnrtSuccess);
  EXPECT_THAT(got, ElementsAre(0x01020304, 0x01020304, 0));
  EXPECT_REFUSED(ferry::mlu::borrow(device, second, 3), "the allocation ends after 2");
  EXPECT_REFUSED(ferry::mlu::borrow(device, got.data(), 1), "upload host memory instead");
  EXPECT_EQ(CNRT(cnrtFree)(memory), cnrtSuccess);
  EXPECT_REFUSED(ferry::mlu::borrow_queue(device, reinterpret_cast<void*>(1)),
                 "cnrtQueuePerThread");
}

TEST_P(Mlu, KeepsAFailureThatItMeetsWhileFreeing) {
  void* memory = nullptr;
  ASSERT_EQ(CNRT(cnrtMalloc)(&memory, 1), cnrtSuccess);
  ferry::mlu::borrow(device, static_cast<char*>(memory), 1).fill(1);
  EXPECT_EQ(CNRT(cnrtFree)(memory), cnrtSuccess);
  device.allocate<int>(1);
  EXPECT_FAILS(device.wait(), system, "work on the device failed");
}

TEST_P(Mlu, LeavesTheThreadsDeviceAsItWas) {
  if (CNRT(ferry_simulated_mlus)() != 2) GTEST_SKIP() << "this needs two";
  const ferry::Device other = ferry::Device::open(ordinal == 0 ? "mlu:1" : "mlu:0");
  auto theirs = other.upload(std::array{1, 2});
  EXPECT_THAT(theirs.download(), ElementsAre(1, 2));
  // The simulator takes only a queue of the thread's own device.
  const auto sync = is_4 ? CNRT(cnrtSyncQueue) : CNRT(cnrtQueueSync);
  EXPECT_EQ(sync(ferry::mlu::queue<cnrtQueue_t>(device.default_queue())), cnrtSuccess);
  EXPECT_NE(sync(ferry::mlu::queue<cnrtQueue_t>(other.default_queue())), cnrtSuccess);
  if (is_4) return;  // It does not say whose a pointer is.
  EXPECT_REFUSED(ferry::mlu::borrow(device, ferry::mlu::pointer(theirs), 1),
                 "belongs to " + other.id());
}

}  // namespace
