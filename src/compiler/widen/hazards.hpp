#pragma once

#include "compiler/widen/shapes.hpp"

namespace ferry::compiler {

struct Hazard {
  const Instruction* place;
  const char* reason;
};

/// A place where running lanes may need something of lanes that stand still.
std::optional<Hazard> find_hazard(const ControlFlow& flow, const Shapes& shapes);

/// Whether the block only ever runs for one lane, as within `if (threadIdx.x == 0)`.
bool has_one_lane(const BasicBlock& block, const ControlFlow& flow, const Shapes& shapes);

}  // namespace ferry::compiler
