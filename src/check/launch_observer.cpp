#include "check/launch_observer.hpp"

#include "check/wording.hpp"

namespace ferry::check {
namespace {

using ferry_sim::Failure;
using Seconds = std::chrono::duration<double>;

class LaunchObserver final : public executor::Observer {
 public:
  /// A thread that could not go on. A signal's handler has too little stack to look up its line.
  struct Stop {
    std::uint64_t block;
    unsigned thread;
    Failure failure;
    std::string message;
    Stack stack;
  };

  LaunchObserver(Engine& owner, OperationPtr operation, const executor::Launch& launched)
      : engine(owner), launch(std::move(operation)), has_hooks(launched.kernel->is_checked) {}

  executor::SchedulerLock& scheduler_lock() override { return engine.scheduler_lock(); }
  std::unique_ptr<executor::BlockObserver> observe_blocks(ferry_sim::Block& worker) override;
  void grid_barrier_passed() override { engine.tell(&Rule::grid_barrier_passed, *launch); }

  void launch_ended() override {
    const Engine::Guard guard(engine);
    Context& context = engine.context();
    engine.tell(&Rule::operation_ended, *launch);
    if (!has_hooks) {
      engine.tell(&Rule::ran_unchecked, *launch);
      // It may have written anything.
      context.allocations.for_each_allocated([](AllocationRecord& allocation) {
        allocation.written.set(0, allocation.written.size());
      });
    }
    if (!stop) return;
    context.has_stopped_a_kernel = true;
    if (stop->message.empty()) return;
    const Site site = context.sites.of(stop->stack);
    engine.tell(&Rule::kernel_failed, *launch,
                KernelFailure{thread_of(*launch, stop->block, stop->thread,
                                        context.sites.place(site), "stop"),
                              site, stop->failure, stop->message, is_past_deadline});
  }

  Engine& engine;
  const OperationPtr launch;
  const bool has_hooks;
  std::optional<Stop> stop;
  bool is_past_deadline = false;
};

class BlockObserver final : public executor::BlockObserver {
 public:
  BlockObserver(LaunchObserver& owner, ferry_sim::Block& worker)
      : launch_(owner),
        engine_(owner.engine),
        context_(engine_.context()),
        block_{owner.launch, worker, engine_.take_slot()} {
    allocations = context_.allocations.range();
  }
  ~BlockObserver() override { engine_.free_slot(block_.slot); }

  void block_began() override {
    const auto [index, grid] = std::pair(block_.worker.index, block_.worker.grid);
    block_.rank = (std::uint64_t{index.z} * grid.y + index.y) * grid.x + index.x;
    block_.serial = engine_.next_block_serial();
    began_.reset();
    engine_.tell(&Rule::block_began, block_);
  }
  void block_resumed() override { engine_.tell(&Rule::block_resumed, block_); }
  void block_ended() override {
    engine_.tell(&Rule::block_ended, block_);
    engine_.record_news();
  }

  bool accessed(unsigned thread, const Access& access, const ferry_sim::Site* site) override {
    const auto address = reinterpret_cast<Address>(access.address);
    AllocationRecord* const allocation = context_.allocations.find(address);
    if (allocation && allocation->is_shared() && allocation->block != block_.serial)
      take_over(*allocation);
    MemoryAccess event{block_.launch,
                       address,
                       access.bytes,
                       access.kind,
                       allocation,
                       &access,
                       context_.sites.of(site, block_.worker.frame),
                       &block_,
                       thread,
                       site};
    return engine_.show(event) != Verdict::forbidden;
  }

  void fenced(unsigned thread, ferry_sim::Scope scope) override {
    engine_.tell(&Rule::fenced, block_, thread, scope);
  }
  void met(const executor::Meeting& meeting) override { engine_.tell(&Rule::met, block_, meeting); }
  void left_out_of_mask(executor::Arrival arrival, executor::Lanes mask) override {
    engine_.tell(&Rule::left_out_of_mask, block_, arrival, mask);
  }

  void* place_shared(const ferry_sim::Variable& variable) override {
    return engine_.place_shared(variable);
  }

  bool may_go_on() override {
    const auto now = std::chrono::steady_clock::now();
    if (!began_) began_ = now;
    const Options& options = context_.options;
    const bool is_past_deadline =
        options.deadline_seconds > 0 && now - engine_.started() > Seconds(options.deadline_seconds);
    if (!is_past_deadline && now - *began_ < Seconds(options.block_seconds)) return true;
    launch_.is_past_deadline = is_past_deadline;
    lateness_ = is_past_deadline
                    ? "it was still running at the program's time limit"
                    : fmt::format("one block was still running after {} s", options.block_seconds);
    return false;
  }

  void failed(unsigned thread, Failure failure, const char* message) override {
    if (!launch_.stop)
      launch_.stop = {block_.rank, thread, failure, message ? message : lateness_,
                      Stack::capture()};
  }

 private:
  /// What an earlier block left in shared memory is garbage to this one.
  void take_over(AllocationRecord& allocation) const {
    allocation.block = block_.serial;
    resize(allocation, allocation.space == Space::dynamic_shared ? block_.launch->shared_bytes
                                                                 : allocation.bytes);
  }

  LaunchObserver& launch_;
  Engine& engine_;
  Context& context_;
  RunningBlock block_;
  std::optional<std::chrono::steady_clock::time_point> began_;
  std::string lateness_;
};

std::unique_ptr<executor::BlockObserver> LaunchObserver::observe_blocks(ferry_sim::Block& worker) {
  return std::make_unique<BlockObserver>(*this, worker);
}

}  // namespace

std::unique_ptr<executor::Observer> make_launch_observer(Engine& engine, OperationPtr operation,
                                                         const executor::Launch& launch) {
  return std::make_unique<LaunchObserver>(engine, std::move(operation), launch);
}

}  // namespace ferry::check
