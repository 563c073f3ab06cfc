// What the executor tells of a launch, on its way to the checks.
#include <algorithm>

#include "sim/checker/checker.hpp"
#include "sim/checker/wording.hpp"
#include "sim/checks/checks.hpp"

namespace ferry::check {

using ferry_sim::Failure;
using Seconds = std::chrono::duration<double>;

class LaunchWatch final : public sim::Observer {
 public:
  /// A thread that could not go on. A signal's handler has too little stack to look up its line.
  struct Stop {
    std::uint64_t block;
    unsigned thread;
    Failure failure;
    std::string message;
    Stack stack;
  };

  LaunchWatch(Checker& owner, Ticket operation, const sim::Launch& launched)
      : checker(owner),
        launch(std::move(operation)),
        arguments{reinterpret_cast<Address>(launched.arguments.data()), launched.arguments.size()} {
  }

  sim::Baton& baton() override { return checker.baton_; }
  std::unique_ptr<sim::BlockObserver> observe_blocks(ferry_sim::Block& worker) override;
  void grid_barrier_passed() override { checker.tell(&Check::grid_barrier_passed, *launch); }

  void launch_ended() override {
    const Checker::Entry entry(checker);
    Context& context = checker.context_;
    checker.tell(&Check::operation_ended, *launch);
    if (!has_hooks) {
      report_unchecked(context, *launch);
      // It may have written anything.
      context.areas.for_each_allocated(
          [](Area& area) { area.written.set(0, area.written.size()); });
    }
    if (!stop) return;
    context.has_stopped_a_kernel = true;
    if (stop->message.empty()) return;
    const Site site = context.sites.of(stop->stack);
    report_failure(context, *launch,
                   thread_of(*launch, stop->block, stop->thread, context.sites.place(site), "stop"),
                   site, stop->failure, stop->message, is_past_deadline);
  }

  Checker& checker;
  const Ticket launch;
  const ferry_sim::Range arguments;
  std::optional<Stop> stop;
  bool has_hooks = true;
  bool is_past_deadline = false;
};

class BlockWatch final : public sim::BlockObserver {
 public:
  BlockWatch(LaunchWatch& watch, ferry_sim::Block& worker)
      : watch_(watch),
        checker_(watch.checker),
        context_(checker_.context_),
        block_{watch.launch, worker, take_seat()} {
    allocations = checker_.allocations;
  }
  ~BlockWatch() override { checker_.seats_[block_.seat] = false; }

  void block_began() override {
    const auto [index, grid] = std::pair(block_.worker.index, block_.worker.grid);
    block_.rank = (std::uint64_t{index.z} * grid.y + index.y) * grid.x + index.x;
    block_.serial = ++checker_.blocks_begun_;
    began_.reset();
    checker_.tell(&Check::block_began, block_);
  }
  void block_resumed() override { checker_.tell(&Check::block_resumed, block_); }
  void block_ended() override {
    watch_.has_hooks = block_.worker.outermost_return != nullptr;
    checker_.tell(&Check::block_ended, block_);
    checker_.pass_on_news();
  }

  bool accessed(unsigned thread, const Access& access) override {
    const auto address = reinterpret_cast<Address>(access.address);
    Area* const area = context_.areas.find(address);
    if (!area && watch_.arguments.holds(address)) return true;
    if (area && area->is_shared() && area->block != block_.serial) take_over(*area);
    Touch touch{block_.launch,
                address,
                access.bytes,
                access.kind,
                area,
                &access,
                context_.sites.of(access.call),
                &block_,
                thread};
    return checker_.show(touch) != Verdict::forbidden;
  }

  void fenced(unsigned thread, ferry_sim::Scope scope) override {
    checker_.tell(&Check::fenced, block_, thread, scope);
  }
  void met(const sim::Meeting& meeting) override { checker_.tell(&Check::met, block_, meeting); }
  void left_out_of_mask(sim::Arrival arrival, sim::Lanes mask) override {
    report_bad_mask(context_, block_, arrival, mask);
  }

  bool may_go_on(unsigned, const ferry_sim::Call* call) override {
    const auto now = std::chrono::steady_clock::now();
    if (!began_) began_ = now;
    const Options& options = context_.options;
    const bool is_past_deadline =
        options.deadline_seconds > 0 && now - checker_.started_ > Seconds(options.deadline_seconds);
    if (!is_past_deadline && now - *began_ < Seconds(options.block_seconds)) return true;
    // Ferry's own code may be in the midst of a switch between threads.
    if (context_.sites.of(call).site == nowhere) return true;
    watch_.is_past_deadline = is_past_deadline;
    lateness_ = is_past_deadline
                    ? "it was still running at the program's time limit"
                    : fmt::format("one block was still running after {} s", options.block_seconds);
    return false;
  }

  void failed(unsigned thread, Failure failure, const char* message) override {
    if (!watch_.stop)
      watch_.stop = {block_.rank, thread, failure, message ? message : lateness_, Stack::capture()};
  }

 private:
  unsigned take_seat() const {
    std::vector<bool>& seats = checker_.seats_;
    const auto seat = static_cast<unsigned>(std::ranges::find(seats, false) - seats.begin());
    seats.resize(std::max<std::size_t>(seats.size(), seat + 1));
    seats[seat] = true;
    return seat;
  }

  /// What an earlier block left in shared memory is garbage to this one.
  void take_over(Area& area) const {
    area.block = block_.serial;
    resize(area, area.space == Space::dynamic_shared ? block_.launch->shared_bytes : area.bytes);
  }

  LaunchWatch& watch_;
  Checker& checker_;
  Context& context_;
  RunningBlock block_;
  std::optional<std::chrono::steady_clock::time_point> began_;
  std::string lateness_;
};

std::unique_ptr<sim::BlockObserver> LaunchWatch::observe_blocks(ferry_sim::Block& worker) {
  return std::make_unique<BlockWatch>(*this, worker);
}

std::unique_ptr<sim::Observer> Checker::watch_launch(const Ticket& operation,
                                                     const sim::Launch& launch) {
  return std::make_unique<LaunchWatch>(*this, operation, launch);
}

}  // namespace ferry::check
