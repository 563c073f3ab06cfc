#pragma once

#include <optional>
#include <string>

#include "compiler/widen/shapes.hpp"

namespace ferry::compiler {

/// Returns why the draft cannot be widened, as "FILE:LINE: REASON", or nullopt if it can.
std::optional<std::string> find_obstacle(const Draft& draft, const ControlFlow& flow,
                                         const Shapes& shapes);

}  // namespace ferry::compiler
