#pragma once

#include <optional>
#include <string>

#include "compiler/widen/shapes.hpp"

namespace ferry::compiler {

/// Why the draft has to run a lane at a time, as "FILE:LINE: REASON". Nothing if it need not.
std::optional<std::string> find_obstacle(const Draft& draft, const ControlFlow& flow,
                                         const Shapes& shapes);

}  // namespace ferry::compiler
