#pragma once

#include <unordered_map>

#include "check/rule.hpp"
#include "check/rules/races/memory_model.hpp"
#include "check/rules/races/signals.hpp"
#include "check/rules/races/timeline.hpp"

namespace ferry::check {

/// A memory fence. It covers the accesses of its own thread, its warp and its block that were made
/// before the three times below.
struct Fence {
  unsigned thread = 0;
  Time own = 0;
  Time warp = 0;
  Time block = 0;
};

/// Tracks the ordering that a launch's threads establish through fences, flags and locks. Every
/// function applies to the block that was last begun or entered.
class Flags {
 public:
  /// How far the thread that made an earlier access got with signalling it. This explains why two
  /// accesses were left unordered.
  enum class Attempt { none, no_fence, narrow_fence, released };

  explicit Flags(Timeline& timeline) : timeline_(timeline) {}

  void begin_block(const RunningBlock& block);
  void enter_block(const RunningBlock& block) { block_ = &blocks_[block]; }
  void end_launch(const Operation& launch);

  void fence(Fence fence, ferry_sim::Scope scope);
  void meet(const executor::Meeting& meeting);
  /// Records what a strong (atomic or volatile) access observes and releases. Call it after the
  /// access has been checked. `fence` is what the access covers if it has release semantics itself.
  void use(const MemoryAccess& access, Fence fence);

  /// Returns whether any thread of the block has observed a release. Until then, no signal can
  /// order the block's accesses.
  bool has_any() const { return block_->has_observed; }
  bool is_full() const { return signals_.is_full(); }
  bool take_has_given_up() { return signals_.take_has_given_up(); }
  bool has_fenced(unsigned thread) { return state_of(thread).fence[wide].own != 0; }

  // These two return whether the thread has acquired, or has at least observed, a release that
  // covers `stamp`. `block` is the block that made the stamp.
  bool has_acquired(unsigned thread, Stamp stamp, std::uint64_t block);
  bool has_observed(unsigned thread, Stamp stamp, std::uint64_t block);
  bool has_seen_flag(unsigned thread, Address flag, Time since);
  bool took_a_lock(unsigned thread) { return state_of(thread).took_a_lock; }
  Attempt attempt_before(unsigned thread, Stamp stamp, std::uint64_t block);

 private:
  /// Which threads a release reaches: `narrow` is its own block, and `wide` is the whole device. A
  /// release at device scope is recorded under both.
  enum Reach { narrow, wide };
  template <class Item>
  using ByReach = std::array<Item, 2>;
  using Fences = std::shared_ptr<const std::vector<Fence>>;

  struct Flag {
    Chain chain = no_chain;
    Knowledge releases = no_knowledge;
  };

  struct Release {
    bool covers(Stamp stamp) const;

    Time at;
    Chain chain;
    Reach reach;
    Fence own;
    Fences others;
  };

  /// The releases that one block has made.
  struct Record {
    std::vector<Release> releases;
    Time signalled_at = 0;
  };

  struct Launch {
    std::unordered_map<Address, Flag> flags;
    std::unordered_map<std::uint64_t, Record> records;  // By block.
  };

  struct Thread {
    std::uint64_t serial = 0;  ///< The serial number of the block that this state belongs to.
    ByReach<Fence> fence{};
    ByReach<Fences> others{};  ///< The fences of the threads that it has met at a barrier.
    bool has_unshared_fence = false;
    ByReach<Knowledge> observed{};
    Knowledge acquired = no_knowledge;
    Time observed_at = 0;  ///< When it last used a strong load's value.
    bool took_a_lock = false;
  };

  struct Block {
    Launch* launch = nullptr;
    std::uint64_t serial = 0;
    std::uint64_t rank = 0;
    bool has_observed = false;
    /// Some thread has a fence or an observation to share at its next barrier.
    bool has_news = false;
    std::unordered_map<Address, Flag> flags;
    std::vector<Thread> threads;
  };

  Thread& state_of(unsigned thread);
  std::unordered_map<Address, Flag>& flags_of(Reach reach) {
    return reach == wide ? block_->launch->flags : block_->flags;
  }
  void observe(const MemoryAccess& access, Reach reach);
  void release(const MemoryAccess& access, Reach reach, Fence own);
  void share_fences(const executor::Meeting& meeting);
  bool covers(Knowledge known, Stamp stamp, std::uint64_t block);

  Timeline& timeline_;
  Signals signals_;
  std::map<const Operation*, Launch> launches_;
  PerBlock<Block> blocks_;
  Block* block_ = nullptr;
};

}  // namespace ferry::check
