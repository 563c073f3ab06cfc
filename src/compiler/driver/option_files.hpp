#pragma once

#include <string>
#include <vector>

namespace ferry::compiler {

/// Returns nvcc's whole command line: NVCC_PREPEND_FLAGS, the arguments and NVCC_APPEND_FLAGS. Each
/// --options-file FILE or @FILE is replaced by the words in that file.
std::vector<std::string> gather_arguments(const std::vector<std::string>& given);

}  // namespace ferry::compiler
