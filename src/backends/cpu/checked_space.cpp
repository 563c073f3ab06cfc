// The memory of `sim`, which the checker gives out and watches.
#include <atomic>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <set>

#include "backends/cpu/cpu.hpp"
#include "backends/cpu/memory.hpp"
#include "check/checker.hpp"
#include "check/rules/rules.hpp"
#include "core/fail.hpp"
#include "core/host.hpp"
#include "core/protection_key.hpp"
#include "core/text.hpp"

namespace ferry::backend::cpu {
namespace {

std::function<void(const check::Report&)> findings_sink;

class CheckedSpace final : public Space {
 public:
  CheckedSpace() {
    const ferry_sim::Range range = checker_->allocations;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    pkey_mprotect(reinterpret_cast<void*>(range.start), range.bytes, PROT_READ | PROT_WRITE,
                  protection_key());
  }

  std::unique_ptr<Memory> allocate_memory(std::size_t bytes) override {
    return std::make_unique<Block>(*this, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    as_worker([&] { std::memcpy(to, from, bytes); });
  }
  check::Checker* checker() const override { return checker_.get(); }

  std::optional<std::string> launch(const executor::Launch& launch,
                                    check::StreamId stream) override {
    const std::lock_guard one_at_a_time(mutex_);
    operation_ = checker_->operations().submit(stream, false, "the launch");
    checker_->operations().describe_launch(operation_, launch);
    const std::optional<executor::Fault> fault = executor::execute(launch, *this);
    checker_->operations().end(*operation_);
    const std::optional<std::string> errors = take_errors();
    return errors ? errors : describe_fault(fault);
  }

  std::optional<std::string> note_copy(const check::Transfer& transfer,
                                       check::StreamId stream) override {
    const std::lock_guard one_at_a_time(mutex_);
    check::Operations& operations = checker_->operations();
    const check::OperationPtr copy = operations.submit(stream, false, "the copy");
    as_worker([&] { operations.transferred(copy, transfer); });
    operations.end(*copy);
    return take_errors();
  }

  check::OperationPtr mark(check::StreamId stream, const check::Operation* after) override {
    const std::lock_guard one_at_a_time(mutex_);
    check::OperationPtr point = checker_->operations().submit(stream, false, {}, after);
    checker_->operations().end(*point);
    return point;
  }
  void note_wait_for(const check::Operation* point) override {
    checker_->operations().host_waits_for(point);
  }

  void as_worker(const std::function<void()>& work) override {
    const KeyAccess access;
    work();
  }
  void* allocate(std::size_t bytes) override {
    return checker_->allocate(check::Space::kernel_heap, bytes);
  }
  void release(void* pointer) override {
    if (pointer && !checker_->release_in_kernel(pointer)) checker_->refuse_free(pointer, "free");
  }
  void note_child(const executor::Launch& launch, bool is_valid) override {
    if (!is_valid) checker_->operations().refuse_launch(launch, "cudaErrorInvalidConfiguration");
  }
  std::unique_ptr<executor::Observer> observe(const executor::Launch& launch) override {
    return checker_->operations().observe(operation_, launch);
  }

  class Block final : public Memory {
   public:
    Block(CheckedSpace& space, std::size_t bytes) : space_(space), bytes_(bytes) {
      const bool fits =
          bytes <= host_memory_bytes() - std::min(host_memory_bytes(), space.used_bytes_.load());
      if (fits)
        space.as_worker([&] { data_ = space.checker_->allocate(check::Space::device, bytes); });
      if (!data_) {
        fail(Error::Kind::out_of_memory,
             fmt::format("allocating {} failed: there is not that much memory left",
                         format_bytes(bytes)));
      }
      space.used_bytes_ += bytes;
    }
    ~Block() override {
      space_.checker_->release(data_);
      space_.used_bytes_ -= bytes_;
    }

    void* native() const override { return data_; }
    check::Checker& checker() const { return *space_.checker_; }
    void divide(std::span<const Span> parts) override {
      std::vector<ferry_sim::Range> ranges;
      for (const Span& part : parts)
        ranges.push_back({reinterpret_cast<std::uintptr_t>(cpu::address(part)), part.bytes});
      space_.checker_->divide(data_, std::move(ranges));
    }

   private:
    CheckedSpace& space_;
    std::size_t bytes_;
    void* data_ = nullptr;
  };

 private:
  /// Returns the checker's errors as one message. Other findings, and the checks that were
  /// skipped, are printed to standard error, once each.
  std::optional<std::string> take_errors() {
    const check::Report report = checker_->engine().conclude(false);
    if (findings_sink) {
      findings_sink(report);
      return {};
    }
    std::string errors;
    for (const check::Finding& finding : report.findings) {
      const check::Place& place = finding.party.place;
      if (severity_of(finding.kind) == check::Severity::error) {
        errors += "\n" + to_string(finding);
      } else if (printed_.emplace(finding.kind, place.file, place.line, finding.party.kernel)
                     .second) {
        std::fputs(to_string(finding).c_str(), stderr);
      }
    }
    for (const check::Skipped& skipped : report.skipped) {
      if (const auto [text, is_new] = printed_skips_.insert(to_string(skipped)); is_new)
        std::fprintf(stderr, "ferry: %s\n", text->c_str());
    }
    if (errors.empty()) return {};
    return "the checker found a fault:\n" + errors;
  }

  const std::unique_ptr<check::Checker> checker_ = std::make_unique<check::Checker>(
      check::Options::from_environment(), check::Context::Subject::kernels, check::make_rules);
  std::atomic<std::size_t> used_bytes_ = 0;
  std::mutex mutex_;
  check::OperationPtr operation_;
  std::set<std::tuple<check::Kind, std::string, unsigned, std::string>> printed_;
  std::set<std::string> printed_skips_;
};

}  // namespace

void divert_findings(std::function<void(const check::Report&)> sink) {
  findings_sink = std::move(sink);
}

std::optional<check::Party> find_last_writer(Span span, const std::function<void()>& work) {
  check::Checker& checker = static_cast<const CheckedSpace::Block&>(*span.memory).checker();
  checker.move_watchpoint(address(span));
  work();
  return checker.move_watchpoint(nullptr);
}

std::unique_ptr<Space> checked_space() { return std::make_unique<CheckedSpace>(); }

}  // namespace ferry::backend::cpu
