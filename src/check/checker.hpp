#pragma once

#include <functional>

#include "check/memory_checker.hpp"
#include "check/operations.hpp"

namespace ferry::check {

/// The checker's interface to a runtime and to the hooks of a checked build. This class receives
/// the events about memory, and operations() receives those about work in streams. Both forward
/// them to the engine. Any thread may call it.
class Checker final : public Monitor, public MemoryChecker {
 public:
  Checker(Options options, Context::Subject subject, MakeRules make_rules,
          Recorder* recorder = nullptr)
      : engine_(std::move(options), subject, *this, make_rules, recorder) {}

  Engine& engine() { return engine_; }
  Operations& operations() { return operations_; }

  void* allocate(Space space, std::size_t bytes) override;
  void release(const void* start) override;
  /// Frees a block that a kernel got from malloc or new. Returns false if `start` is not such a
  /// block, or has been freed already.
  bool release_in_kernel(const void* start);
  bool has_allocated(const void* address) const override;
  /// Checks the location in which the runtime is about to store a new allocation's address.
  void vet_result(const void* result);
  void adopt(Space space, const void* start, std::size_t bytes);
  /// Registers a device variable. `shadow` is the address by which host code refers to it, if any.
  void add_variable(const ferry_sim::Variable& variable, const void* shadow = nullptr);
  /// Restricts kernels to these ranges of the allocation. The ranges must be sorted by address.
  void divide(const void* start, std::vector<ferry_sim::Range> parts);
  /// Sets the title and element size of memory that the runtime has allocated behind a handle, and
  /// that no kernel parameter will therefore describe.
  void describe(const void* start, std::string_view title, std::size_t element_bytes,
                bool is_written = false);
  void note_pitch(const void* start, std::size_t row_bytes, std::size_t pitch);
  void refuse_free(const void* pointer, std::string_view function) override;
  /// Starts watching stores to `byte`, or stops watching if it is null. Returns the last thread
  /// that stored to the byte that was watched until now.
  std::optional<Party> move_watchpoint(const void* byte);
  void add_module(const std::filesystem::path& file, const void* inside);
  void remove_module(const void* inside);

  /// Returns whether a live block from the host's malloc or new begins at `start`.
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

  /// A runtime may close device memory to the host, so that code with no hooks, such as MPI's,
  /// crashes on it as in a plain build. The checker calls this with the start of an allocation that
  /// has to be opened again: it is being freed, or the host has a finding there and is to go on.
  std::function<void(const void*)> unseal_memory;

 private:
  void tell_order(void (Order::*event)(const void*), const void* object);
  void unseal(const AllocationRecord* allocation) const;

  Engine engine_;
  Context& context_ = engine_.context();
  Operations operations_{engine_};
};

}  // namespace ferry::check
