#pragma once

#include <chrono>
#include <memory>

#include "sim/checker/areas.hpp"
#include "sim/checker/host_blocks.hpp"
#include "sim/checker/ledger.hpp"
#include "sim/checker/options.hpp"
#include "sim/checker/transfer.hpp"
#include "sim/observer.hpp"

namespace ferry::check {

using ferry_sim::Access;

/// A block while it runs.
struct RunningBlock {
  Ticket launch;
  ferry_sim::Block& worker;
  /// No two that run at once have the same, and it is small: checks keep their state by it.
  unsigned seat;
  std::uint64_t serial = 0;
  std::uint64_t rank = 0;  ///< In the grid.
};

/// An access by a kernel's thread, by a copy, or by the host.
struct Touch {
  bool is_by_host() const { return access && !block; }
  bool is_write() const { return kind != Access::Kind::read; }
  std::size_t offset() const { return address - area->start; }

  const Ticket& operation;
  Address address;
  std::size_t bytes;
  Access::Kind kind;
  Area* area;                      ///< That it falls in or near, if any.
  const Access* access = nullptr;  ///< Null for a copy.
  Sites::Code code{};
  const RunningBlock* block = nullptr;
  unsigned thread = 0;
};

/// What the checks share.
struct Context {
  /// A whole program, whose host code has hooks too; or kernels alone, on the library's device.
  enum class Subject { program, kernels };

  Context(Options chosen, Subject what, ferry_sim::Monitor& monitor)
      : options(std::move(chosen)), subject(what), areas(monitor) {}

  const Options options;
  const Subject subject;
  Sites sites;
  Areas areas;
  Order order;
  Ledger ledger;
  HostBlocks host_blocks;
  std::vector<std::pair<Loan, Operation>> loans;
  /// How many verdicts wait to see what the host does, and would be given by Check::finish.
  std::size_t open_verdicts = 0;
  /// Once a kernel has been stopped, what goes wrong afterwards is no news.
  bool has_stopped_a_kernel = false;
};

/// One kind of fault, or a few that are found together. A check overrides what it needs to see.
class Check {
 public:
  explicit Check(Context& context) : context_(context) {}
  Check(const Check&) = delete;
  Check& operator=(const Check&) = delete;
  virtual ~Check() = default;

  /// Before the access is made. Unless it is a pointer check, `touch` lies within a live area, or
  /// is the host's and has none.
  virtual Verdict accessed(Touch&) { return Verdict::fine; }
  /// After the bytes have moved, and their accesses have been seen.
  virtual void transferred(const Ticket&, const Transfer&) {}
  virtual void host_freed(Address /*start*/, std::size_t /*bytes*/) {}

  virtual void block_began(const RunningBlock&) {}
  virtual void block_resumed(const RunningBlock&) {}
  virtual void block_ended(const RunningBlock&) {}
  virtual void met(const RunningBlock&, const sim::Meeting&) {}
  virtual void fenced(const RunningBlock&, unsigned /*thread*/, ferry_sim::Scope) {}
  virtual void grid_barrier_passed(const Operation&) {}
  virtual void operation_ended(const Operation&) {}
  /// This is now a child process, and the parent gives the verdicts that were open.
  virtual void forked() {}
  /// Nothing more is to come before the report.
  virtual void finish() {}

 protected:
  Context& context() const { return context_; }

 private:
  Context& context_;
};

/// A check's state for each block that is running.
template <class State>
class BySeat {
 public:
  State& operator[](const RunningBlock& block) {
    if (states_.size() <= block.seat) [[unlikely]]
      grow(block.seat);
    return *states_[block.seat];
  }

 private:
  [[gnu::noinline]] void grow(unsigned seat) {
    while (states_.size() <= seat) states_.push_back(std::make_unique<State>());
  }

  std::vector<std::unique_ptr<State>> states_;
};

}  // namespace ferry::check
