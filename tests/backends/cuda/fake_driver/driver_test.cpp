// What the backend asks of the driver, and what it makes of each failure.
#include <array>

#include "backends/cuda/fake_driver/fixture.hpp"
#include "runtime/allocation.hpp"
#include "runtime/device_state.hpp"

namespace ferry {
namespace {

using backend::Binding;
using testing::ElementsAre;
using Role = backend::Parameter::Role;

class CudaDriver : public test::OnFakeCuda {
 protected:
  /// The fake driver's own kernels have no source, so this runs one from below the runtime.
  static void launch(const Device& device, const std::string& symbol,
                     const backend::Geometry& geometry, const std::vector<Binding>& arguments) {
    detail::DeviceState& state = *detail::state_of(device);
    const auto module = state.backend().load({}, {});
    state.default_queue().launch(*module->find(symbol), geometry, arguments);
  }

  static Binding value(const unsigned& number) {
    return {Role::value, &number, {nullptr, 0, sizeof number}};
  }

  static Error error_of(const std::function<void()>& call) {
    try {
      call();
    } catch (const Error& error) {
      return error;
    }
    ADD_FAILURE() << "it did not throw";
    return Error({});
  }
};

TEST_F(CudaDriver, LaunchesWithItsGridItsArgumentsAndAllTheSharedMemory) {
  const Device device = Device::open("cuda");
  Buffer<unsigned> out = device.upload(std::vector(9, 0U));
  const View<unsigned> view = out.view(1, 8);
  const Binding pointer{Role::buffer, nullptr, span_of(detail::Access::state(view))};
  launch(device, "echo", {{2, 3, 4}, {5, 6, 7}, 98 << 10}, {pointer, value(42)});
  EXPECT_THAT(out.download(), ElementsAre(0, 2, 3, 4, 5, 6, 7, 98 << 10, 42));

  const auto module = detail::state_of(device)->backend().load({}, {});
  EXPECT_EQ(module->find("absent"), nullptr);
  EXPECT_EQ(module->find("echo")->limits().max_block_threads, 512U);
  EXPECT_EQ(module->find("echo")->limits().static_shared_bytes, 1024U);
}

TEST_F(CudaDriver, KeepsTwoGpusApart) {
  set("FAKE_CUDA_GPUS", "90,80");
  const Device first = Device::open("cuda:0");
  const Device second = Device::open("cuda:1");
  Buffer<int> here = first.upload(std::array{1, 2});
  Buffer<int> there = second.upload(std::array{3, 4});
  EXPECT_THAT(cuda::borrow(second, cuda::pointer(there) + 1, 1).download(), ElementsAre(4));
  EXPECT_REFUSED(cuda::borrow(first, cuda::pointer(there), 1), "belongs to cuda:1");
  EXPECT_REFUSED(cuda::borrow_stream(first, cuda::stream(second.default_queue())),
                 "primary context");
  int on_host = 0;
  EXPECT_REFUSED(cuda::borrow(first, &on_host, 1), "upload host memory");

  launch(second, "fault", {}, {value(700)});
  EXPECT_FAILS(there.download(), fault, "cuda:1");
  EXPECT_THAT(here.download(), ElementsAre(1, 2));
}

TEST_F(CudaDriver, LosesTheDeviceOnEachErrorThatEndsItsContext) {
  for (const unsigned status : {214U, 220U, 226U, 700U, 702U, 709U, 710U, 714U, 715U, 716U, 717U,
                                718U, 719U, 721U, 810U, 911U}) {
    const Device device = Device::open("cuda");
    launch(device, "fault", {}, {value(status)});
    for (const Error& error :
         {error_of([&] { device.wait(); }), error_of([&] { device.allocate<int>(1); })}) {
      EXPECT_EQ(error.kind(), Error::Kind::fault) << status;
      EXPECT_TRUE(error.device_lost()) << status;
      EXPECT_EQ(error.code(), "CUDA_ERROR_" + std::to_string(status));
      EXPECT_SAYS(error.what(), "work on the device failed", "The device is lost");
    }
  }
}

TEST_F(CudaDriver, LosesTheDeviceOnAnyOtherErrorThatDoesNotGoAway) {
  const Device device = Device::open("cuda");
  const Event event = device.default_queue().record();
  {
    const test::Variable once("FAKE_CUDA_FAIL", "cuEventQuery=999");
    EXPECT_FALSE(error_of([&] { event.done(); }).device_lost());
  }
  launch(device, "fault", {}, {value(999)});
  EXPECT_TRUE(error_of([&] { event.done(); }).device_lost());
  EXPECT_TRUE(error_of([&] { device.wait(); }).device_lost());
}

TEST_F(CudaDriver, SaysHowMuchIsFreeWhenMemoryRunsOut) {
  const Device device = Device::open("cuda");
  const auto most = device.allocate<char>(768 << 20);
  EXPECT_FAILS(device.allocate<char>(512 << 20), out_of_memory, "with 256 MiB of 1 GiB free");
  set("FAKE_CUDA_FAIL", "cuMemHostAlloc=2");
  EXPECT_FAILS(device.allocate_pinned<char>(1), out_of_memory, "pinning");
  EXPECT_THAT(device.upload(std::array{1, 2}).download(), ElementsAre(1, 2));
}

TEST_F(CudaDriver, TakesNotReadyForAnAnswer) {
  set("FAKE_CUDA_FAIL", "cuEventQuery=600");
  EXPECT_FALSE(Device::open("cuda").default_queue().record().done());
}

TEST_F(CudaDriver, CopiesRowByRowWhenThePitchIsRefused) {
  set("FAKE_CUDA_FAIL", "cuMemcpy2DAsync_v2=1");
  Buffer<int> image = Device::open("cuda").upload(std::array{0, 0, 0, 0});
  image.upload(std::array{1, 2}, Rect{.width = 1, .height = 2, .to_pitch = 2});
  EXPECT_THAT(image.download(), ElementsAre(1, 0, 2, 0));
}

TEST_F(CudaDriver, NamesWhatFailedAndLeaksNothing) {
  const auto use_everything = [] {
    const Device device = Device::open("cuda");
    const Queue queue = device.create_queue();
    Buffer<unsigned> buffer = device.upload(std::vector(16, 0U));
    Pinned<unsigned> pinned = device.allocate_pinned<unsigned>(16);
    const Event start = queue.record();
    device.default_queue().wait_for(start);
    buffer.view().as<std::uint8_t>().fill(1);
    buffer.view().as<std::uint16_t>().fill(0x0102);
    buffer.fill(0x01020304);
    copy(buffer.view(0, 8), buffer.view(8, 8));
    copy(buffer, buffer.view(1, 15), Rect{1, 2, 4, 4});
    launch(device, "echo", {},
           {{Role::buffer, nullptr, span_of(detail::Access::state(buffer))}, value(1)});
    device.wait();
    buffer.download_async(queue, pinned);
    queue.wait();
    queue.record().seconds_since(start);
  };
  const std::map<std::string, std::string> doings{
      {"cuDevicePrimaryCtxRetain", "opening the device"},
      {"cuCtxSynchronize", "waiting for the device"},
      {"cuMemAlloc_v2", "allocating 64 bytes"},
      {"cuMemHostAlloc", "pinning"},
      {"cuMemcpyHtoDAsync_v2", "an upload"},
      {"cuMemcpyDtoHAsync_v2", "a download"},
      {"cuMemcpyDtoDAsync_v2", "a copy"},
      {"cuMemcpy2DAsync_v2", "a strided copy"},
      {"cuMemsetD8Async", "a fill"},
      {"cuMemsetD16Async", "a fill"},
      {"cuMemsetD32Async", "a fill"},
      {"cuStreamCreate", "creating a queue"},
      {"cuStreamWaitEvent", "ordering two queues"},
      {"cuStreamSynchronize", "waiting for a queue"},
      {"cuEventCreate", "creating an event"},
      {"cuEventRecord", "recording an event"},
      {"cuEventSynchronize", "waiting for an event"},
      {"cuEventElapsedTime", "timing two events"},
      {"cuModuleLoadData", "loading a compiled program"},
      {"cuModuleGetFunction", "loading a kernel"},
      {"cuFuncGetAttribute", "reading a kernel's limits"},
      {"cuFuncSetAttribute", "raising a kernel's shared memory limit"},
      {"cuLaunchKernel", "a launch"}};
  for (const auto& [function, doing] : doings) {
    SCOPED_TRACE(function);
    {
      const test::Variable failure("FAKE_CUDA_FAIL", function + "=304");
      const Error error = error_of(use_everything);
      EXPECT_SAYS(error.what(), doing, "CUDA_ERROR_304");
      EXPECT_EQ(error.kind(), Error::Kind::system);
      EXPECT_FALSE(error.device_lost());
    }
    EXPECT_EQ(fake_cuda_live_objects(), 0U);
    EXPECT_NO_THROW(use_everything());
  }
}

}  // namespace
}  // namespace ferry
