#include "check/shadow.hpp"

#include <memory_resource>
#include <mutex>
#include <utility>

#include "core/host.hpp"

namespace ferry::check {
namespace {

class HugePages final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t) override { return allocate_host(bytes); }
  void do_deallocate(void* block, std::size_t bytes, std::size_t) override {
    free_host(block, bytes);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return &other == this; }
};

/// Allocates stamps from huge pages. Stamps take twice the memory that they describe, and with
/// malloc's small pages a tenth of a check's time would go to page faults.
struct Pool {
  /// Just under a power of two, so that a chunk with its bookkeeping fills its huge pages.
  static constexpr std::size_t blocks_per_chunk = 252;

  std::mutex mutex;
  HugePages pages;
  std::pmr::unsynchronized_pool_resource blocks{
      {blocks_per_chunk, shadow_page_bytes * sizeof(Stamp)}, &pages};
};

Pool& pool() {
  // Never destroyed, so that kernels can be checked at exit.
  static Pool& only = *new Pool;
  return only;
}

Stamp* allocate_stamps(std::size_t count) {
  const std::lock_guard lock(pool().mutex);
  return std::pmr::polymorphic_allocator<Stamp>(&pool().blocks).allocate(count);
}

}  // namespace

void Stamps::Free::operator()(Stamp* stamps) const {
  const std::lock_guard lock(pool().mutex);
  std::pmr::polymorphic_allocator<Stamp>(&pool().blocks).deallocate(stamps, count);
}

void Stamps::refine(unsigned shift, std::size_t page_bytes) {
  const std::size_t count = page_bytes >> shift;
  Stamp* const finer = allocate_stamps(count);
  for (std::size_t i = 0; i < count; ++i)
    finer[i] = stamps_ ? stamps_[i >> (shift_ - shift)] : Stamp{};
  stamps_ = {finer, Free{count}};
  shift_ = shift;
}

void ShadowPage::begin_visit(const Operation& operation, const Order& order) {
  // An operation that was issued earlier and has yet to run may still race with any layer.
  const bool is_alone = order.unfinished() <= (is_host(operation.stream) ? 0 : 1);
  const auto is_spent = [&](const Layer& layer) {
    return layer.latest_operation == 0 ||
           (is_alone && operation.clock.covers(layer.stream, layer.latest_operation) &&
            order.has_host_waited_for(layer.stream, layer.latest_operation));
  };
  std::erase_if(others_, is_spent);
  if (is_spent(own_)) {
    own_ = {};
  } else if (own_.stream != operation.stream) {
    others_.push_back(std::exchange(own_, {}));
  }
  const auto earlier = std::ranges::find(others_, operation.stream, &Layer::stream);
  if (earlier != others_.end()) {
    own_ = std::move(*earlier);
    others_.erase(earlier);
  }
  own_.stream = operation.stream;
  own_.latest_operation = operation.number;

  const auto ordered = std::ranges::partition(others_, [&](const Layer& layer) {
    return !operation.clock.covers(layer.stream, layer.latest_operation);
  });
  rival_count_ = others_.size() - ordered.size();
}

}  // namespace ferry::check
