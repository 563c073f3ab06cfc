#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ferry::compiler {

/// If a failed compilation's log trips over a part of CUDA that does not run on the CPU, one line
/// that says where and which. Going by the log means that no working program is ever refused.
std::optional<std::string> find_out_of_scope(std::string_view log);

}  // namespace ferry::compiler
