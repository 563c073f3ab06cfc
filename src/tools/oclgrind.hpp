#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sim/checker/finding.hpp"

namespace ferry::tools {

struct SourceFile {
  std::string name;
  std::string text;
};

/// The .cl files that the program could have read: named by a string literal, beside its sources,
/// or in the working directory. Those that cannot be read, or are too many, are left out.
std::vector<SourceFile> kernel_files_near(const std::vector<SourceFile>& host_sources);

/// What in the sources would make Oclgrind's check of uninitialised values crash or give false
/// alarms, such as "clEnqueueFillBuffer"; or empty. With one, under_oclgrind leaves that check off.
std::string obstacle_to_uninitialized_check(const std::vector<SourceFile>& sources);

/// The command to exec, to which the program's arguments can be added. All of standard error goes
/// to `log`: Oclgrind's own log file lacks failed calls, and each new context empties it.
std::vector<std::string> under_oclgrind(const std::filesystem::path& program,
                                        const std::filesystem::path& log,
                                        const std::vector<SourceFile>& sources);

/// In the order in which they were first reported. Any text will do.
std::vector<check::Finding> read_oclgrind_log(std::string_view log,
                                              const std::vector<SourceFile>& sources);

/// The rest of the log, which is what the program wrote to standard error.
std::string without_oclgrind_reports(std::string_view log);

/// A place as Oclgrind gives it.
struct QuotedLine {
  std::string_view file{};
  unsigned line = 0;
  unsigned column = 0;
  std::string_view text{};
};

/// Where the user wrote that line of the kernel, or else what Oclgrind says of it.
check::Place find_kernel_line(const QuotedLine& quoted, std::string_view kernel,
                              const std::vector<SourceFile>& sources);

}  // namespace ferry::tools
