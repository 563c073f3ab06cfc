#pragma once

#include "sim/checker/options.hpp"
#include "tools/oclgrind.hpp"
#include "tools/program_build.hpp"

namespace ferry::tools {

/// One run of an OpenCL program under Oclgrind.
class OpenclCheck {
 public:
  /// Fails if there is no Oclgrind.
  OpenclCheck(const ProgramBuild& build, const std::filesystem::path& program,
              std::filesystem::path log);

  const std::vector<std::string>& command() const { return command_; }
  /// After the run. Also passes on what the program wrote to standard error.
  void add_findings(check::Report& report, const check::Options& options) const;

 private:
  std::filesystem::path log_;
  std::vector<SourceFile> sources_;
  std::vector<std::string> command_;
};

}  // namespace ferry::tools
