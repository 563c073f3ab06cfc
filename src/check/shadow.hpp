#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "check/order.hpp"
#include "executor/observed.hpp"

// The race check's shadow memory. For each location it keeps the stamps of one read, one write and
// one atomic. A stamp records an access's thread, time and trace.
namespace ferry::check {

using ferry_sim::Stamp;
using ferry_sim::Time;

constexpr std::size_t shadow_page_bytes = 4096;

/// A stamp for each granule of a page. Granules are as large as the accesses so far allow: a whole
/// page after a copy, and a byte only where bytes are used singly.
class Stamps {
 public:
  std::span<Stamp> overlapping(std::size_t offset, std::size_t bytes) const {
    if (!stamps_) return {};
    return {&stamps_[offset >> shift_], &stamps_[(offset + bytes - 1) >> shift_] + 1};
  }

  /// Returns the stamps that cover exactly these bytes, splitting the granules if necessary.
  /// `page_bytes` must be a power of two.
  std::span<Stamp> exactly(std::size_t offset, std::size_t bytes, std::size_t page_bytes) {
    const auto shift = static_cast<unsigned>(std::countr_zero(offset | bytes));
    if (!stamps_ || shift < shift_) refine(shift, page_bytes);
    return overlapping(offset, bytes);
  }

  /// Returns the stamp of an access that is exactly one granule, and otherwise null. The access
  /// must be aligned to its size.
  Stamp* only(std::size_t offset, std::size_t bytes) const {
    return bytes == std::size_t{1} << shift_ && stamps_ ? &stamps_[offset >> shift_] : nullptr;
  }

  /// Returns whether the stamp under an access is older than `horizon` or passes the test. To be
  /// safe, it returns false if the access covers several stamps. The access must be aligned to its
  /// size.
  bool pass(std::size_t offset, std::size_t bytes, Time horizon, auto test) const {
    if (!stamps_) return true;
    const Stamp stamp = stamps_[offset >> shift_];
    return bytes <= std::size_t{1} << shift_ && (stamp.time < horizon || test(stamp));
  }

  ferry_sim::Shortcut::Stamps for_shortcut() const {
    static Stamp none{};
    return stamps_ ? ferry_sim::Shortcut::Stamps{stamps_.get(), shift_}
                   : ferry_sim::Shortcut::Stamps{&none, 63};
  }

  void clear() { stamps_.reset(); }

 private:
  void refine(unsigned shift, std::size_t page_bytes);

  struct Free {
    void operator()(Stamp* stamps) const;

    std::size_t count;
  };

  std::unique_ptr<Stamp[], Free> stamps_;  // NOLINT(modernize-avoid-c-arrays)
  unsigned shift_ = 0;
};

/// What one stream has done to a page.
struct Layer {
  Stamps& of(ferry_sim::Access::Kind kind) { return by_kind[static_cast<std::size_t>(kind)]; }

  StreamId stream = host_stream;
  std::uint64_t latest_operation = 0;
  std::array<Stamps, 3> by_kind{};
  /// Some stamp is of an access that may conflict without racing, such as an atomic.
  bool has_excuses = false;
  /// The latest epoch in which a shortcut pointed at these stamps.
  std::uint64_t shortcut_epoch = 0;
};

class ShadowPage {
 public:
  /// Makes own() the layer of this operation's stream, and drops the layers that can no longer race
  /// with anything.
  void visit(const Operation& operation, const Order& order) {
    if (own_.latest_operation != operation.number) begin_visit(operation, order);
  }

  Layer& own() { return own_; }
  bool is_alone_with(const Operation& operation) const {
    return own_.latest_operation == operation.number && rival_count_ == 0;
  }
  /// Returns the other streams' layers whose work may still be under way when the operation last
  /// passed to visit() runs.
  std::span<Layer> rivals() { return std::span(others_).first(rival_count_); }

 private:
  void begin_visit(const Operation& operation, const Order& order);

  std::size_t rival_count_ = 0;
  Layer own_;
  std::vector<Layer> others_;
};

}  // namespace ferry::check
