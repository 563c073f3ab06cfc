// Finds data races: two accesses to one byte, of which at least one writes, and of which neither is
// sure to come first.
//
// Each location remembers one read, one write and one atomic. Of two unordered reads it keeps the
// earlier. That is enough because a thread runs until it waits and blocks run in turn, so a later
// writer is a different thread from the reader that was kept.
#include "check/rules/races/races.hpp"

#include "check/rules/races/async_copies.hpp"
#include "check/rules/races/judge.hpp"

namespace ferry::check {
namespace {

using enum Access::Kind;

class Races final : public Rule {
 public:
  explicit Races(Context& shared) : Rule(shared), order_(shared.order), judge_(shared, order_) {
    watch_accesses();
  }

  void block_began(const RunningBlock& block) override {
    order_.block_began(block);
    async_copies_[block].clear();
  }
  void block_resumed(const RunningBlock& block) override { order_.block_resumed(block); }
  void block_ended(const RunningBlock&) override { judge_.compare_values(); }
  void met(const RunningBlock& block, const executor::Meeting& meeting) override {
    order_.met(block, meeting);
  }
  void fenced(const RunningBlock& block, unsigned thread, ferry_sim::Scope scope) override {
    order_.fenced(block, thread, scope);
  }
  void grid_barrier_passed(const Operation& launch) override { order_.grid_barrier_passed(launch); }

  void copied_async(const RunningBlock& block, unsigned thread, ferry_sim::CopyStep step,
                    unsigned groups) override {
    async_copies_[block].take(
        thread, step, groups, order_.now(), [&](const AsyncCopies::Store& store) {
          for_each_page(
              *store.allocation, store.offset, store.bytes, [&](ShadowPage& page, Piece piece) {
                for (Stamp& stamp : page.own().of(write).overlapping(piece.offset, piece.bytes)) {
                  if (stamp.is_in_flight && stamp.thread == store.thread)
                    stamp = stamp_of(stamp.trace, store.thread, store.ended_at);
                }
              });
        });
  }

  void operation_ended(const Operation& operation) override {
    const auto skip = [&](std::string_view where) {
      context().findings.skip(
          "race", fmt::format("between threads of kernel {} {}", operation.kernel, where));
    };
    if (order_.flags().is_full()) skip("after millions of signals");
    if (order_.flags().take_has_given_up()) skip("that are thousands of signals apart");
    judge_.operation_ended(operation);
    order_.operation_ended(operation);
  }

  void finish() override { judge_.finish(); }

  Verdict accessed(MemoryAccess& access) override {
    judge_.compare_values();
    if (!access.allocation) return Verdict::fine;
    const bool is_async =
        access.block && access.is_write() && async_copies_[*access.block].is_copying(access.thread);
    if (is_async || !access.block || !passes_quickly(access)) check_fully(access, is_async);
    if (access.shortcut && (is_async || !complete(*access.shortcut, access)))
      access.shortcut = nullptr;
    return Verdict::fine;
  }

 private:
  struct Piece {
    std::size_t offset;  ///< In the page.
    std::size_t bytes;
  };

  static void for_each_page(AllocationRecord& allocation, std::size_t at, std::size_t bytes,
                            auto visit) {
    for (const std::size_t end = at + bytes; at < end;
         at = (at / shadow_page_bytes + 1) * shadow_page_bytes) {
      std::unique_ptr<ShadowPage>& page = allocation.shadow[at / shadow_page_bytes];
      if (!page) page = std::make_unique<ShadowPage>();
      visit(*page, Piece{at % shadow_page_bytes,
                         std::min(end - at, shadow_page_bytes - at % shadow_page_bytes)});
    }
  }

  /// Returns the page's layer if the fast path applies: no other stream may still be using the
  /// page, and neither its stamps nor this access could be excused. Otherwise it returns null.
  static Layer* plain_layer_of(const MemoryAccess& access) {
    ShadowPage* const page = access.allocation->shadow[access.offset() / shadow_page_bytes].get();
    const bool is_alone =
        page && (access.allocation->is_shared() || page->is_alone_with(*access.operation));
    return is_alone && !page->own().has_excuses && !may_be_excused(*access.instruction)
               ? &page->own()
               : nullptr;
  }

  static bool may_be_excused(const ferry_sim::AccessTraits& traits) {
    return traits.is_strong() || traits.is_guess;
  }

  /// The fast path of check_fully(), for a plain access of its page's granule size. Returns false
  /// if the full check is needed, as it is for any possible race.
  bool passes_quickly(const MemoryAccess& access) {
    const std::size_t offset = access.offset() % shadow_page_bytes;
    Layer* const layer = plain_layer_of(access);
    Stamp* const mine = layer ? layer->of(access.kind).only(offset, access.bytes) : nullptr;
    if (!mine || (offset & (access.bytes - 1)) != 0) return false;
    // The next threads, and then the next block, are likely to go on from here.
    for (const std::size_t ahead : {8U, 16U, 24U}) __builtin_prefetch(mine + ahead, 1);
    __builtin_prefetch(access.allocation->data() + access.offset());
    __builtin_prefetch(access.allocation->data() + access.offset() + 64);
    const Time horizon = order_.horizon(access);
    const auto passes = [&](Access::Kind kind) {
      return layer->of(kind).pass(offset, access.bytes, horizon,
                                  [&](Stamp stamp) { return order_.holds(stamp, access); });
    };
    if (!passes(write)) return false;
    const bool follows_reads = passes(read);
    if (follows_reads) *mine = stamp_of(access.trace, access.thread, order_.now());
    return follows_reads || access.kind == read;
  }

  /// Fills in the shortcut, so that the kernel can run the fast path without an event. Returns
  /// false if the access cannot have a shortcut.
  bool complete(ferry_sim::Shortcut& shortcut, const MemoryAccess& access) {
    Layer* const layer = plain_layer_of(access);
    if (!layer || !layer->of(access.kind).only(0, access.bytes) ||
        (order_.flags().has_any() && !access.allocation->is_shared()))
      return false;
    shortcut.reads = layer->of(read).for_shortcut();
    shortcut.writes = layer->of(write).for_shortcut();
    shortcut.horizon = order_.horizon(access);
    layer->shortcut_epoch = access.block->checks.epoch;
    return access.bytes <= std::size_t{1} << std::min(shortcut.reads.shift, shortcut.writes.shift);
  }

  [[gnu::noinline]] void check_fully(MemoryAccess& access, bool is_async) {
    if (!access.block) {
      if (access.is_by_host() && context().order.has_host_waited_for_all()) return;
      order_.resume(access.operation);
    }
    // The host's store to a flag that a kernel polls counts as volatile, even if it is not.
    if (access.is_by_host() && access.is_write() && judge_.is_polled(access.address)) {
      access.trace =
          context().traces.of_host(access.site, {.kind = access.kind, .is_volatile = true});
    }
    for_each_page(
        *access.allocation, access.offset(), access.bytes,
        [&](ShadowPage& page, Piece piece) { visit_page(access, page, piece, is_async); });
    if (is_async) async_copies_[*access.block].add(access);
    if (!context().traces[access.trace].traits.is_strong()) return;
    judge_.note_strong(access);
    order_.signal(access);
  }

  void visit_page(const MemoryAccess& access, ShadowPage& page, Piece piece, bool is_async) {
    const AllocationRecord& allocation = *access.allocation;
    if (!allocation.is_shared()) page.visit(*access.operation, context().order);
    const Time horizon = access.block ? order_.horizon(access) : 0;
    const auto is_ordered = [&](Stamp stamp) {
      return !access.block || stamp.time < horizon || order_.holds(stamp, access);
    };
    if (access.block) check_layer(page.own(), access, piece, is_ordered);
    for (Layer& rival : page.rivals())
      check_layer(rival, access, piece,
                  [&](Stamp stamp) { return order_.holds_across(stamp, access); });
    if (access.is_by_host() && context().order.is_all_after_the_host()) return;

    Layer& layer = page.own();
    const bool is_excusable = may_be_excused(context().traces[access.trace].traits);
    const std::size_t page_bytes = std::min(shadow_page_bytes, std::bit_ceil(allocation.bytes));
    const bool takes_last_page = piece.offset == 0 &&
                                 access.offset() + access.bytes == allocation.bytes &&
                                 piece.bytes == allocation.bytes % shadow_page_bytes;
    Stamps& stamps = layer.of(access.kind);
    const Stamp* const before = stamps.for_shortcut().first;
    if (!access.block && piece.bytes == page_bytes) stamps.clear();
    Stamp mine = stamp_of(access.trace, access.thread, order_.now());
    mine.is_in_flight = is_async;
    for (Stamp& stamp :
         stamps.exactly(piece.offset, takes_last_page ? page_bytes : piece.bytes, page_bytes)) {
      if (access.kind == write || is_ordered(stamp) || is_safer(stamp, access)) stamp = mine;
    }
    const bool has_changed =
        stamps.for_shortcut().first != before || (is_excusable && !layer.has_excuses);
    layer.has_excuses |= is_excusable;
    if (has_changed && access.block && layer.shortcut_epoch == access.block->checks.epoch)
      access.block->revoke_shortcuts();
  }

  /// Returns whether `access` should replace the stamp of an unordered read or atomic. The one to
  /// keep is the one that is less likely to be excused, since it exposes more races.
  bool is_safer(Stamp stamp, const MemoryAccess& access) const {
    const ferry_sim::AccessTraits& old = context().traces[stamp.trace].traits;
    const ferry_sim::AccessTraits& mine = context().traces[access.trace].traits;
    return may_be_excused(old) > may_be_excused(mine) || old.scope > mine.scope;
  }

  static Stamp stamp_of(TraceId trace, unsigned thread, Time time) {
    return {trace & ((1U << Stamp::trace_bits) - 1), thread & ((1U << Stamp::thread_bits) - 1),
            time & ((Time{1} << Stamp::time_bits) - 1), 0};
  }

  void check_layer(Layer& layer, const MemoryAccess& access, Piece piece, auto is_ordered) {
    for (const Access::Kind kind : {write, atomic, read}) {
      if (kind == read && access.kind == read) return;
      for (const Stamp stamp : layer.of(kind).overlapping(piece.offset, piece.bytes)) {
        if (stamp.time == 0 || are_plain_atomics(stamp, access) || is_ordered(stamp)) continue;
        if (judge_.judge(stamp, kind, access)) return;
      }
    }
  }

  /// Returns whether both accesses are atomics of device scope. This commonest excuse is tested
  /// first, to save the search for an ordering.
  bool are_plain_atomics(Stamp stamp, const MemoryAccess& access) const {
    return access.block && access.instruction->is_atomic() &&
           rule_on(memory_model::Pair{context().traces[stamp.trace].traits, *access.instruction,
                                      Distance::grid, stamp.is_in_flight != 0}) ==
               memory_model::Ruling::atomics;
  }

  HappensBefore order_;
  Judge judge_;
  PerBlock<AsyncCopies> async_copies_;
};

}  // namespace

std::unique_ptr<Rule> make_races_rule(Context& context) { return std::make_unique<Races>(context); }

}  // namespace ferry::check
