#pragma once

#include "cli/common/command.hpp"
#include "cli/run/run.hpp"

namespace ferry::cli {

/// Implements `ferry run`, and is the base of `ferry check`, which adds its own options.
class RunCommand : public Command {
 public:
  RunCommand(std::string name, std::string job, std::string example);

  Options options() override;
  /// With no error found, the exit status is the program's own.
  int run(const Output& output) override;

 private:
  /// Returns the checker's options, or nothing for a run without checks.
  virtual std::optional<check::Options> checks() const { return {}; }
  virtual void conclude(const RunResult&) const {}

  Limits limits_;
  std::string gpu_;
};

std::unique_ptr<Command> make_run_command();

}  // namespace ferry::cli
