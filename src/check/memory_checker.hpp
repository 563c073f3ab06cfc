#pragma once

#include <string_view>

#include "check/allocation.hpp"
#include "check/transfer.hpp"

namespace ferry::check {

/// The events about memory that any runtime sends to the checker. This is an interface so that the
/// CNRT stand-in, which is a separate library, can reach the program's one checker. Any thread may
/// call it.
class MemoryChecker {
 public:
  /// Returns null if there is no room.
  virtual void* allocate(Space space, std::size_t bytes) = 0;
  virtual void release(const void* start) = 0;
  /// Whether the address is in or near anything from allocate(), freed or not.
  virtual bool has_allocated(const void* address) const = 0;

  /// Checks a copy at the time when the program asks for it.
  virtual Verdict vet(const Transfer& transfer, std::string_view function) = 0;
  /// Records a finished copy that the runtime has not ordered in any stream.
  virtual void copied(const Transfer& transfer, std::string_view function) = 0;

  virtual void refuse_free(const void* pointer, std::string_view function) = 0;
  /// Reports a finding, placed at the user's call that this thread is in.
  virtual void report(Finding finding, std::string_view function) = 0;
  /// Adds a report's skipped checks and its doubt.
  virtual void add_caveats(Report caveats) = 0;

  virtual void lend(const Loan& loan, std::string_view function) = 0;
  /// Ends all loans, because the host has waited for their transfers.
  virtual void end_loans() = 0;

 protected:
  ~MemoryChecker() = default;
};

}  // namespace ferry::check
