#pragma once

#include "compiler/passes/ir.hpp"

namespace ferry::compiler {

/// Such an addition flushes subnormals in global memory, which the processor's own would not.
inline bool adds_floats(const AtomicRMWInst& update) {
  return update.getOperation() == AtomicRMWInst::FAdd && update.getType()->isFloatTy();
}

/// The call that takes its place.
Value* add_float_atomically(IRBuilderBase& builder, AtomicRMWInst& update);

}  // namespace ferry::compiler
