#pragma once

#include <ferry/error.hpp>
#include <map>
#include <mutex>
#include <optional>

#include "check/checker.hpp"

namespace ferry::cudart {

/// The checked runtime when it is loaded as a library into a process that is not the user's
/// program, as in Python with a PyTorch extension. That process asks for the findings as it goes,
/// and continues after them. This mode therefore never ends the process, keeps signal handlers
/// installed, or protects device memory from the host.
class Embedded {
 public:
  Embedded();

  check::Checker& checker() { return checker_; }

  /// Records a failure that is not a finding, such as a call that Ferry lacks. Only the first is
  /// kept.
  void note_failure(const Error& error);
  /// Waits for the device, makes it usable again, and returns what has gone wrong since the last
  /// call, as JSON. Empty if nothing has.
  std::string take_news();

  /// Sets the known views, as a map from start address to size. A kernel that is given one of these
  /// addresses is checked against that view's bounds.
  void set_views(std::map<const void*, std::size_t> views);
  void bound_views(executor::Launch& launch);

 private:
  check::Checker checker_;
  std::mutex mutex_;
  std::optional<Error> failure_;
  std::map<const void*, std::size_t> views_;
};

/// Null unless the process has called ferry_embed().
Embedded* embedded();

}  // namespace ferry::cudart
