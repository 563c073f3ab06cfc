#pragma once

#include "compiler/widen/widener.hpp"

namespace ferry::compiler {

/// Loads, or stores, of neighbouring fields of one size, which can be made together.
struct StructAccess {
  /// The loads or stores, in order of address.
  SmallVector<Instruction*, 4> fields;
  /// The access at whose position all of them are made: the first load, or the last store.
  Instruction* anchor;
};

SmallVector<StructAccess, 0> find_struct_accesses(BasicBlock& block, const Shapes& shapes);

void widen_struct_access(Widener& widener, const StructAccess& access);

}  // namespace ferry::compiler
