#pragma once

#include <string>
#include <vector>

namespace ferry {

struct ToolResult {
  bool succeeded;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs the program at `arguments[0]` to its end: with no shell, no input, and untranslated
/// messages. Each of `variables` is a NAME=VALUE that replaces the environment's.
ToolResult run_tool(const std::vector<std::string>& arguments,
                    std::vector<std::string> variables = {});

/// Where a shell would find the program, or empty.
std::string find_program(const std::string& name);

/// The null-terminated array that exec takes. It points into `texts`.
std::vector<char*> c_strings(const std::vector<std::string>& texts);

}  // namespace ferry
