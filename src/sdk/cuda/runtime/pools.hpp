#pragma once

#include <ferry_sim/api.h>

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>

namespace ferry::cudart {

/// A memory pool. It holds no memory here, and only keeps a GPU pool's statistics and its limit.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  explicit Pool(std::size_t limit = SIZE_MAX, std::uint64_t release_threshold = 0);

  /// The bytes count as used until the result is destroyed. Refuses to go over the limit.
  std::shared_ptr<void> charge(std::size_t bytes);
  void trim_to(std::uint64_t bytes);
  void get(cudaMemPoolAttr attribute, void* value);
  void set(cudaMemPoolAttr attribute, const void* value);

 private:
  void reserve_at_most(std::uint64_t bytes);

  const std::size_t limit_;
  std::mutex mutex_;
  std::array<std::uint64_t, cudaMemPoolAttrUsedMemHigh + 1> values_{};  // By attribute.
};

void require_on_device(const cudaMemPoolProps& properties);

}  // namespace ferry::cudart
