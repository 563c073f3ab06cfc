#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/spawn.hpp"

namespace ferry {

struct ToolResult {
  bool succeeded;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs the program at `arguments[0]` to its end, with no input and in the C locale. No shell
/// expands the arguments. Each of `variables` is a NAME=VALUE that overrides the environment. If
/// this process ends first, for whatever reason, the tool is killed.
ToolResult run_tool(const std::vector<std::string>& arguments,
                    std::vector<std::string> variables = {});

struct FilterResult {
  bool succeeded;
  std::string product;   ///< Standard output.
  std::string messages;  ///< Standard error.
};

/// Like run_tool, for a tool that writes its product to standard output. If the product exceeds
/// `max_product_bytes`, this stops the tool and returns nothing.
std::optional<FilterResult> run_filter(const std::vector<std::string>& arguments,
                                       std::vector<std::string> variables,
                                       std::size_t max_product_bytes);

/// Where a shell would find the program, or empty.
std::string find_program(const std::string& name);

/// If set, this is called when a signal has interrupted a wait for a tool. To end the tool, it
/// throws.
inline void (*on_interrupted_wait)() = nullptr;

}  // namespace ferry
