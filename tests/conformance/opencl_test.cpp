#include <CL/cl.h>
#include <dlfcn.h>

#include <array>
#include <thread>

#include "support/devices.hpp"
#include "support/workload.hpp"

namespace {

using ferry::Grid;
using testing::ElementsAre;

// Loaded by hand, so that the tests start on a machine with no OpenCL.
#define CL(function) \
  reinterpret_cast<decltype(&(function))>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #function))

ON_EVERY_DEVICE(OpenClLanguage, test::InLanguage<ferry::Language::opencl>);

TEST_P(OpenClLanguage, TakesPlainOpenClC) {
  const ferry::Kernel kernel = device
                                   .compile(R"(
      typedef __global long* output;
      __kernel __attribute__((reqd_work_group_size(4, 1, 1)))
      void k(output out, __constant unsigned int* table, __local long* spare, int3 step) {
        spare[get_local_id(0)] = table[get_global_id(0)] + step.z;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = spare[3 - get_local_id(0)];
      })")
                                   .kernel("k");
  auto out = device.allocate<std::int64_t>(4);
  const auto table = device.upload(std::array{1U, 2U, 3U, 4U});
  const auto launch = [&](const Grid& grid, auto&& to) {
    kernel.launch(grid, to, table, ferry::shared<std::int64_t>(4), std::array{0, 0, 10, 0});
  };
  launch(Grid::covering(4), out);
  EXPECT_THAT(out.download(), ElementsAre(14, 13, 12, 11));
  EXPECT_SAYS(kernel.signature(), "const uint* table, shared long* spare, int3 step)");
  EXPECT_REFUSED(launch(Grid::covering(4), out.view().as<double>()), "elements of int64");
  EXPECT_REFUSED(launch(Grid::of(1, 8), out), "not the 4 that the kernel requires");
  EXPECT_REFUSED(launch(Grid::covering(4).with_shared_bytes(32), out), "ferry::shared");
}

TEST_P(OpenClLanguage, FindsAKernelNamedLikeABuiltInFunction) {
  const auto program = device.compile("__kernel void normalize(__global int* out) { *out = 1; }");
  EXPECT_EQ(result_of(program.kernel("normalize")), 1);
}

TEST_P(OpenClLanguage, RefusesPackedLanesForAPaddedVector) {
  const ferry::Kernel kernel = compile("__kernel void k(__global float3* points) {}");
  EXPECT_REFUSED(kernel.launch(Grid::of(1, 1), device.allocate<float>(12)), "padded to four");
}

TEST_P(OpenClLanguage, SaysWhatItDoesNotPass) {
  const ferry::Kernel kernel = compile("__kernel void k(__read_only image2d_t image) {}");
  EXPECT_FAILS(kernel.launch(Grid::of(1, 1), device.allocate<int>(1)), unsupported, "image");
  EXPECT_REFUSED(compile("", {.instances = {"k<int>"}}), "no templates");
}

ON_EVERY_DEVICE(OpenClInterop, test::InLanguage<ferry::Language::opencl>);

TEST_P(OpenClInterop, HandsOutItsBuffersAndQueues) {
  const auto buffer = device.upload(std::array{1, 2, 3});
  const auto [handle, offset] = ferry::opencl::memory(buffer.view(2, 1));
  int value = 0;
  ASSERT_EQ(CL(clEnqueueReadBuffer)(ferry::opencl::command_queue(device.default_queue()), handle,
                                    CL_TRUE, offset, sizeof value, &value, 0, nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_EQ(value, 3);
}

TEST_P(OpenClInterop, WorksInTheCallersContext) {
  cl_device_id id = nullptr;
  ASSERT_EQ(CL(clGetContextInfo)(ferry::opencl::context(device), CL_CONTEXT_DEVICES,
                                 sizeof(cl_device_id), &id, nullptr),
            CL_SUCCESS);
  const std::size_t step = info.view_alignment / sizeof(int);
  std::vector<int> values(2 * step, 1);
  const cl_buffer_region second_half{step * sizeof(int), step * sizeof(int)};
  cl_context context = CL(clCreateContext)(nullptr, 1, &id, nullptr, nullptr, nullptr);
  cl_command_queue queue = CL(clCreateCommandQueue)(context, id, 0, nullptr);
  cl_mem whole = CL(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(int),
                                    values.data(), nullptr);
  cl_mem part =
      CL(clCreateSubBuffer)(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &second_half, nullptr);
  cl_mem read_only = CL(clCreateBuffer)(context, CL_MEM_READ_ONLY, 4, nullptr, nullptr);

  EXPECT_REFUSED(ferry::opencl::borrow<int>(device, whole, 1), "another context", "borrow_context");
  EXPECT_REFUSED(ferry::opencl::borrow_queue(device, queue), "another context");

  const ferry::Device guest = ferry::opencl::borrow_context(context, id);
  const ferry::Queue borrowed = ferry::opencl::borrow_queue(guest, queue);
  const auto all = ferry::opencl::borrow<int>(guest, whole, 2 * step);
  const auto half = ferry::opencl::borrow<int>(guest, part, step);
  EXPECT_EQ(ferry::opencl::context(guest), context);
  EXPECT_EQ(ferry::opencl::borrow_context(context, id), guest);
  EXPECT_EQ(ferry::opencl::command_queue(borrowed), queue);
  EXPECT_EQ(ferry::opencl::borrow<const int>(guest, read_only, 1).size(), 1U);
  EXPECT_REFUSED(ferry::opencl::borrow<int>(guest, read_only, 1), "read-only");
  EXPECT_REFUSED(ferry::opencl::borrow<int>(guest, part, step + 1), "ends after");
  EXPECT_REFUSED(ferry::opencl::borrow<int>(guest, nullptr, 1), "null");
  EXPECT_REFUSED(ferry::copy(half, all.view(1, step)), "overlap");

  // Ferry holds references of its own.
  for (cl_mem memory : {read_only, part, whole}) CL(clReleaseMemObject)(memory);
  CL(clReleaseCommandQueue)(queue);
  CL(clReleaseContext)(context);

  ferry::add(borrowed, half, half, half);
  guest.compile("__kernel void k(__global int* x) { x[0] = 9; }")
      .kernel("k")
      .launch(borrowed, Grid::of(1, 1), half);
  all.download(borrowed, values);
  std::vector<int> want(step, 1);
  want.resize(2 * step, 2);
  want[step] = 9;
  EXPECT_EQ(values, want);
}

// The leak sanitizer has to ignore all that the driver allocates, and so misses an object that
// Ferry never releases. But each such object holds a reference to its context.
TEST_P(OpenClLanguage, ReleasesEveryObjectThatItHasMade) {
  if (!info.driver.starts_with("OpenCL 3.0 PoCL"))
    GTEST_SKIP() << "other drivers need not count those references";
  cl_device_id id = nullptr;
  CL(clGetContextInfo)
  (ferry::opencl::context(device), CL_CONTEXT_DEVICES, sizeof(cl_device_id),
   static_cast<void*>(&id), nullptr);
  cl_context context = CL(clCreateContext)(nullptr, 1, &id, nullptr, nullptr, nullptr);
  const auto references = [&] {
    cl_uint count = 0;
    CL(clGetContextInfo)(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr);
    return count;
  };
  {
    const ferry::Device guest = ferry::opencl::borrow_context(context, id);
    const cl_uint when_idle = references();
    const ferry::Buffer<int> buffer = guest.allocate<int>(1);
    ASSERT_GT(references(), when_idle);
    for (const test::Chore& chore : test::chores()) chore.run(guest, 100'000);
  }
  // The driver's own threads let go of a command a moment after it is complete.
  for (int tries = 0; references() != 1 && tries < 500; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_EQ(references(), 1U);
  CL(clReleaseContext)(context);
}

}  // namespace
