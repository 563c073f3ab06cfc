#pragma once

#include <string_view>
#include <vector>

#include "backends/program.hpp"

namespace ferry::backend {

/// The parameters in the demangled name of what probe.h answers for a CUDA C++ kernel.
std::vector<Parameter> read_probe(std::string_view answer);

}  // namespace ferry::backend
