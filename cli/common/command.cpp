#include "cli/common/command.hpp"

#include <cstdlib>

#include "cli/common/supervisor.hpp"

namespace ferry::cli {

int run_in_child(const std::function<Status()>& work, const Output& output) {
  const Ending ending = run_tidily({}, [&]() -> int {
    // std::exit, unlike _exit, runs the exit handlers of drivers and profilers.
    std::exit(static_cast<int>(output.attempt(work)));
  });
  if (ending.cause == Ending::Cause::signal) end_by(ending.code);
  return ending.code;
}

}  // namespace ferry::cli
