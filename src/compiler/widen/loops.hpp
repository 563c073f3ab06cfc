#pragma once

#include "compiler/widen/shapes.hpp"
#include "compiler/widen/warp_builder.hpp"

namespace ferry::compiler {

/// The attribute of a function into which tune_loops() has moved a loop, for each lane to call.
constexpr const char* scalar_loop_attribute = "ferry-scalar-loop";

/// Rewrites the loops that would be slow if they were widened as they are. This invalidates `flow`
/// and `shapes`.
void tune_loops(Draft& draft, const ControlFlow& flow, const Shapes& shapes,
                const VectorUnit& unit);

}  // namespace ferry::compiler
