#pragma once

#include <bit>

#include "compiler/passes/hooks.hpp"
#include "executor/observed.hpp"

namespace ferry::compiler {

using ferry_sim::AccessTraits;
using AccessKind = AccessTraits::Kind;

/// Puts a hook before each of the instruction's accesses whose address passes the test.
void hook_accesses(Instruction& instruction, function_ref<bool(const Value*)> is_wanted);

/// Returns whether two values are computed in the same way. Comparing pointers is not enough, since
/// no pass has merged common subexpressions yet.
bool are_alike(const Value* a, const Value* b, int depth = 8);

/// Returns the hook that reports exactly this load, store or atomic, or null if it has none.
CallInst* own_hook_of(Instruction& access);

inline AccessTraits traits_of(const CallInst& hook) {
  return std::bit_cast<AccessTraits>(cast<ConstantInt>(hook.getArgOperand(2))->getZExtValue());
}

inline void set_traits(CallInst& hook, AccessTraits traits) {
  hook.setArgOperand(
      2, ConstantInt::get(hook.getArgOperand(2)->getType(), std::bit_cast<std::uint64_t>(traits)));
}

/// Returns the placeholder for a hook's site argument, which track_positions fills in.
inline Constant* blank_site(IRBuilderBase& builder) {
  return ConstantPointerNull::get(builder.getPtrTy());
}

}  // namespace ferry::compiler
