#include "compiler/observe/suspects.hpp"

#include "compiler/observe/accesses.hpp"
#include "compiler/observe/unset.hpp"
#include "compiler/passes/declarations.hpp"
#include "compiler/passes/symbols.hpp"

namespace ferry::compiler {
namespace {

/// A function of the host's math library, or one of Ferry's like those.
bool is_math_call(const Instruction& instruction) {
  const auto* const site = dyn_cast<CallInst>(&instruction);
  return site && !isa<IntrinsicInst>(site) && !is_hook(*site) && !passes_taints(*site) &&
         site->getType()->isFloatingPointTy() &&
         none_of(site->args(), [](const Value* each) { return each->getType()->isPointerTy(); });
}

bool only_computes(const Instruction& instruction) {
  if (is_call_of(instruction, access_hook))
    return !traits_of(cast<CallInst>(instruction)).is_strong() &&
           traits_of(cast<CallInst>(instruction)).kind == AccessKind::read;
  // This hook marks a loop, and a branch that contains a loop does more than choose a value.
  if (is_hook(instruction)) return !is_call_of(instruction, "ferry_observe_round");
  return !instruction.mayHaveSideEffects() || is_math_call(instruction);
}

bool only_computes_until(const BasicBlock& fork, const BasicBlock& join) {
  constexpr std::size_t most_blocks = 256;
  SetVector<const BasicBlock*> arms(succ_begin(&fork), succ_end(&fork));
  for (std::size_t i = 0; i < arms.size(); ++i) {
    if (arms[i] == &join) continue;
    if (i == most_blocks || arms[i] == &fork || !all_of(*arms[i], only_computes)) return false;
    arms.insert_range(successors(arms[i]));
  }
  return true;
}

bool is_source(const Instruction& instruction) {
  if (const auto* const load = dyn_cast<LoadInst>(&instruction)) {
    const auto* const variable =
        dyn_cast<GlobalValue>(load->getPointerOperand()->stripInBoundsOffsets());
    return !variable || !is_builtin_index(*variable);
  }
  if (instruction.isAtomic() || !maker_of_nans(instruction).empty()) return true;
  const auto* const site = dyn_cast<CallInst>(&instruction);
  return site && (passes_taints(*site) || marker_of(*site) == Marker::unset ||
                  is_call_of(*site, "ferry_shuffle") || is_call_of(*site, "ferry_shuffle_warps"));
}

}  // namespace

Suspects::Suspects(Function& function) : post_dominators_(function) {
  if (!is_kernel(function)) {
    for (Argument& parameter : function.args()) add(&parameter);
  }
  for (Instruction& each : instructions(function)) {
    if (is_source(each)) add(&each);
  }
  while (!pending_.empty()) spread_from(*pending_.pop_back_val());
}

void Suspects::add(Value* value) {
  if (values_.insert(value).second) pending_.push_back(value);
}

void Suspects::spread_from(Value& value) {
  for (User* const user : value.users()) {
    add(user);
    if (!isa<BranchInst, SwitchInst>(user)) continue;
    const BasicBlock* const fork = cast<Instruction>(user)->getParent();
    const DomTreeNode* const after = post_dominators_[fork]->getIDom();
    BasicBlock* const join = after ? after->getBlock() : nullptr;
    if (!join || !only_computes_until(*fork, *join)) continue;
    joins_[cast<Instruction>(user)] = join;
    for (PHINode& phi : join->phis()) add(&phi);
  }
}

bool passes_taints(const CallInst& site) {
  const Function* const callee = site.getCalledFunction();
  if (!callee) return site.isIndirectCall();
  return !callee->isDeclaration() || without_device_suffix(callee->getName()) != callee->getName();
}

StringRef maker_of_nans(const Instruction& operation) {
  if (!operation.getType()->isFloatingPointTy()) return "";
  if (is_math_call(operation)) {
    StringRef name = cast<CallInst>(operation).getCalledOperand()->getName();
    if (name.consume_front("Sleef_cinz_")) return name.rsplit('_').first.drop_back(2);
    return name.starts_with("ferry_") ? "arithmetic" : name;
  }
  if (intrinsic_of(operation) == Intrinsic::fma) return "fma";
  if (intrinsic_of(operation) == Intrinsic::sqrt) return "sqrt";
  const auto is_harmless = [](const Value* operand) {
    return isa<ConstantFP>(operand) && cast<ConstantFP>(operand)->getValue().isFiniteNonZero();
  };
  if (!isa<BinaryOperator>(operation)) return "";
  if (operation.getOpcode() == Instruction::FRem) return "fmod";
  if (any_of(operation.operands(), is_harmless)) return "";
  switch (operation.getOpcode()) {
    case Instruction::FAdd: return "+";
    case Instruction::FSub: return "-";
    case Instruction::FMul: return "*";
    default: return "/";
  }
}

}  // namespace ferry::compiler
