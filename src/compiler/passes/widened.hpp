#pragma once

#include "compiler/passes/ir.hpp"

// What the widening pass has made of a kernel, for the passes after it.
namespace ferry::compiler {

/// The compiler's form of ferry_sim::Widened.
struct WidenedKernel {
  /// Takes the kernel's arguments, with a pointer for each struct, and then a ferry_sim::WarpRows.
  Function* function;
  unsigned row_lanes;
  bool needs_whole_warps;
  bool may_wait;
};

void mark_widened(Function& kernel, const WidenedKernel& widened);
/// Returns the kernel's widened forms, with the one that has the longest rows first.
SmallVector<WidenedKernel, 2> widened_forms_of(const Function& kernel);
bool is_widened(const Function& function);

void mark_not_widened(Function& kernel, StringRef reason);
StringRef why_not_widened(const Function& kernel);

}  // namespace ferry::compiler
