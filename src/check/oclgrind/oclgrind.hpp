#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "report/finding.hpp"

namespace ferry::check {

struct SourceFile {
  std::string name;
  std::string text;
};

/// The .cl files that the program could have read: named by a string literal, beside its sources,
/// or in the working directory. Those that cannot be read, or are too many, are left out.
std::vector<SourceFile> kernel_files_near(const std::vector<SourceFile>& host_sources);

/// To be followed by a program and its arguments. Fails if there is no Oclgrind.
std::vector<std::string> oclgrind_command();

/// In the order in which they were first reported. Any text will do.
std::vector<Finding> read_oclgrind_log(std::string_view log,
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
Place find_kernel_line(const QuotedLine& quoted, std::string_view kernel,
                       const std::vector<SourceFile>& sources);

}  // namespace ferry::check
