#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ferry::compiler {

/// Looks in a failed compilation's log for a part of CUDA that does not run on the CPU, and returns
/// one line that says where and which. Going by the log means that no working program is refused.
std::optional<std::string> find_out_of_scope(std::string_view log);

}  // namespace ferry::compiler
