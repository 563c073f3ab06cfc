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

/// Returns the .cl files that the program could have read: those named by a string literal, beside
/// its sources, or in the working directory. Unreadable files, and any beyond a fixed number, are
/// left out.
std::vector<SourceFile> kernel_files_near(const std::vector<SourceFile>& host_sources);

/// Returns the command to which a program and its arguments are appended. Throws if Oclgrind is not
/// installed.
std::vector<std::string> oclgrind_command();

/// Returns the findings in a log, in the order in which they were first reported. It accepts any
/// text.
Report read_oclgrind_log(std::string_view log, const std::vector<SourceFile>& sources);

/// The rest of the log, which is what the program wrote to standard error.
std::string without_oclgrind_reports(std::string_view log);

/// A place as Oclgrind gives it.
struct QuotedLine {
  std::string_view file{};
  unsigned line = 0;
  unsigned column = 0;
  std::string_view text{};
};

/// Finds the quoted line of a kernel in the user's sources. Failing that, it returns the place as
/// Oclgrind gave it.
Place find_kernel_line(const QuotedLine& quoted, std::string_view kernel,
                       const std::vector<SourceFile>& sources);

}  // namespace ferry::check
