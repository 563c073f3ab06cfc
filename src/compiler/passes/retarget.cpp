// Retargets a module from NVPTX to the host. The two lay data out alike, and device functions call
// only each other, so the calling convention can stay. All address spaces become address space 0.
//
//   @x = addrspace(1) global i32 0                          @x = global i32 0
//   call void @llvm.nvvm.barrier.cta.sync.aligned.all(0)    call void @ferry_barrier(i32 0)
//   call void @llvm.nvvm.membar.cta()                       fence syncscope("singlethread") seq_cst
//   call i32 (ptr, ...) @printf(ptr %f, i32 %x)             call i32 @printf(ptr %f, ptr %packed)
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/ExpandVariadics.h>

#include "compiler/passes/ir.hpp"

namespace ferry::compiler {
namespace {

void flatten_address_space(GlobalVariable& variable) {
  auto* const flat = new GlobalVariable(
      *variable.getParent(), variable.getValueType(), variable.isConstant(), variable.getLinkage(),
      variable.hasInitializer() ? variable.getInitializer() : nullptr, "", &variable,
      GlobalValue::NotThreadLocal, 0);
  flat->copyAttributesFrom(&variable);
  flat->copyMetadata(&variable, 0);
  // Drop the debug expressions, which would tell a debugger to look in a GPU's address space.
  SmallVector<DIGlobalVariableExpression*> entries;
  variable.getDebugInfo(entries);
  flat->eraseMetadata(LLVMContext::MD_dbg);
  LLVMContext& context = flat->getContext();
  for (const DIGlobalVariableExpression* const entry : entries)
    flat->addDebugInfo(DIGlobalVariableExpression::get(context, entry->getVariable(),
                                                       DIExpression::get(context, {})));
  variable.setInitializer(nullptr);
  replace(variable, *flat);
}

void drop_gpu_attributes(Function& function) {
  AttributeMask dropped;
  for (const char* const name : {"target-cpu", "target-features", "frame-pointer",
                                 "denormal-fp-math-f32", "uniform-work-group-size"})
    dropped.addAttribute(name);
  dropped.addAttribute(Attribute::Convergent).addAttribute(Attribute::NoRecurse);
  if (function.getCallingConv() == CallingConv::PTX_Kernel)
    dropped.addAttribute(Attribute::NoInline);
  function.removeFnAttrs(dropped);
  function.setCallingConv(CallingConv::C);
  if (function.isDeclaration()) function.setDSOLocal(false);
  // LLVM would take __restrict__ to mean that a barrier, and so another thread, changes nothing.
  for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);
  for (CallBase* const site : all<CallBase>(function)) site->removeFnAttr(Attribute::Convergent);
}

/// Lowers an intrinsic. Unknown ones are left for refuse_unresolved, since they may never be used.
void lower_intrinsic(IntrinsicInst& site) {
  IRBuilder<> builder(&site);
  switch (site.getIntrinsicID()) {
    case Intrinsic::nvvm_barrier_cta_sync_aligned_all:
      return replace(site, call(builder, "ferry_barrier", {builder.getInt32(0)}));
    case Intrinsic::nvvm_membar_cta:
      return replace(site, builder.CreateFence(AtomicOrdering::SequentiallyConsistent,
                                               SyncScope::SingleThread));
    case Intrinsic::nvvm_membar_gl:
    case Intrinsic::nvvm_membar_sys:
      return replace(site, builder.CreateFence(AtomicOrdering::SequentiallyConsistent));
    case Intrinsic::trap:
    case Intrinsic::debugtrap: return replace(site, call(builder, "ferry_trap"));
    default: break;
  }
}

/// Marks atomics as block-scoped. A block runs on one operating-system thread, so LLVM's
/// single-thread scope represents the block's.
void apply_block_scope(CallInst& marker) {
  for (User* const user : marker.users()) {
    if (auto* const atomic = cast<Instruction>(user); atomic->isAtomic())
      setAtomicSyncScopeID(atomic, SyncScope::SingleThread);
  }
  replace(marker, marker.getArgOperand(0));
}

}  // namespace

void retarget(Module& module, const Settings& settings) {
  // While the target is still NVPTX, this packs arguments as a GPU does.
  ModuleAnalysisManager unused;
  ExpandVariadicsPass(ExpandVariadicsMode::Lowering).run(module, unused);

  module.setTargetTriple(settings.target->getTargetTriple());
  module.setDataLayout(settings.target->createDataLayout());
  for (const char* const list : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"}) {
    if (GlobalVariable* const variable = module.getGlobalVariable(list))
      variable->eraseFromParent();
  }
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() != 0) flatten_address_space(variable);
  }
  for (Function& function : module) {
    if (!function.isIntrinsic()) drop_gpu_attributes(function);
  }
  for (IntrinsicInst* const site : all<IntrinsicInst>(module)) lower_intrinsic(*site);
  for (CallInst* const marker : calls_of(module, "ferry_at_block_scope"))
    apply_block_scope(*marker);
}

}  // namespace ferry::compiler
