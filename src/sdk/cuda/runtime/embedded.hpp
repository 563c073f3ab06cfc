#pragma once

#include <ferry/error.hpp>
#include <map>
#include <mutex>
#include <optional>

#include "check/checker.hpp"

namespace ferry::cudart {

/// The checked runtime in a process that is not the user's program, but loads it as a library:
/// Python with a PyTorch extension. That process asks for the findings as it goes and carries on
/// after them. So nothing here ends it, keeps its signals, or closes device memory to its own code.
class Embedded {
 public:
  Embedded();

  check::Checker& checker() { return checker_; }

  /// For what is no finding, such as a call that Ferry lacks. The first is kept.
  void note_failure(const Error& error);
  /// Waits for the device, makes it usable again, and returns what has gone wrong since the last
  /// call, as JSON. Empty if nothing has.
  std::string take_news();

  /// From now on, a kernel that is given one of these starts is held to its bytes.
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
