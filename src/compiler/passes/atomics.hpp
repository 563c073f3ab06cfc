#pragma once

#include "compiler/passes/ir.hpp"

namespace ferry::compiler {

/// Returns whether the atomic adds floats. A GPU's addition flushes subnormals in global memory,
/// which the processor's own would not.
inline bool adds_floats(const AtomicRMWInst& update) {
  return update.getOperation() == AtomicRMWInst::FAdd && update.getType()->isFloatTy();
}

/// Emits the call that replaces such an addition.
Value* add_float_atomically(IRBuilderBase& builder, AtomicRMWInst& update);

}  // namespace ferry::compiler
