#include "check/block_observer.hpp"

#include <atomic>

namespace ferry::check {
namespace {

using ferry_sim::Local;
using ferry_sim::Shortcut;
using KernelSite = ferry_sim::Site;

Address address_in(const volatile void* pointer) { return reinterpret_cast<Address>(pointer); }

/// Returns whether the bytes could hold a NaN. It looks for a 16-bit word whose upper exponent bits
/// are all set, which the NaN of every float of 16 bits or more has.
bool may_hold_a_nan(const void* start, std::size_t bytes) {
  const auto* const data = static_cast<const std::uint8_t*>(start);
  for (std::size_t i = bytes == 1 ? 0 : 1; i < bytes; i += 2) {
    if ((data[i] & 0x7c) == 0x7c) return true;
  }
  return false;
}

class BlockObserver final : public executor::BlockObserver {
 public:
  BlockObserver(LaunchObserver& owner, ferry_sim::Block& worker)
      : launch_(owner),
        engine_(owner.engine),
        context_(engine_.context()),
        block_{owner.launch, worker, *this, engine_.take_slot()} {
    allocations = context_.allocations.range();
  }
  ~BlockObserver() override { engine_.free_slot(block_.slot); }

  // The life of a block.

  void block_began() override {
    const auto [index, grid] = std::pair(block_.worker.index, block_.worker.grid);
    block_.rank = (std::uint64_t{index.z} * grid.y + index.y) * grid.x + index.x;
    block_.serial = engine_.next_block_serial();
    began_.reset();
    block_.revoke_shortcuts();
    engine_.tell(&Rule::block_began, block_);
  }
  void block_resumed() override {
    block_.revoke_shortcuts();
    engine_.tell(&Rule::block_resumed, block_);
  }
  void block_ended() override {
    engine_.tell(&Rule::block_ended, block_);
    if (has_unlisted_locals) {
      const Engine::Guard guard(engine_);
      context_.findings.skip(
          "out-of-bounds",
          fmt::format("in the memory that kernel {} takes with alloca", block_.launch->kernel));
    }
    engine_.record_news();
  }

  void* place_shared(const ferry_sim::Variable& variable) override {
    return engine_.place_shared(variable);
  }

  bool may_go_on() override {
    if (!began_) began_ = LaunchObserver::Clock::now();
    lateness_ = launch_.lateness(*began_);
    return lateness_.empty();
  }

  void failed(unsigned thread, ferry_sim::Failure failure, const char* message) override {
    if (!launch_.stop)
      launch_.stop = {block_.rank, thread, failure, message ? message : lateness_,
                      Stack::capture()};
  }

  // Synchronisation.

  void fenced(ferry_sim::Scope scope) override {
    engine_.tell(&Rule::fenced, block_, block_.worker.rank, scope);
  }
  void copied_async(ferry_sim::CopyStep step, unsigned groups) override {
    engine_.tell(&Rule::copied_async, block_, block_.worker.rank, step, groups);
  }
  void met(const executor::Meeting& meeting) override { tell(&Rule::met, block_, meeting); }
  void left_out_of_mask(executor::Arrival arrival, executor::Lanes mask) override {
    tell(&Rule::left_out_of_mask, block_, arrival, mask);
  }

  // Memory.

  std::optional<Taint> accessed(const Access& access, const KernelSite* site,
                                Shortcut* shortcut) override {
    const Address address = address_in(access.address);
    AllocationRecord* const allocation = context_.allocations.find(address);
    if (allocation && allocation->is_shared() && allocation->block != block_.serial)
      take_over(*allocation);
    const bool is_within =
        allocation && !allocation->freed && allocation->holds(address, access.bytes);
    if (launch_.undo_log && is_within && access.kind != Access::Kind::read)
      launch_.undo_log->save(*allocation, address - allocation->start, access.bytes);
    const TraceId trace = context_.traces.of(site, block_.worker.frame, access);
    MemoryAccess event{block_.launch,
                       address,
                       access.bytes,
                       access.kind,
                       allocation,
                       &access,
                       context_.traces[trace].site,
                       trace,
                       &block_,
                       block_.worker.rank,
                       site};
    if (shortcut) {
      shortcut->epoch = 0;
      if (is_within) offer(*shortcut, event);
    }
    const Verdict verdict = engine_.show(event);
    if (shortcut && event.shortcut && verdict == Verdict::fine) shortcut->epoch = epoch;
    engine_.stop_if_asked();
    return verdict == Verdict::forbidden ? std::nullopt : std::optional(event.taint);
  }

  bool misused_stack(const Access& access, const Local* local, const KernelSite* site) override {
    tell(&Rule::misused_stack, at(site), access, local);
    if (!local || access.is_atomic() || is_askew(*local, access)) return false;
    const Address from_margin =
        address_in(access.address) + Local::margin_bytes - address_in(local->data);
    const std::size_t room = local->bytes + 2 * Local::margin_bytes;
    return from_margin <= room && access.bytes <= room - from_margin;
  }

  void overran_array(const void* address, std::int64_t index, std::uint64_t count,
                     const Local* local, const KernelSite* site) override {
    tell(&Rule::overran_array, at(site), Subscript{address_in(address), index, count, local});
  }

  // Values.

  Taint taint_at(const void* address, std::size_t bytes, const Local* local,
                 const KernelSite* site) override {
    if (local) return load_taint(context_.origins, at(site), *local, address_in(address), bytes);
    AllocationRecord* const allocation = context_.allocations.holding(address_in(address), bytes);
    return allocation
               ? load_taint(context_.origins, at(site), *allocation, address_in(address), bytes)
               : 0;
  }

  void stored(const void* address, std::size_t bytes, Taint taint, const Local* local,
              const KernelSite* site) override {
    const Mark mark = ferry_sim::mark_of(taint);
    if (local) {
      const std::size_t start = address_in(address) - address_in(local->data);
      if (start <= local->bytes && bytes <= local->bytes - start)
        for_each_tainted(taint, bytes, [&](std::size_t i) { local->marks[start + i] = mark; });
      return;
    }
    AllocationRecord* const allocation = context_.allocations.holding(address_in(address), bytes);
    if (!allocation) return;
    if (mark < ferry_sim::unset_mark) {
      if (may_hold_a_nan(address, bytes)) tell(&Rule::stored_nan, at(site), mark);
    } else if ((mark & ferry_sim::computed_mark) != 0 && !allocation->is_shared()) {
      used(taint, ferry_sim::Use::store, site);
    } else {
      const Mark kept = ferry_sim::mark_of(read_unset(taint, "", site));
      const std::size_t start = address_in(address) - allocation->start;
      for_each_tainted(taint, bytes,
                       [&](std::size_t i) { set_mark(*allocation, start + i, kept); });
    }
  }

  Taint read_unset(Taint taint, const char* name, const KernelSite* site) override {
    const Mark mark = ferry_sim::mark_of(taint);
    if ((mark & ferry_sim::origin_bits) != 0) return taint;
    return ferry_sim::make_taint(
        mark | context_.origins.note(Origin::Kind::unset_local, at(site), name, [](auto&) {}),
        taint);
  }

  Taint shuffled_from_absent(unsigned source, const KernelSite* site) override {
    const Mark mark =
        context_.origins.note(Origin::Kind::absent_lane, at(site), "",
                              [&](Origin::Case& shuffle) { shuffle.address = source; });
    return ferry_sim::make_taint(mark | ferry_sim::computed_mark, ferry_sim::first_bytes(8));
  }

  void used(Taint taint, ferry_sim::Use use, const KernelSite* site) override {
    if (ferry_sim::mark_of(taint) >= ferry_sim::unset_mark)
      tell(&Rule::used_unset, at(site), ferry_sim::mark_of(read_unset(taint, "", site)), use);
  }

  // Numbers.

  Taint made_nan(const char* operation, std::span<const double> operands,
                 const KernelSite* site) override {
    const Mark mark = context_.origins.note(
        Origin::Kind::nan, at(site), operation,
        [&](Origin::Case& made) { made.operands.assign(operands.begin(), operands.end()); });
    return ferry_sim::make_taint(mark, 1);
  }
  void overflowed_float(double value, unsigned bits, const KernelSite* site) override {
    tell(&Rule::overflowed_float, at(site), value, bits);
  }
  void wrapped_in_cast(double value, std::int64_t result, unsigned bits,
                       const KernelSite* site) override {
    tell(&Rule::wrapped_in_cast, at(site), value, result, bits);
  }
  void overflowed_index(int a, int b, const KernelSite* site) override {
    tell(&Rule::overflowed_index, at(site), a, b);
  }

 private:
  ThreadAt at(const KernelSite* site) {
    return {block_, block_.worker.rank, context_.traces.of(site, block_.worker.frame)};
  }

  /// Tells the rules of an event that may be an error, and then stops there if the options ask.
  void tell(auto event, const auto&... arguments) {
    engine_.tell(event, arguments...);
    engine_.stop_if_asked();
  }

  /// Fills in a shortcut for the access's page. The rules complete it, or turn it down.
  void offer(Shortcut& shortcut, MemoryAccess& access) const {
    const ferry_sim::Frame* const frame = block_.worker.frame;
    AllocationRecord& allocation = *access.allocation;
    const std::size_t alignment =
        std::max<std::size_t>(access.bytes, access.instruction->alignment);
    // A polling load gets no shortcut, because the executor has to see it spin. Nor does an access
    // in nested calls, because a shortcut records only one caller.
    if (access.instruction->polls || (frame && frame->outer) || allocation.start % alignment != 0)
      return;
    const std::size_t page = access.offset() / shadow_page_bytes * shadow_page_bytes;
    shortcut.caller = frame ? frame->site : nullptr;
    shortcut.start = allocation.start + page;
    shortcut.bytes = std::min(shadow_page_bytes, allocation.bytes - page) & -access.bytes;
    shortcut.alignment_bits = alignment - 1;
    shortcut.trace = access.trace;
    shortcut.written = reinterpret_cast<std::uint8_t*>(allocation.written.words()) + page / 8;
    shortcut.bytes_stored = &allocation.writer.bytes_stored;
    access.shortcut = &shortcut;
  }

  /// Gives shared memory to the current block. What an earlier block left there counts as
  /// unwritten.
  void take_over(AllocationRecord& allocation) const {
    allocation.block = block_.serial;
    resize(allocation, allocation.space == Space::dynamic_shared ? block_.launch->shared_bytes
                                                                 : allocation.bytes);
  }

  LaunchObserver& launch_;
  Engine& engine_;
  Context& context_;
  RunningBlock block_;
  std::optional<LaunchObserver::Clock::time_point> began_;
  std::string lateness_;
};

}  // namespace

void RunningBlock::revoke_shortcuts() const {
  // A kernel's shortcuts outlast its launch, so an epoch must never be reused.
  static std::atomic<std::uint64_t> latest = 0;
  checks.epoch = ++latest;
}

std::unique_ptr<executor::BlockObserver> make_block_observer(LaunchObserver& launch,
                                                             ferry_sim::Block& worker) {
  return std::make_unique<BlockObserver>(launch, worker);
}

}  // namespace ferry::check
