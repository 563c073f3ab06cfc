#pragma once

#include <string_view>

#include "check/allocation.hpp"
#include "check/transfer.hpp"

namespace ferry::check {

/// What any runtime tells the checker of memory. It is an interface so that the CNRT stand-in, a
/// library of its own, can reach the program's one checker. Any thread may call.
class MemoryChecker {
 public:
  /// Null if there is no room.
  virtual void* allocate(Space space, std::size_t bytes) = 0;
  virtual void release(const void* start) = 0;
  /// Whether the address is in or near anything from allocate(), freed or not.
  virtual bool has_allocated(const void* address) const = 0;

  /// When the copy is asked for.
  virtual Verdict vet(const Transfer& transfer, std::string_view function) = 0;
  /// After a copy that takes no part in the order of streams.
  virtual void copied(const Transfer& transfer, std::string_view function) = 0;

  virtual void refuse_free(const void* pointer, std::string_view function) = 0;
  /// Fills in the place of the call that this thread is in.
  virtual void report(Finding finding, std::string_view function) = 0;
  /// Adds a report's skipped checks and its doubt.
  virtual void add_caveats(Report caveats) = 0;

  virtual void lend(const Loan& loan, std::string_view function) = 0;
  /// The host has waited.
  virtual void end_loans() = 0;

 protected:
  ~MemoryChecker() = default;
};

}  // namespace ferry::check
