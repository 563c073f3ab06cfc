// Memory that is allocated and freed in a stream's order, and the pools that it comes from.
#include "sdk/cuda/runtime/pools.hpp"

#include <cstring>

#include "core/arithmetic.hpp"
#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/capture.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/graph_memory.hpp"
#include "sdk/cuda/runtime/handles.hpp"
#include "sdk/cuda/runtime/unsupported.hpp"

struct CUmemPoolHandle_st {
  std::shared_ptr<ferry::cudart::Pool> pool;
};

namespace ferry::cudart {
namespace {

using Pools = Handles<CUmemPoolHandle_st>;

/// A GPU's pool grows and shrinks in steps of this size.
constexpr std::size_t pool_granule = 32 * mib;

bool is_switch(cudaMemPoolAttr attribute) { return attribute < cudaMemPoolAttrReleaseThreshold; }

cudaMemPool_t default_pool() {
  static auto* const only = Pools::create({std::make_shared<Pool>()});
  return only;
}

/// Null means the default pool.
std::atomic<cudaMemPool_t> chosen_pool = nullptr;

cudaMemPool_t current_pool() {
  cudaMemPool_t chosen = chosen_pool;
  return chosen ? chosen : default_pool();
}

std::shared_ptr<Pool> pool_at(cudaMemPool_t handle) {
  require(handle);
  return Pools::copy_of(handle).pool;
}

}  // namespace

Pool::Pool(std::size_t limit, std::uint64_t release_threshold) : limit_(limit) {
  std::fill_n(values_.begin(), cudaMemPoolAttrReleaseThreshold, 1);
  values_[cudaMemPoolAttrReleaseThreshold] = release_threshold;
}

std::shared_ptr<void> Pool::charge(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  std::uint64_t& used = values_[cudaMemPoolAttrUsedMemCurrent];
  require(bytes <= limit_ - used && bytes <= allocations().capacity(), cudaErrorMemoryAllocation);
  used += bytes;
  const auto raise = [&](std::size_t attribute, std::uint64_t least) {
    values_[attribute] = std::max(values_[attribute], least);
  };
  raise(cudaMemPoolAttrUsedMemHigh, used);
  raise(cudaMemPoolAttrReservedMemCurrent, round_up(used, pool_granule));
  raise(cudaMemPoolAttrReservedMemHigh, round_up(used, pool_granule));
  return {this, [self = shared_from_this(), bytes](void*) {
            const std::lock_guard later_lock(self->mutex_);
            self->values_[cudaMemPoolAttrUsedMemCurrent] -= bytes;
            self->reserve_at_most(self->values_[cudaMemPoolAttrReleaseThreshold]);
          }};
}

void Pool::reserve_at_most(std::uint64_t bytes) {
  std::uint64_t& reserved = values_[cudaMemPoolAttrReservedMemCurrent];
  reserved = round_up(std::max(values_[cudaMemPoolAttrUsedMemCurrent], std::min(reserved, bytes)),
                      pool_granule);
}

void Pool::trim_to(std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  reserve_at_most(bytes);
}

void Pool::get(cudaMemPoolAttr attribute, void* value) {
  require(value && attribute > 0 && attribute <= cudaMemPoolAttrUsedMemHigh);
  const std::lock_guard lock(mutex_);
  std::memcpy(value, &values_[static_cast<std::size_t>(attribute)],
              is_switch(attribute) ? sizeof(int) : sizeof(std::uint64_t));
}

void Pool::set(cudaMemPoolAttr attribute, const void* value) {
  require(value && attribute > 0 && attribute <= cudaMemPoolAttrUsedMemHigh);
  const auto index = static_cast<std::size_t>(attribute);
  std::uint64_t given = 0;
  std::memcpy(&given, value, is_switch(attribute) ? sizeof(int) : sizeof given);
  const std::lock_guard lock(mutex_);
  // Of the statistics, only the high-water marks can be set, and only to 0, which resets them to
  // the current value.
  const bool is_figure = attribute > cudaMemPoolAttrReleaseThreshold;
  require(!is_figure || (given == 0 && (attribute == cudaMemPoolAttrReservedMemHigh ||
                                        attribute == cudaMemPoolAttrUsedMemHigh)));
  values_[index] = is_figure ? values_[index - 1] : given;
}

void require_on_device(const cudaMemPoolProps& properties) {
  if (properties.allocType == cudaMemAllocationTypeManaged ||
      properties.location.type > cudaMemLocationTypeDevice)
    refuse_call("pools of the host's or of managed memory", "cudaMemPoolProps");
  require(properties.allocType == cudaMemAllocationTypePinned &&
          properties.location.type == cudaMemLocationTypeDevice);
  require_device(properties.location.id);
}

}  // namespace ferry::cudart

using namespace ferry::cudart;

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return cudaMallocFromPoolAsync(pointer, bytes, current_pool(), stream);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return call([&] {
    require_stream(stream);
    if (checker()) checker()->vet_result(pointer);
    out(pointer) = nullptr;
    if (bytes == 0) return;
    if (is_capturing(stream)) {
      const cudaMemPoolProps on_device{
          cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice, 0}, {}, {}, {}};
      NodeContent node =
          allocation_node({on_device, nullptr, 0, bytes, nullptr}, "cudaMallocAsync");
      *pointer = node.memory->start();
      return capture(stream, std::move(node));
    }
    *pointer =
        allocations().allocate(bytes, AllocationInfo::Kind::device, pool_at(pool)->charge(bytes));
    if (!checker()) return;
    enqueue(stream,
            {"cudaMallocAsync", [start = *pointer](const ferry::check::OperationPtr& operation) {
               checker()->operations().allocated_in_stream(operation, start);
             }});
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call([&] {
    require_stream(stream);
    if (!pointer) return;
    if (is_capturing(stream)) return capture(stream, free_node(pointer, "cudaFreeAsync"));
    if (free_graph_memory(pointer, stream, "cudaFreeAsync")) return;
    const std::optional<AllocationInfo> found = allocations().find(pointer);
    require(!found || !found->is_managed(), cudaErrorNotSupported);
    AllocationInfo allocation = take_allocation(pointer, {AllocationInfo::Kind::device},
                                                cudaErrorInvalidValue, "cudaFreeAsync");
    // Return the bytes to the pool now, since the stream's next allocation could reuse them.
    allocation.charge = nullptr;
    enqueue(stream, {"cudaFreeAsync", [allocation](const ferry::check::OperationPtr& operation) {
                       if (operation)
                         checker()->operations().freed_in_stream(operation, allocation.start);
                       allocations().release(allocation);
                     }});
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* wanted) {
  return call([&] {
    require(pool && wanted);
    require_on_device(*wanted);
    *pool = Pools::create({std::make_shared<Pool>(
        wanted->maxSize == 0 ? SIZE_MAX : ferry::round_up(wanted->maxSize, pool_granule))});
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call([&] {
    require(pool && pool != default_pool());
    Pools::destroy(pool);
    chosen_pool.compare_exchange_strong(pool, nullptr);
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call([&] {
    require_device(device);
    out(pool) = default_pool();
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return call([&] {
    require_device(device);
    out(pool) = current_pool();
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return call([&] {
    require_device(device);
    pool_at(pool);
    chosen_pool = pool;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call([&] { pool_at(pool)->set(attribute, value); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call([&] { pool_at(pool)->get(attribute, value); });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* list, size_t count) {
  return call([&] {
    require(pool && (list || count == 0));
    for (size_t i = 0; i < count; ++i) require_device(list[i].location.id);
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool,
                                 cudaMemLocation* location) {
  return call([&] {
    pool_at(pool);
    require_device(out(location).id);
    out(flags) = location->type == cudaMemLocationTypeDevice ? cudaMemAccessFlagsProtReadWrite
                                                             : cudaMemAccessFlagsProtNone;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) {
  return call([&] { pool_at(pool)->trim_to(bytes); });
}
