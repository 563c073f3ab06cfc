#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ferry::source {

/// If a failed compilation's log trips over a part of CUDA that does not run on the CPU, one line
/// that says where and which. Going by the log means that no working program is ever refused.
/// `assembly_place` is where device code has an asm statement, or empty.
std::optional<std::string> find_out_of_scope(std::string_view log, std::string_view assembly_place);

}  // namespace ferry::source
