// Lets threads wait for each other through memory. A thread that spins on an atomic or a fence runs
// out of patience and lets the others run. Before a volatile access, a lane waits for those of its
// warp that are further back, which keeps the warp in step.
//
//   %old = atomicrmw add ptr %p, i32 %x    %old = atomicrmw add ptr %p, i32 %x
//                                          call void @ferry_spend_patience(%x != 0)
//   store volatile i32 %x, ptr %p          call void @ferry_step(ptr null)
//                                          store volatile i32 %x, ptr %p
#include "compiler/passes/atomics.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/hooks.hpp"
#include "compiler/passes/ir.hpp"
#include "compiler/passes/shared.hpp"
#include "compiler/passes/widened.hpp"

namespace ferry::compiler {
namespace {

Value* differ(IRBuilder<>& builder, Value* a, Value* b) {
  return a->getType()->isFPOrFPVectorTy() ? builder.CreateFCmpUNE(a, b)
                                          : builder.CreateICmpNE(a, b);
}

/// Whether an atomic or a fence has changed memory.
Value* has_made_progress(IRBuilder<>& builder, Instruction& atomic) {
  if (auto* const update = dyn_cast<AtomicRMWInst>(&atomic);
      update && !update->getType()->isVectorTy())
    return differ(
        builder, update,
        buildAtomicRMWValue(update->getOperation(), builder, update, update->getValOperand()));
  if (auto* const swap = dyn_cast<AtomicCmpXchgInst>(&atomic)) {
    return builder.CreateAnd(builder.CreateExtractValue(swap, 1),
                             differ(builder, swap->getCompareOperand(), swap->getNewValOperand()));
  }
  return builder.getInt1(isa<StoreInst>(atomic));
}

void lower_atomic(Instruction& atomic) {
  IRBuilder<> builder(atomic.getNextNode());
  builder.SetCurrentDebugLocation(atomic.getDebugLoc());
  call(builder, "ferry_spend_patience",
       {builder.CreateZExt(has_made_progress(builder, atomic), builder.getInt32Ty())});
  auto* const update = dyn_cast<AtomicRMWInst>(&atomic);
  if (!update || !adds_floats(*update)) return;
  builder.SetInsertPoint(update);
  replace(*update, add_float_atomically(builder, *update));
}

void step_before(Instruction& access) {
  Value* const address = getLoadStorePointerOperand(&access);
  if (!address || is_threads_own(address)) return;
  // The checker has to hear of the access when it is made, so the wait goes before the hook.
  Instruction* const hook = access.getPrevNode();
  IRBuilder<> builder(hook && is_call_of(*hook, access_hook) ? hook : &access);
  call(builder, "ferry_step",
       {isa<LoadInst>(access) ? address : ConstantPointerNull::get(builder.getPtrTy())});
}

}  // namespace

Value* add_float_atomically(IRBuilderBase& builder, AtomicRMWInst& update) {
  return call(builder, "ferry_add_atomically",
              {update.getPointerOperand(), update.getValOperand(),
               &shared_offset_function(*update.getModule())},
              update.getType());
}

void lower_atomics(Module& module, const Settings&) {
  for (Instruction* const instruction : all(module)) {
    if (is_widened(*instruction->getFunction())) continue;
    if (instruction->isAtomic()) {
      lower_atomic(*instruction);
    } else if (instruction->isVolatile()) {
      step_before(*instruction);
    }
  }
}

}  // namespace ferry::compiler
