#pragma once

#include "check/oclgrind/oclgrind.hpp"
#include "compiler/driver/program_build.hpp"
#include "core/files.hpp"

namespace ferry::cli {

/// One run of an OpenCL program under Oclgrind.
class OpenclCheck {
 public:
  /// Fails if there is no Oclgrind.
  explicit OpenclCheck(const compiler::ProgramBuild& build);

  /// Call this in the process that will become the program. It sends standard error to the log, and
  /// returns the command to exec, to which the program's arguments can be added.
  std::vector<std::string> enter(const std::filesystem::path& program) const;
  /// Reads the log after the run, and passes on what the program itself wrote to standard error.
  void add_findings(check::Report& report) const;

 private:
  std::vector<check::SourceFile> sources_;
  std::vector<std::string> command_;
  // Oclgrind's own log file lacks failed calls, and each new context empties it.
  MemoryFile log_;
  Descriptor writer_;
};

}  // namespace ferry::cli
