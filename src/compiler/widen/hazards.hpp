#pragma once

#include "compiler/widen/shapes.hpp"

namespace ferry::compiler {

struct Hazard {
  const Instruction* place;
  const char* reason;
};

/// Looks for a place where the running lanes may depend on lanes that a branch has left waiting.
/// Such a kernel could hang or give a wrong result if it were widened.
std::optional<Hazard> find_hazard(const ControlFlow& flow, const Shapes& shapes);

/// Whether the block only ever runs for one lane, as within `if (threadIdx.x == 0)`.
bool has_one_lane(const BasicBlock& block, const ControlFlow& flow, const Shapes& shapes);

}  // namespace ferry::compiler
