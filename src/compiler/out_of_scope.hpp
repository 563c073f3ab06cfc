#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::compiler {

/// If a failed compilation's log trips over a part of CUDA that does not run on the CPU, one line
/// that says where and which. Going by the log means that no working program is ever refused.
/// `assembly_places` are where device code has asm statements.
std::optional<std::string> find_out_of_scope(std::string_view log,
                                             const std::vector<std::string>& assembly_places);

}  // namespace ferry::compiler
