#pragma once

#include <string>
#include <vector>

namespace ferry::tools {

/// Does what nvcc would with these arguments, for the CPU.
void cc(const std::vector<std::string>& arguments);

}  // namespace ferry::tools
