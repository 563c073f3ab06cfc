#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "cli/process.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace test {

using Words = std::vector<std::string>;

struct Ran : Finished {
  nlohmann::json report;
};

/// A user's folder, in which the command is run.
class Project : public Scratch {
 public:
  /// ferry run, with a report.
  Ran run(Words arguments, const std::string& input = "") const;
  /// The same, for this text as main.cu.
  Ran run_source(const std::string& source, Words arguments = {}) const;
  /// ferry check, with a report.
  Ran check(Words arguments) const;
  Ran check_source(const std::string& source, Words arguments = {}) const;
  Finished cc(Words arguments) const;
  Finished execute(const std::string& program, Words arguments = {}) const;
  /// Any of ferry's commands.
  Ran with_report(const std::string& name, Words arguments, const std::string& input = "") const;

 private:
  // The programs are users', with their leaks and their crashes.
  Variable sanitizer_{"ASAN_OPTIONS",
                      "detect_leaks=0:handle_segv=0:handle_sigfpe=0:verify_asan_link_order=0:"
                      "allocator_may_return_null=1"};
};

/// What a program has to link, in order to use a runtime that was built with the sanitizers.
Words sanitizer_libraries();

/// As /proc/cpuinfo names it.
bool has_processor_flag(const std::string& name);

/// Where a shell would find a program, or empty.
std::string on_path(const std::string& name);

}  // namespace test
