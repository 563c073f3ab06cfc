#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/unit.hpp"

namespace ferry::source {

using Names = std::vector<std::string>;

/// The names of a CUDA C++ kernel's `count` parameters, which its compilers do not tell. One that
/// has none is empty. Nothing if the source has no such definition, or several that disagree.
std::optional<Names> parameter_names(const Unit& unit, std::string_view kernel, std::size_t count);

}  // namespace ferry::source
