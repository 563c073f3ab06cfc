#include "core/first_failure.hpp"

#include <ferry/error.hpp>
#include <optional>

#include "core/text.hpp"

namespace ferry::detail {
namespace {

/// Returns the details if `failure` is a kernel's fault. A lost device does not count, since it
/// repeats the same fault at every call.
std::optional<Error::Details> fault_in(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::fault && !error.device_lost()) return error.details();
  } catch (const std::exception&) {
    return {};
  }
  return {};
}

}  // namespace

void FirstFailure::keep_current() noexcept {
  if (!first_) {
    first_ = std::current_exception();
    return;
  }
  try {
    std::optional<Error::Details> kept = fault_in(first_);
    const std::optional<Error::Details> next = fault_in(std::current_exception());
    if (!kept || !next || contains(kept->problem, next->problem)) return;
    kept->problem += "\n" + next->problem;
    first_ = std::make_exception_ptr(Error(*kept));
  } catch (...) {
    // There was no memory to join them, but the first is still there.
  }
}

}  // namespace ferry::detail
