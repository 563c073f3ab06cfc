// Like every header that a program includes itself, this one avoids names that the program may
// already have defined as macros, such as T.
#pragma once

#include <cuda_runtime.h>

#ifdef __CUDACC__
#ifdef __CUDA__
#pragma clang attribute push(__device__, apply_to = function)
#endif
namespace cooperative_groups {

/// Some lanes of a warp, an aligned run of whole warps, a block, or the grid.
class thread_group {
 public:
  unsigned long long size() const { return size_; }
  unsigned long long num_threads() const { return size_; }
  unsigned long long thread_rank() const { return rank_; }

  void sync() const {
    if (kind_ == Kind::lanes) return __syncwarp(lanes_);
    if (kind_ == Kind::grid) return ferry_grid_barrier();
    ferry_barrier(kind_ == Kind::block ? 0 : size_ / warpSize);
  }

  /// Arriving does nothing here, and barrier_wait() does all the synchronisation.
  struct arrival_token {};
  arrival_token barrier_arrive() const { return {}; }
  void barrier_wait(arrival_token&& = {}) const { sync(); }

  /// Returns the caller's part when this group is split into parts of `width` threads.
  thread_group ferry_part(unsigned width) const {
    const unsigned rank = rank_ % width;
    if (width > warpSize) return {Kind::warps, width, rank};
    if (kind_ == Kind::lanes && (may_have_gaps_ || size_ % width != 0))
      return of_lanes(lanes_from(rank_ - rank) & ~lanes_from(rank_ - rank + width));
    return {Kind::lanes, width, rank, ~0U >> (warpSize - width) << (ferry_sim::lane() - rank)};
  }

  static thread_group of_lanes(unsigned lanes) {
    const unsigned below = (1U << ferry_sim::lane()) - 1;
    return {Kind::lanes, unsigned(__popc(lanes)), unsigned(__popc(lanes & below)), lanes, true};
  }

 protected:
  enum class Kind { lanes, warps, block, grid };

  thread_group(Kind kind, unsigned long long size, unsigned long long rank, unsigned lanes = 0,
               bool may_have_gaps = false)
      : kind_(kind), may_have_gaps_(may_have_gaps), lanes_(lanes), size_(size), rank_(rank) {}

  unsigned lanes_from(unsigned rank) const {
    unsigned lanes = lanes_;
    for (; rank > 0; --rank) lanes &= lanes - 1;
    return lanes;
  }

  Kind kind_;
  /// Whether the group's lanes may be non-contiguous. It is false for a tile, so that the compiler
  /// can work out each rank's lane.
  bool may_have_gaps_;
  unsigned lanes_;
  unsigned long long size_;
  unsigned long long rank_;
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group(Kind::block, size(), thread_rank()) {}

  static void sync() { __syncthreads(); }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return ferry_sim::thread_rank(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

class grid_group : public thread_group {
 public:
  grid_group()
      : thread_group(Kind::grid, num_blocks() * thread_block::size(),
                     block_rank() * thread_block::size() + thread_block::thread_rank()) {}

  static bool is_valid() { return ferry_is_cooperative(); }
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static dim3 block_index() { return blockIdx; }
  static dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  static dim3 group_dim() { return gridDim; }
  static dim3 dim_blocks() { return gridDim; }
};

class coalesced_group : public thread_group {
 public:
  explicit coalesced_group(const thread_group& group, unsigned part = 0, unsigned parts = 1)
      : thread_group(group), part_(part), parts_(parts) {}

  unsigned size() const { return size_; }
  unsigned num_threads() const { return size_; }
  unsigned thread_rank() const { return rank_; }
  unsigned meta_group_rank() const { return part_; }
  unsigned meta_group_size() const { return parts_; }

  template <class Value>
  Value shfl(Value value, unsigned source) const {
    source %= size();
    if (kind_ == Kind::lanes) return ferry_sim::value_of_lane(lanes_, value, lane_of(source));
    return ferry_sim::in_words(value, [&](unsigned long long word) {
      return ferry_shuffle_warps(size_ / warpSize, word, ferry_sim::thread_rank() - rank_ + source);
    });
  }
  template <class Value>
  Value shfl_up(Value value, unsigned delta) const {
    return shfl(value, delta <= rank_ ? rank_ - delta : rank_);
  }
  template <class Value>
  Value shfl_down(Value value, unsigned delta) const {
    return shfl(value, rank_ + delta < size_ ? rank_ + delta : rank_);
  }
  template <class Value>
  Value shfl_xor(Value value, unsigned bits) const {
    return shfl(value, rank_ ^ bits);
  }

  unsigned ballot(int vote) const { return by_rank(__ballot_sync(lanes_, vote)); }
  int any(int vote) const {
    if (kind_ == Kind::lanes) return __any_sync(lanes_, vote);
    return ferry_count_votes(vote != 0, size_ / warpSize) != 0;
  }
  int all(int vote) const { return !any(!vote); }
  template <class Value>
  unsigned match_any(Value value) const {
    return by_rank(__match_any_sync(lanes_, value));
  }
  template <class Value>
  unsigned match_all(Value value, int& all_match) const {
    return by_rank(__match_all_sync(lanes_, value, &all_match));
  }

  /// Returns the group of threads that pass the same label. The parts are numbered in the order of
  /// their first lanes.
  template <class Label>
  coalesced_group ferry_part_with(Label label) const {
    const unsigned same = __match_any_sync(lanes_, label);
    const unsigned first = same & -same;
    const unsigned firsts = __ballot_sync(lanes_, first >> ferry_sim::lane() == 1);
    return coalesced_group(of_lanes(same), __popc(firsts & (first - 1)), __popc(firsts));
  }

 private:
  unsigned lane_of(unsigned rank) const {
    return may_have_gaps_ ? __builtin_ctz(lanes_from(rank)) : ferry_sim::lane() - rank_ + rank;
  }

  /// Converts a mask of lanes into a mask of ranks in this group.
  unsigned by_rank(unsigned lanes) const {
    if (!may_have_gaps_) return (lanes & lanes_) >> lane_of(0);
    unsigned ranks = 0;
    for (unsigned rest = lanes_, rank = 0; rest != 0; rest &= rest - 1, ++rank) {
      if (lanes & rest & -rest) ranks |= 1U << rank;
    }
    return ranks;
  }

  unsigned part_;
  unsigned parts_;
};

inline coalesced_group tiled_partition(const thread_group& parent, unsigned width) {
  return coalesced_group(parent.ferry_part(width), parent.thread_rank() / width,
                         (parent.size() + width - 1) / width);
}

template <unsigned Size, class Parent = void>
class thread_block_tile : public coalesced_group {
 public:
  static_assert(Size != 0 && (Size & (Size - 1)) == 0, "a tile's size is a power of two");

  explicit thread_block_tile(const coalesced_group& group) : coalesced_group(group) {}
  template <class Other>
  thread_block_tile(const thread_block_tile<Size, Other>& tile) : coalesced_group(tile) {}

  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
};

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<Size, Parent>(tiled_partition(parent, Size));
}

template <class Label>
coalesced_group labeled_partition(const coalesced_group& parent, Label label) {
  return parent.ferry_part_with(label);
}
inline coalesced_group binary_partition(const coalesced_group& parent, bool side) {
  const thread_group part = parent.ferry_part_with(side);
  return coalesced_group(part, side, 2);
}

template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

inline thread_block this_thread_block() { return {}; }
template <unsigned MaxBlockSize>
thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return {};
}
/// Ferry lacks clusters. This type only lets programs compile, since this_cluster() ends the run.
struct cluster_group : grid_group {
  template <class Value>
  static Value* map_shared_rank(Value* address, int) {
    return address;
  }
};
__forceinline__ cluster_group this_cluster() {
  ferry_sim::refuse("thread block clusters", "this_cluster");
}

inline grid_group this_grid() { return {}; }
inline thread_block_tile<1> this_thread() {
  return thread_block_tile<1>(coalesced_group(thread_group::of_lanes(1U << ferry_sim::lane())));
}
inline coalesced_group coalesced_threads() {
  return coalesced_group(thread_group::of_lanes(__activemask()));
}

inline void sync(const thread_group& group) { group.sync(); }

template <class Function, class... Arguments>
void invoke_one(const thread_group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Function, class... Arguments>
auto invoke_one_broadcast(const coalesced_group& group, Function&& function,
                          Arguments&&... arguments) {
  std::decay_t<decltype(function(static_cast<Arguments&&>(arguments)...))> result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
#ifdef __CUDA__
#pragma clang attribute pop
#endif
#endif
