#pragma once

#include <llvm/Analysis/PostDominators.h>

#include "compiler/passes/hooks.hpp"

namespace ferry::compiler {

/// Finds the values of a function that may ever be tainted. The rest, such as most indices, need no
/// code to track them.
class Suspects {
 public:
  explicit Suspects(Function& function);

  bool contains(const Value* value) const { return values_.contains(value); }

  /// If the branch only chooses a value, as in `a < b ? a : b`, returns the block where its arms
  /// meet, and otherwise null. An unset condition then taints the chosen value, and is no error
  /// yet.
  BasicBlock* join_of(const Instruction& branch) const { return joins_.lookup(&branch); }

 private:
  void add(Value* value);
  void spread_from(Value& value);

  PostDominatorTree post_dominators_;
  DenseSet<const Value*> values_;
  SmallVector<Value*> pending_;
  DenseMap<const Instruction*, BasicBlock*> joins_;
};

/// Returns whether the callee is instrumented too, so that taints go with its arguments and result.
bool passes_taints(const CallInst& site);

/// If the operation can make a NaN from operands that are not NaNs, returns its operator or its
/// name, such as "/" or "sqrt". Otherwise returns an empty string.
StringRef maker_of_nans(const Instruction& operation);

}  // namespace ferry::compiler
