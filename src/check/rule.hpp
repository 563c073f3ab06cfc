#pragma once

#include <memory>

#include "check/allocation_table.hpp"
#include "check/finding_table.hpp"
#include "check/host_blocks.hpp"
#include "check/marks.hpp"
#include "check/options.hpp"
#include "check/routine_operand.hpp"
#include "check/transfer.hpp"
#include "executor/observer.hpp"

namespace ferry::check {

using ferry_sim::Access;

class Rule;

/// An access by a kernel's thread, by a copy, or by the host.
struct MemoryAccess {
  bool is_by_host() const { return instruction && !block; }
  bool is_write() const { return kind != Access::Kind::read; }
  std::size_t offset() const { return address - allocation->start; }

  const OperationPtr& operation;
  Address address;
  std::size_t bytes;
  Access::Kind kind;
  AllocationRecord* allocation;  ///< The allocation that the address is in or near, or null.
  /// The access as the compiled code reported it. It is null for a copy.
  const Access* instruction = nullptr;
  Site site = nowhere;
  TraceId trace = no_trace;
  const RunningBlock* block = nullptr;
  unsigned thread = 0;
  const ferry_sim::Site* in_kernel = nullptr;

  // The rules set the remaining members, which are returned to the kernel.

  /// Lets the kernel make similar accesses without an event. A rule that needs to see each of them
  /// sets this to null.
  ferry_sim::Shortcut* shortcut = nullptr;
  Taint taint = 0;
};

/// An array index that is outside its row or its struct member.
struct Subscript {
  Address address;
  std::int64_t index;
  std::uint64_t count;
  const ferry_sim::Local* local;  ///< The local variable that holds the array, or null.
};

struct KernelHistory {
  std::uint64_t launches = 0;
  bool was_chosen = false;  ///< Whether any block of any launch was selected for checking.
  unsigned trials = 0;
};

/// A byte of device memory, and the thread that has last stored to it.
struct Watchpoint {
  Address address = 0;
  std::optional<Party> writer{};
};

/// What the rules share.
struct Context {
  /// What is being checked: a whole program, whose host code has hooks too, or only the kernels
  /// that the library runs on its `sim` device.
  enum class Subject { program, kernels };

  Context(Options chosen, Subject what, Monitor& monitor)
      : options(std::move(chosen)), subject(what), allocations(monitor) {}

  const Options options;
  const Subject subject;
  Sites sites;
  Traces traces{sites};
  Origins origins;
  AllocationTable allocations;
  Order order;
  FindingTable findings;
  HostBlocks host_blocks;
  std::map<std::string, KernelHistory> kernels;  ///< By name.
  /// The reads that a later write has raced with, each as its operation's number and its site.
  std::set<std::pair<std::uint64_t, Site>> early_reads;
  /// The rules that have asked to see each access, in the order in which they asked.
  std::vector<Rule*> access_rules;
  /// The number of verdicts that depend on what the host does next. Rule::finish decides any that
  /// are left.
  std::size_t open_verdicts = 0;
  /// Once a kernel has been stopped, some later faults, such as leaks, are only its consequences.
  bool has_stopped_a_kernel = false;
  Watchpoint watchpoint;
};

/// A kernel's thread that could not go on, and so has ended its launch.
struct KernelFailure {
  Party thread;
  Site site;
  ferry_sim::Failure failure;
  std::string message;
  bool is_past_deadline;  ///< The whole program's time limit expired, and not just this block's.
};

/// Looks for one kind of fault, or for a few that are found together. A rule overrides the events
/// that it needs, and notes what it finds in context().findings. Events never overlap.
///
/// Where the runtime has refused a call, `refusal` is its own word for what was wrong.
class Rule {
 public:
  explicit Rule(Context& context) : context_(context) {}
  Rule(const Rule&) = delete;
  Rule& operator=(const Rule&) = delete;
  virtual ~Rule() = default;

  // Memory.

  /// Called before the access is made, if the rule has called watch_accesses(). Any verdict but
  /// `fine` hides the access from the later rules. The rules after Bounds therefore see only
  /// accesses within a live allocation, and the host's accesses to its own memory.
  virtual Verdict accessed(MemoryAccess&) { return Verdict::fine; }
  /// A thread has made an invalid access to local memory. `local` is the thread's own variable that
  /// the access is in or has strayed from, or null.
  virtual void misused_stack(const ThreadAt&, const Access&, const ferry_sim::Local* /*local*/) {}
  virtual void overran_array(const ThreadAt&, const Subscript&) {}
  /// The runtime is about to store a new allocation's address at `result`.
  virtual void allocation_requested(Address /*result*/) {}
  virtual void free_refused(Address /*pointer*/, std::string_view /*function*/) {}
  virtual void host_freed(Address /*start*/, std::size_t /*bytes*/) {}

  // Values. ferry_sim::Checks describes these events.

  virtual void used_unset(const ThreadAt&, Mark, ferry_sim::Use) {}
  virtual void stored_nan(const ThreadAt&, Mark) {}
  virtual void overflowed_float(const ThreadAt&, double /*value*/, unsigned /*bits*/) {}
  virtual void wrapped_in_cast(const ThreadAt&, double /*value*/, std::int64_t /*result*/,
                               unsigned /*bits*/) {}
  virtual void overflowed_index(const ThreadAt&, int /*a*/, int /*b*/) {}

  // Copies and fills.

  virtual Verdict copy_requested(const Transfer&, std::string_view /*function*/) {
    return Verdict::fine;
  }
  virtual void copy_refused(std::string_view /*function*/, std::string_view /*refusal*/) {}
  /// Called after the bytes have moved, and after accessed() has been shown their accesses.
  virtual void transferred(const OperationPtr&, const Transfer&) {}
  virtual void lent(const Loan&, std::string_view /*function*/) {}
  virtual void loans_ended() {}

  // The routines of libraries, such as cuBLAS.

  /// Called as the routine runs, before accessed() is shown the operand's accesses.
  virtual Verdict operand_requested(const OperationPtr&, const RoutineOperand&) {
    return Verdict::fine;
  }
  /// Called after accessed() has been shown the operand's accesses.
  virtual void operand_used(const OperationPtr&, const RoutineOperand&) {}

  // Launches.

  virtual void launch_refused(const Operation&, const ferry_sim::Kernel&,
                              std::string_view /*refusal*/) {}
  virtual void block_began(const RunningBlock&) {}
  virtual void block_resumed(const RunningBlock&) {}
  virtual void block_ended(const RunningBlock&) {}
  /// Threads have met at a barrier, or at a warp's shuffle or vote.
  virtual void met(const RunningBlock&, const executor::Meeting&) {}
  virtual void left_out_of_mask(const RunningBlock&, executor::Arrival, executor::Lanes /*mask*/) {}
  virtual void fenced(const RunningBlock&, unsigned /*thread*/, ferry_sim::Scope) {}
  virtual void copied_async(const RunningBlock&, unsigned /*thread*/, ferry_sim::CopyStep,
                            unsigned /*groups*/) {}
  virtual void grid_barrier_passed(const Operation&) {}
  /// A launch or a copy is over.
  virtual void operation_ended(const Operation&) {}
  /// The kernel was built without checks, so none of its accesses was seen.
  virtual void ran_unchecked(const Operation&) {}
  virtual void kernel_failed(const Operation&, const KernelFailure&) {}

  // The process.

  /// Called in the child after a fork. Deciding the open verdicts is left to the parent.
  virtual void forked() {}
  /// Called just before the report is made. A rule decides its open verdicts here.
  virtual void finish() {}
  /// Follows finish() if the program has exited normally, with its destructors run.
  virtual void exited() {}

 protected:
  Context& context() const { return context_; }
  /// Subscribes the rule to accessed(). Accesses are too frequent to show to every rule.
  void watch_accesses() { context_.access_rules.push_back(this); }

 private:
  Context& context_;
};

using Rules = std::vector<std::unique_ptr<Rule>>;
using MakeRules = Rules (*)(Context&);

/// A rule's state for each block that is running.
template <class State>
class PerBlock {
 public:
  State& operator[](const RunningBlock& block) {
    if (states_.size() <= block.slot) [[unlikely]]
      grow(block.slot);
    return *states_[block.slot];
  }

 private:
  [[gnu::noinline]] void grow(unsigned slot) {
    while (states_.size() <= slot) states_.push_back(std::make_unique<State>());
  }

  std::vector<std::unique_ptr<State>> states_;
};

}  // namespace ferry::check
