#pragma once

#include <ferry/detail/access.hpp>
#include <memory>
#include <stdexcept>
#include <string>

namespace ferry {

/// The exception for all of Ferry's failures. what() says what failed, on which device, the
/// vendor's error code, and what to try.
class FERRY_API Error : public std::runtime_error {
 public:
  enum class Kind {
    bad_argument,   ///< Refused before anything ran.
    unavailable,    ///< A device, driver or compiler is not on this machine.
    unsupported,    ///< The device cannot do this.
    out_of_memory,  ///< Device memory or pinned host memory has run out.
    compile,        ///< The message holds the compiler's log.
    fault,          ///< Work failed on the device after it was queued.
    system,         ///< The driver or the operating system failed.
  };

  struct Details {
    Kind kind = Kind::bad_argument;
    std::string problem{};
    std::string advice{};
    std::string code{};
    std::string device{};
    bool device_lost = false;
  };

  explicit Error(Details details);

  const Details& details() const noexcept { return *details_; }
  Kind kind() const noexcept { return details_->kind; }
  /// The device's id, or empty.
  const std::string& device() const noexcept { return details_->device; }
  /// The vendor's name for the failure, such as CUDA_ERROR_OUT_OF_MEMORY, or empty.
  const std::string& code() const noexcept { return details_->code; }
  /// Whether the device and all that it held are gone. After any other error it stays usable.
  bool device_lost() const noexcept { return details_->device_lost; }

 private:
  std::shared_ptr<const Details> details_;  // Shared, so that copying an exception cannot throw.
};

}  // namespace ferry
