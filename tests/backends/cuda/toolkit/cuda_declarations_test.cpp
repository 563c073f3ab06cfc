// Ferry declares CUDA's functions and numbers itself. This holds them against the real headers.
#include <cuda.h>
#include <gtest/gtest.h>
#include <nvrtc.h>

#include <fstream>
#include <regex>
#include <type_traits>

#include "backends/cuda/driver.hpp"
#include "backends/cuda/nvrtc.hpp"

namespace ferry::backend::cuda {
namespace {

/// A type with each enum replaced by its integer, which is all that a call sees of it.
template <class T>
struct Abi : std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::type_identity<T>> {
};
template <class Return, class... Parameters>
struct Abi<Return (*)(Parameters...)>
    : std::type_identity<typename Abi<Return>::type (*)(typename Abi<Parameters>::type...)> {};

template <>
struct Abi<PointerAttribute*> : std::type_identity<CUpointer_attribute*> {};
template <>
struct Abi<const StridedCopy*> : std::type_identity<const CUDA_MEMCPY2D*> {};

template <class Ours, class Theirs>
constexpr bool same_abi = std::is_same_v<typename Abi<Ours>::type, typename Abi<Theirs>::type>;

TEST(CudaDeclarations, FunctionsMatchTheHeaders) {
#define DRIVER(member, symbol, ...) \
  EXPECT_TRUE((same_abi<decltype(Driver::member), decltype(&(symbol))>)) << #member;
#define NVRTC(member, symbol, ...) \
  EXPECT_TRUE((same_abi<decltype(Nvrtc::member), decltype(&(symbol))>)) << #member;
  FERRY_CUDA_FUNCTIONS(DRIVER)
  FERRY_NVRTC_FUNCTIONS(NVRTC)
}

TEST(CudaDeclarations, TheStridedCopyMatchesTheHeader) {
#define SAME_PLACE(ours, theirs) \
  EXPECT_EQ(offsetof(StridedCopy, ours), offsetof(CUDA_MEMCPY2D, theirs))
  SAME_PLACE(from.type, srcMemoryType);
  SAME_PLACE(from.host, srcHost);
  SAME_PLACE(from.device, srcDevice);
  SAME_PLACE(from.pitch, srcPitch);
  SAME_PLACE(to.type, dstMemoryType);
  SAME_PLACE(to.host, dstHost);
  SAME_PLACE(to.device, dstDevice);
  SAME_PLACE(to.pitch, dstPitch);
  SAME_PLACE(width, WidthInBytes);
  SAME_PLACE(height, Height);
  EXPECT_EQ(sizeof(StridedCopy), sizeof(CUDA_MEMCPY2D));
}

TEST(CudaDeclarations, NumbersMatchTheHeaders) {
#define SAME(ours, theirs) EXPECT_EQ(static_cast<unsigned>(ours), static_cast<unsigned>(theirs))
  SAME(Result::success, CUDA_SUCCESS);
  SAME(Result::invalid_value, CUDA_ERROR_INVALID_VALUE);
  SAME(Result::out_of_memory, CUDA_ERROR_OUT_OF_MEMORY);
  SAME(Result::invalid_context, CUDA_ERROR_INVALID_CONTEXT);
  SAME(Result::uncorrectable_nvlink, CUDA_ERROR_NVLINK_UNCORRECTABLE);
  SAME(Result::context_destroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  SAME(Result::no_device, CUDA_ERROR_NO_DEVICE);
  SAME(Result::invalid_image, CUDA_ERROR_INVALID_IMAGE);
  SAME(Result::uncorrectable_ecc, CUDA_ERROR_ECC_UNCORRECTABLE);
  SAME(Result::unsupported_ptx_version, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  SAME(Result::not_found, CUDA_ERROR_NOT_FOUND);
  SAME(Result::not_ready, CUDA_ERROR_NOT_READY);
  SAME(Result::illegal_address, CUDA_ERROR_ILLEGAL_ADDRESS);
  SAME(Result::launch_timeout, CUDA_ERROR_LAUNCH_TIMEOUT);
  SAME(Result::assertion, CUDA_ERROR_ASSERT);
  SAME(Result::hardware_stack, CUDA_ERROR_HARDWARE_STACK_ERROR);
  SAME(Result::illegal_instruction, CUDA_ERROR_ILLEGAL_INSTRUCTION);
  SAME(Result::misaligned_address, CUDA_ERROR_MISALIGNED_ADDRESS);
  SAME(Result::invalid_address_space, CUDA_ERROR_INVALID_ADDRESS_SPACE);
  SAME(Result::invalid_program_counter, CUDA_ERROR_INVALID_PC);
  SAME(Result::launch_failed, CUDA_ERROR_LAUNCH_FAILED);
#if CUDA_VERSION >= 12000
  SAME(Result::device_unavailable, CUDA_ERROR_DEVICE_UNAVAILABLE);
  SAME(Result::mps_client_terminated, CUDA_ERROR_MPS_CLIENT_TERMINATED);
  SAME(Result::external_device, CUDA_ERROR_EXTERNAL_DEVICE);
#endif
#if CUDA_VERSION >= 12080
  SAME(Result::contained, CUDA_ERROR_CONTAINED);
  SAME(Result::tensor_memory_leak, CUDA_ERROR_TENSOR_MEMORY_LEAK);
#endif
  SAME(DeviceAttribute::max_block_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  SAME(DeviceAttribute::max_block_x, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  SAME(DeviceAttribute::max_block_y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y);
  SAME(DeviceAttribute::max_block_z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
  SAME(DeviceAttribute::max_grid_x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  SAME(DeviceAttribute::max_grid_y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y);
  SAME(DeviceAttribute::max_grid_z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
  SAME(DeviceAttribute::multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  SAME(DeviceAttribute::integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED);
  SAME(DeviceAttribute::clock_kilohertz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  SAME(DeviceAttribute::memory_kilohertz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  SAME(DeviceAttribute::memory_bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  SAME(DeviceAttribute::l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  SAME(DeviceAttribute::capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  SAME(DeviceAttribute::capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  SAME(DeviceAttribute::max_shared_bytes_on_request,
       CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  SAME(FunctionAttribute::max_block_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  SAME(FunctionAttribute::static_shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  SAME(FunctionAttribute::max_dynamic_shared_bytes,
       CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  SAME(PointerAttribute::context, CU_POINTER_ATTRIBUTE_CONTEXT);
  SAME(MemoryType::host, CU_MEMORYTYPE_HOST);
  SAME(MemoryType::device, CU_MEMORYTYPE_DEVICE);
  SAME(PointerAttribute::memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
  SAME(PointerAttribute::device_ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
  SAME(PointerAttribute::range_start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
  SAME(PointerAttribute::range_bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
  SAME(NvrtcResult::success, NVRTC_SUCCESS);
  SAME(NvrtcResult::invalid_option, NVRTC_ERROR_INVALID_OPTION);
  SAME(NvrtcResult::compilation, NVRTC_ERROR_COMPILATION);
}

TEST(CudaDeclarations, EachErrorAfterWhichTheProcessMustStartAgainIsAFault) {
  const std::regex enumerator(R"(^\s*(CUDA_ERROR_\w+)\s*=\s*(\d+))");
  std::ifstream header(CUDA_H);
  int fatal_errors = 0;
  bool is_fatal = false;  // By the comment before the next enumerator.
  for (std::string line; std::getline(header, line);) {
    is_fatal |= line.find("relaunched") != std::string::npos;
    std::smatch parts;
    if (!is_fatal || !std::regex_search(line, parts, enumerator)) continue;
    EXPECT_NE(fault_advice(static_cast<Result>(std::stoi(parts[2]))), nullptr) << parts[1];
    is_fatal = false;
    ++fatal_errors;
  }
  EXPECT_GE(fatal_errors, 8);
}

}  // namespace
}  // namespace ferry::backend::cuda
