// Gives hooks their last form. An access of a usual size gets a function for that size and a
// ferry_sim::Shortcut, and a hook that has a condition gets its branch.
//
//   call @ferry_observe_access(%p, 4, READ)    call @ferry_observe_read4(%p, @shortcut, READ)
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/observe/accesses.hpp"
#include "compiler/observe/observe.hpp"
#include "compiler/passes/records.hpp"

namespace ferry::compiler {
namespace {

Constant* make_shortcut(Module& module) {
  Type* const words = ArrayType::get(Type::getInt64Ty(module.getContext()),
                                     sizeof(ferry_sim::Shortcut) / sizeof(std::uint64_t));
  return Records(module).stored(Constant::getNullValue(words), false);
}

void specialize(CallInst& hook, Value* block) {
  IRBuilder<> builder(&hook);
  const auto [address, bytes, bits, site] = std::array{
      hook.getArgOperand(0), hook.getArgOperand(1), hook.getArgOperand(2), hook.getArgOperand(3)};
  const auto become = [&](const Twine& name, ArrayRef<Value*> arguments) {
    replace(hook, call(builder, name.str(), arguments, hook.getType()));
  };
  if (auto* const room = dyn_cast<AllocaInst>(getUnderlyingObject(address, 0));
      room && room->isStaticAlloca())
    return become("ferry_observe_local", {block, address, bytes, bits, room, site});
  const AccessTraits traits = traits_of(hook);
  const std::uint64_t size = isa<ConstantInt>(bytes) ? cast<ConstantInt>(bytes)->getZExtValue() : 0;
  if (!std::has_single_bit(size) || size > ferry_sim::most_tainted_bytes || traits.is_strong())
    return become("ferry_observe_bytes", {block, address, bytes, bits, site});
  become(
      Twine("ferry_observe_") + (traits.kind == AccessKind::read ? "read" : "write") + Twine(size),
      {block, address, make_shortcut(*hook.getModule()), bits, site});
}

void branch_to(CallInst& hook, Guard guard) {
  BasicBlock* const before = hook.getParent();
  Instruction* const end = SplitBlockAndInsertIfThen(
      guard.condition, &hook, false, MDBuilder(hook.getContext()).createUnlikelyBranchWeights());
  CallInst* const bare = CallInst::Create(&hook, {}, end->getIterator());
  if (guard.otherwise) {
    PHINode* const result = IRBuilder<>(&hook).CreatePHI(hook.getType(), 2);
    result->addIncoming(bare, end->getParent());
    result->addIncoming(guard.otherwise, before);
    hook.replaceAllUsesWith(result);
  }
  hook.eraseFromParent();
}

void finish_hooks_in(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  // Move static allocas to the top. A branch added before one would put it outside the entry block,
  // which would make it dynamic.
  for (AllocaInst* const variable : all<AllocaInst>(function)) {
    if (variable->isStaticAlloca()) variable->moveBefore(entry.begin());
  }
  IRBuilder<> start(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  Value* const block = call(start, "ferry_current_block", {}, start.getPtrTy());
  const SmallVector<CallInst*, 0> calls = all<CallInst>(function);
  // Go backwards, so that each split of a block has few instructions to move.
  for (CallInst* const site : reverse(calls)) {
    if (is_call_of(*site, access_hook)) {
      specialize(*site, block);
    } else if (is_call_of(*site, "ferry_observe_round")) {
      site->setArgOperand(0, block);
    } else if (const std::optional<Guard> guard = guard_of(*site)) {
      branch_to(*site, *guard);
    }
  }
}

}  // namespace

void finish_hooks(Module& module, const Settings& settings) {
  if (!settings.is_checked) return;
  for (Function& function : module) {
    if (!function.isDeclaration()) finish_hooks_in(function);
  }
}

}  // namespace ferry::compiler
