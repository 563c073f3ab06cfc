#pragma once

#include <set>

#include "check/memory_checker.hpp"
#include "check/operations.hpp"

namespace ferry::check {

/// The checker, as a runtime and a checked build's hooks see it. This class hears of memory, and
/// operations() of the work in streams. Both tell the engine. Any thread may call.
class Checker final : public Monitor, public MemoryChecker {
 public:
  Checker(Options options, Context::Subject subject, MakeRules make_rules,
          Recorder* recorder = nullptr)
      : engine_(std::move(options), subject, *this, make_rules, recorder) {}

  Engine& engine() { return engine_; }
  Operations& operations() { return operations_; }

  void* allocate(Space space, std::size_t bytes) override;
  void release(const void* start) override;
  /// False unless it is from malloc or new in a kernel, and not yet freed.
  bool release_in_kernel(const void* start);
  bool has_allocated(const void* address) const override;
  /// Before the host's runtime stores an allocation's address there.
  void vet_result(const void* result);
  void adopt(Space space, const void* start, std::size_t bytes);
  /// `shadow` is what host code knows it by, if anything.
  void add_variable(const ferry_sim::Variable& variable, const void* shadow = nullptr);
  /// Only these ranges of it may be used from now on. They are in order.
  void divide(const void* start, std::vector<ferry_sim::Range> parts);
  /// For what the runtime has allocated under a handle, and so no parameter names.
  void describe(const void* start, std::string_view title, std::size_t element_bytes,
                bool is_written = false);
  void note_pitch(const void* start, std::size_t row_bytes, std::size_t pitch);
  void refuse_free(const void* pointer, std::string_view function) override;
  /// Watches the stores to that byte, or to none. Returns the last thread to store to the earlier
  /// one.
  std::optional<Party> move_watchpoint(const void* byte);
  void add_module(const std::filesystem::path& file, const void* inside);
  void remove_module(const void* inside);

  /// Whether a block from the host's malloc or new starts there, and has not been freed.
  bool is_host_block(const void* start) const {
    return context_.host_blocks.size_of(start).has_value();
  }
  void host_allocated(const void* block, std::size_t bytes) override;
  bool host_may_free(const void* block) override;
  void host_accessed(const Access& access, const Call* call) override;
  void host_released(const void* object) override { tell_order(&Order::host_releases, object); }
  void host_acquired(const void* object) override { tell_order(&Order::host_acquires, object); }
  void host_thread_created(const void* start) override;
  void host_thread_began(const void* start) override { tell_order(&Order::begin_thread, start); }
  void host_thread_ended(const void* key) override;
  void host_thread_joined(const void* start) override { tell_order(&Order::join_thread, start); }

  Verdict vet(const Transfer& transfer, std::string_view function) override;
  void copied(const Transfer& transfer, std::string_view function) override;
  void lend(const Loan& loan, std::string_view function) override;
  void end_loans() override;

  void report(Finding finding, std::string_view function) override;
  void add_caveats(Report caveats) override;

  /// Closes an allocation to the host, so that code with no hooks, such as MPI's, crashes on it as
  /// in a plain build. It opens once the host has a finding there.
  void seal(const void* start);

 private:
  void tell_order(void (Order::*event)(const void*), const void* object);
  void unseal(const AllocationRecord* allocation);

  Engine engine_;
  Context& context_ = engine_.context();
  Operations operations_{engine_};
  std::set<const AllocationRecord*> sealed_;
};

}  // namespace ferry::check
