#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <climits>
#include <cstdio>
#include <string_view>
#include <tuple>

#include "core/arithmetic.hpp"
#include "executor/limits.hpp"
#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/arrays.hpp"
#include "sdk/cuda/runtime/events.hpp"
#include "sdk/cuda/runtime/graph_memory.hpp"
#include "sdk/cuda/runtime/modules.hpp"
#include "sdk/cuda/runtime/status.hpp"
#include "sdk/cuda/runtime/streams.hpp"

using namespace ferry::cudart;
using ferry::kib;
using ferry::mib;
namespace executor = ferry::executor;

namespace {

constexpr const char* bus_id = "0000:00:00.0";

// Settings that a program can read back, and that change nothing here.
std::atomic<unsigned> device_flags = 0;
std::atomic<cudaFuncCache> cache_preference = cudaFuncCachePreferNone;
constexpr std::array<size_t, 7> default_limits{kib, mib, 8 * mib, 0, 2048, 64, 0};
std::array<std::atomic<size_t>, default_limits.size()> limits =
    std::apply([](auto... each) { return decltype(limits){each...}; }, default_limits);

std::atomic<size_t>& limit_of(cudaLimit limit) {
  require(static_cast<size_t>(limit) < limits.size() && limit != cudaLimitDevRuntimeSyncDepth,
          cudaErrorUnsupportedLimit);
  return limit == cudaLimitMallocHeapSize ? allocations().kernel_heap_limit
                                          : limits[static_cast<size_t>(limit)];
}

/// What is not set here is 0: the device lacks it.
cudaDeviceProp properties_of(int device) {
  require_device(device);
  cudaDeviceProp p{};
  std::string_view("Ferry simulated GPU").copy(p.name, sizeof p.name);
  const executor::Gpu& gpu = executor::gpu();
  p.major = static_cast<int>(gpu.architecture / 100);
  p.minor = static_cast<int>(gpu.architecture / 10 % 10);
  p.totalGlobalMem = allocations().capacity();
  p.totalConstMem = 64 * kib;
  p.warpSize = executor::warp_lanes;
  p.maxThreadsPerBlock = executor::max_block_threads;
  for (int axis = 0;
       const auto member : {&executor::Index::x, &executor::Index::y, &executor::Index::z}) {
    p.maxThreadsDim[axis] = static_cast<int>(executor::max_block.*member);
    p.maxGridSize[axis++] = static_cast<int>(executor::max_grid.*member);
  }
  p.multiProcessorCount = static_cast<int>(gpu.multiprocessors);
  p.maxThreadsPerMultiProcessor = static_cast<int>(gpu.threads);
  p.maxBlocksPerMultiProcessor = static_cast<int>(gpu.blocks);
  p.regsPerBlock = p.regsPerMultiprocessor = 65536;
  p.sharedMemPerBlock = executor::max_static_shared_bytes;
  p.sharedMemPerBlockOptin = gpu.max_shared_bytes();
  p.sharedMemPerMultiprocessor = gpu.shared_bytes;
  p.reservedSharedMemPerBlock = gpu.reserved_shared_bytes();
  p.memPitch = INT_MAX;
  p.textureAlignment = p.surfaceAlignment = 512;
  p.texturePitchAlignment = 32;
#define FERRY_SET_LIMIT(field, attribute, number, value) p.field = (value);
  FERRY_SIM_LIMITS(FERRY_SET_LIMIT)
  p.deviceNumaId = p.hostNumaId = -1;
  // Programs divide by these values, so they have to be plausible. Only clockRate is real:
  // clock64() counts at that rate.
  p.clockRate = p.memoryClockRate = 1'000'000;
  p.memoryBusWidth = 128;
  p.l2CacheSize = p.accessPolicyMaxWindowSize = 4 * mib;
  p.persistingL2CacheMaxSize = 3 * mib;
  p.singleToDoublePrecisionPerfRatio = p.asyncEngineCount = 2;
  p.deviceOverlap = p.concurrentKernels = p.streamPrioritiesSupported = p.cooperativeLaunch = 1;
  p.canMapHostMemory = p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem = 1;
  p.unifiedAddressing = p.managedMemory = p.concurrentManagedAccess = p.memoryPoolsSupported = 1;
  p.globalL1CacheSupported = p.localL1CacheSupported = p.computePreemptionSupported =
      p.hostNativeAtomicSupported = 1;
  return p;
}

int attribute_of(const cudaDeviceProp& properties, cudaDeviceAttr wanted) {
  if (wanted >= cudaDevAttrMaxBlockDimX && wanted <= cudaDevAttrMaxBlockDimZ)
    return properties.maxThreadsDim[wanted - cudaDevAttrMaxBlockDimX];
  if (wanted >= cudaDevAttrMaxGridDimX && wanted <= cudaDevAttrMaxGridDimZ)
    return properties.maxGridSize[wanted - cudaDevAttrMaxGridDimX];
#define FERRY_READ_LIMIT(field, attribute, number, value) \
  case attribute: return properties.field;
#define FERRY_READ_OTHER(attribute, number, value) \
  case attribute: return (value);
#define FERRY_READ(type, field, attribute, number) \
  case attribute: return static_cast<int>(properties.field);
  switch (wanted) {
    FERRY_SIM_PROPERTIES(FERRY_READ)
    FERRY_SIM_LIMITS(FERRY_READ_LIMIT)
    FERRY_SIM_OTHER_ATTRIBUTES(FERRY_READ_OTHER)  // NOLINT(bugprone-branch-clone)
    default: require(wanted > 0 && wanted < cudaDevAttrMax); return 0;
  }
}

cudaError_t answer(int* result, int value) {
  return query([&] { out(result) = value; });
}

cudaError_t do_nothing() {
  return call([] {});
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) { return answer(count, 1); }
cudaError_t cudaGetDevice(int* device) { return answer(device, 0); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return answer(device, 0); }
cudaError_t cudaDriverGetVersion(int* version) { return answer(version, CUDA_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return answer(version, CUDART_VERSION); }

cudaError_t cudaSetDevice(int device) {
  return query([&] { require_device(device); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return query([&] { out(properties) = properties_of(device); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return query([&] { out(value) = attribute_of(properties_of(device), attribute); });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int room, int device) {
  return query([&] {
    require_device(device);
    require(text && room > 0);
    std::snprintf(text, static_cast<size_t>(room), "%s", bus_id);
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return query([&] {
    require(text);
    require(std::string_view(text) == bus_id, cudaErrorInvalidDevice);
    out(device) = 0;
  });
}

cudaError_t cudaInitDevice(int device, unsigned new_flags, unsigned are_flags_valid) {
  const cudaError_t error = cudaSetDevice(device);
  return error != cudaSuccess || are_flags_valid == 0 ? error : cudaSetDeviceFlags(new_flags);
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return query([&] {
    require(count == 0 || (count > 0 && devices));
    std::for_each_n(devices, count, require_device);
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return call([&] {
    constexpr unsigned known = cudaDeviceScheduleMask | cudaDeviceMapHost |
                               cudaDeviceLmemResizeToMax | cudaDeviceSyncMemops;
    require((flags & ~known) == 0 && std::popcount(flags & cudaDeviceScheduleMask) <= 1);
    device_flags = flags;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return call([&] { out(flags) = device_flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call([&] {
    require(static_cast<size_t>(limit) < limits.size());
    std::atomic<size_t>& setting = limit_of(limit);
    require(limit != cudaLimitStackSize || value <= 512 * kib);
    require(limit != cudaLimitMaxL2FetchGranularity || value <= 128);
    require(limit != cudaLimitMallocHeapSize || !allocations().has_used_kernel_heap);
    setting = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call([&] { out(value) = limit_of(limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return call([&] {
    require(preference >= cudaFuncCachePreferNone && preference <= cudaFuncCachePreferEqual);
    cache_preference = preference;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return call([&] { out(preference) = cache_preference; });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return call([&] { out(banks) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return do_nothing(); }
cudaError_t cudaCtxResetPersistingL2Cache() { return do_nothing(); }
cudaError_t cudaProfilerStart() { return do_nothing(); }
cudaError_t cudaProfilerStop() { return do_nothing(); }

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return device == 0 && peer == 0 ? answer(can, 0) : note(cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned) {
  return note(peer == 0 ? cudaErrorPeerAccessUnsupported : cudaErrorInvalidDevice);
}
cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return note(peer == 0 ? cudaErrorPeerAccessNotEnabled : cudaErrorInvalidDevice);
}
cudaError_t cudaDeviceGetP2PAttribute(int*, cudaDeviceP2PAttr, int, int) {
  return note(cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceReset() {
  return query([] {
    try {
      finish_device();
    } catch (const Refusal&) {
      // A reset succeeds after a fault, but the device does not come back.
      if (sticky_error() != cudaSuccess) set_sticky_error(cudaErrorDevicesUnavailable);
    }
    GraphMemory::forget_all();
    allocations().reset();
    destroy_arrays();
    destroy_textures();
    destroy_streams();
    destroy_events();
    reload_modules();
    std::ranges::copy(default_limits, limits.begin());
    allocations().kernel_heap_limit = default_limits[cudaLimitMallocHeapSize];
    cache_preference = cudaFuncCachePreferNone;
  });
}
