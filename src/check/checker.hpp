#pragma once

#include "sim/checker/check.hpp"
#include "sim/checker/memory_checker.hpp"
#include "sim/executor.hpp"

namespace ferry::check {

/// Keeps a program's findings on record as they come, since it may end at any moment. It is called
/// with the baton.
class Recorder {
 public:
  /// Soon after each new finding.
  virtual void record(const Report& so_far) = 0;
  /// Whether all is on record: no operation is under way, and no verdict waits for the host.
  virtual void set_settled(bool is_settled) = 0;

 protected:
  ~Recorder() = default;
};

/// Hears from a runtime, the executor and a checked build's hooks of all that a program does, and
/// shows that to each check. Any thread may call: all of it happens under one baton.
class Checker final : public ferry_sim::Monitor,
                      public MemoryChecker,
                      public std::enable_shared_from_this<Checker> {
 public:
  Checker(Options options, Context::Subject subject, Recorder* recorder = nullptr);

  sim::Baton& baton() { return baton_; }

  // Memory: checker_memory.cpp.

  void* allocate(Space space, std::size_t bytes) override;
  void release(const void* start) override;
  /// False unless it is from malloc or new in a kernel, and not yet freed.
  bool release_in_kernel(const void* start);
  bool has_allocated(const void* address) const override;
  /// Before the host's runtime stores an allocation's address there.
  void vet_result(const void* result);
  void adopt(Space space, const void* start, std::size_t bytes);
  void note_pitch(const void* start, std::size_t row_bytes, std::size_t pitch);
  void refuse_free(const void* pointer, std::string_view function) override;
  void add_module(const std::filesystem::path& file, const void* inside);
  void remove_module(const void* inside);

  void* place_shared(const char* name, std::size_t bytes,
                     const ferry_sim::Element& element) override;
  void note_argument(const char* name, const void* pointer,
                     const ferry_sim::Element& element) override;
  void host_allocated(const void* block, std::size_t bytes) override;
  bool host_may_free(const void* block) override;

  // Operations. Each that is submitted is ended, after what it does has been told.

  Ticket submit(StreamId stream, bool is_blocking, std::string_view function,
                const Operation* after = nullptr);
  void end(const Operation& operation);
  /// With null, for all of them.
  void host_waits_for(const Operation* operation);
  void host_waits_for_stream(StreamId stream, bool is_blocking);

  Verdict vet(const Transfer& transfer, std::string_view function) override;
  void refuse_copy(std::string_view function, std::string_view refusal);
  void transferred(const Ticket& operation, const Transfer& transfer);
  void copied(const Transfer& transfer, std::string_view function) override;

  /// Makes the operation this launch, with the arguments that the calling thread has noted.
  void describe_launch(const Ticket& operation, const sim::Launch& launch);
  void refuse_launch(const sim::Launch& launch, std::string_view refusal);
  /// For the launch itself, or for one that its kernel has made.
  std::unique_ptr<sim::Observer> observe(const Ticket& operation, const sim::Launch& launch);

  void host_accessed(const Access& access) override;

  void report(Finding finding, std::string_view function) override;
  void add_caveats(Report caveats) override;
  void lend(const Loan& loan, std::string_view function) override;
  void end_loans() override;
  /// In the child of a fork, which was made with the baton. What was found or allocated before is
  /// the parent's to report.
  void leave_parent();
  /// All that has been found since the last call, less what is suppressed.
  Report conclude(bool looks_for_leaks);

 private:
  friend class LaunchWatch;
  friend class BlockWatch;

  /// Holds the baton for one call, and passes on any news after it.
  class Entry {
   public:
    explicit Entry(Checker& checker) : checker_(checker), turn_(checker.baton_) {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() { checker_.pass_on_news(); }

   private:
    Checker& checker_;
    sim::Unobserved own_work_;
    sim::Baton::Turn turn_;
  };

  [[gnu::always_inline]] Verdict show(Touch& touch) const {
    // Unrolled, each call always has the same target, which the processor then guesses.
#pragma GCC unroll 8
    for (const std::unique_ptr<Check>& check : checks_) {
      if (!check) break;
      if (const Verdict verdict = check->accessed(touch); verdict != Verdict::fine) return verdict;
    }
    return Verdict::fine;
  }

  template <class... Parameters, class... Arguments>
  void tell(void (Check::*event)(Parameters...), const Arguments&... arguments) const {
    for (const std::unique_ptr<Check>& check : checks_) {
      if (check) ((*check).*event)(arguments...);
    }
  }

  std::unique_ptr<sim::Observer> watch_launch(const Ticket& operation, const sim::Launch& launch);
  void take_arguments(const Ticket& launch);
  void pass_on_news();

  sim::Baton baton_;
  Context context_;
  std::array<std::unique_ptr<Check>, 7> checks_;  // The last may be null.
  Recorder* recorder_;
  bool has_parents_memory_ = false;
  std::size_t findings_passed_on_ = 0;
  const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::vector<bool> seats_;
  std::uint64_t blocks_begun_ = 0;
};

}  // namespace ferry::check
