// Keeps a ferry_sim::Taint beside each value, as MemorySanitizer keeps a shadow. It follows unset
// bytes and NaNs through copies, arithmetic, memory, calls and shuffles, so that an unset value is
// an error only where it is used, and a NaN can be traced to where it was made.
//
//   %x = load i32, ptr %p     %of_x = call i32 @ferry_observe_access(ptr %p, ...)
//   %c = icmp slt i32 %x, 0   ...
//   br i1 %c, ...             call_if (%of_x < 0) @ferry_observe_use(%of_x, BRANCH)
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstVisitor.h>

#include "compiler/observe/observe.hpp"
#include "compiler/observe/suspects.hpp"
#include "compiler/observe/taint_builder.hpp"
#include "compiler/observe/unset.hpp"
#include "compiler/passes/records.hpp"

namespace ferry::compiler {
namespace {

using Taints = TaintBuilder::Taints;
using TaintUse = ferry_sim::Use;

bool is_matrix_register(const Value* address) {
  return is_call_of(*getUnderlyingObject(address, 0), "ferry_matrix_registers");
}

/// Whether it is memory with no marks, such as threadIdx or a kernel's parameter.
bool is_unmarked(const Value* address) {
  return is_threads_own(address) && !isa<AllocaInst>(getUnderlyingObject(address, 0));
}

/// Instruments one function. Each visit records the taint of the instruction's value in the
/// builder.
class TaintFollower : public InstVisitor<TaintFollower> {
 public:
  TaintFollower(Function& function, Records& records)
      : function_(function), records_(records), suspects_(function), builder_(function) {}

  void run() {
    SmallVector<std::pair<BasicBlock*, SmallVector<Instruction*, 0>>> blocks;
    for (BasicBlock* const block : ReversePostOrderTraversal<Function*>(&function_))
      blocks.emplace_back(block, to_vector<0>(make_pointer_range(*block)));
    take_parameters();
    for (auto& [block, originals] : blocks) {
      begin_block(*block);
      for (Instruction* const each : originals) {
        builder_.SetInsertPoint(each);
        visit(each);
      }
    }
    fill_phis();
    for (CallInst* const marker : markers_)
      replace(*marker, marker->arg_empty() ? Constant::getNullValue(marker->getType())
                                           : marker->getArgOperand(0));
  }

  // NOLINTBEGIN(*-identifier-naming,*-shadowing-base-method): as InstVisitor wants them.
  void visitPHINode(PHINode&) {}

  void visitInstruction(Instruction& operation) {
    if (!suspects_.contains(&operation) || operation.getType()->isVoidTy()) return;
    go_past(operation);
    taint_operation(builder_, operation);
  }

  void visitLoadInst(LoadInst& load) {
    Value* const address = load.getPointerOperand();
    const SmallVector<Leaf, 1> leaves = builder_.leaves(load.getType());
    if (is_matrix_register(address))
      return builder_.set(
          load, {call(builder_, "ferry_taint_of_register", {address}, builder_.getInt32Ty())});
    CallInst* const hook = own_hook_of(load);
    if (hook && !load.getType()->isAggregateType() && !is_local(address))
      return builder_.set(load, {hook});
    Value* const any = hook ? hook : read_hook_for(address);
    if (!any) return;
    // A choice among local variables, as std::max makes, taints the value and is no use of an
    // address.
    Value* const of_choice = is_chosen(address) ? builder_.roughly_of(address) : builder_.sound();
    go_past(load);
    Taints taints;
    for (const auto [offset, bytes] : leaves) {
      Value* const loaded =
          hook && !load.getType()->isAggregateType()
              ? cast<Value>(hook)
              : call_if(builder_, builder_.CreateIsNotNull(any), "ferry_observe_loaded",
                        {at(address, offset), builder_.getInt64(bytes), site()}, builder_.sound());
      taints.push_back(builder_.worse(loaded, builder_.spread(of_choice, bytes)));
    }
    builder_.set(load, taints);
  }

  void visitStoreInst(StoreInst& store) {
    Value* const address = store.getPointerOperand();
    Value* const value = store.getValueOperand();
    go_past(store);
    if (is_matrix_register(address)) {
      call(builder_, "ferry_taint_register", {address, builder_.of(value)[0]});
    } else if (!is_unmarked(address)) {
      for (const auto& [leaf, taint] :
           zip_equal(builder_.leaves(value->getType()), builder_.of(value)))
        note_store(address, leaf.offset, builder_.getInt64(leaf.bytes), taint);
    }
  }

  void visitMemSetInst(MemSetInst& set) {
    go_past(set);
    Value* const of_byte = builder_.of(set.getValue())[0];
    note_store(set.getRawDest(), 0, length_of(set),
               builder_.CreateSelect(builder_.CreateIsNull(of_byte), of_byte,
                                     builder_.CreateOr(of_byte, 0xffff)));
  }

  void visitMemTransferInst(MemTransferInst& copy) {
    Value* from = copy.getRawSource();
    Value* any = read_hook_for(from);
    go_past(copy);
    if (Value* const original = originals_.lookup(from)) any = from = original;
    if (!any || is_unmarked(copy.getRawDest())) return;
    call_if(builder_, builder_.CreateIsNotNull(any), "ferry_observe_copied",
            {copy.getRawDest(), from, length_of(copy), site()});
  }

  void visitAtomicRMWInst(AtomicRMWInst& update) { visit_atomic(update); }
  void visitAtomicCmpXchgInst(AtomicCmpXchgInst& swap) { visit_atomic(swap); }

  void visitBranchInst(BranchInst& branch) {
    if (branch.isConditional()) visit_branch(branch, branch.getCondition());
  }
  void visitSwitchInst(SwitchInst& branch) { visit_branch(branch, branch.getCondition()); }

  void visitReturnInst(ReturnInst& end) {
    if (Value* const result = end.getReturnValue()) {
      for (const auto& [i, taint] : enumerate(builder_.of(result))) pass(i, taint);
    }
  }

  void visitCallInst(CallInst& site) {
    if (const std::optional<Marker> marker = marker_of(site)) return visit_marker(site, *marker);
    if (is_call_of(site, access_hook)) return visit_access_hook(site);
    if (is_hook(site)) return;
    if (passes_taints(site)) return visit_call_with_taints(site);
    if (is_call_of(site, "ferry_shuffle") || is_call_of(site, "ferry_shuffle_warps"))
      return visit_shuffle(site);
    if (is_call_of(site, "ferry_ballot") && suspects_.contains(&site)) return visit_ballot(site);
    // In a vote or a reduction, each thread's operand affects every thread's result, so it must be
    // set.
    if (is_call_of(site, "ferry_count_votes"))
      return require_set(site.getArgOperand(0), TaintUse::branch);
    if (is_call_of(site, "ferry_reduce"))
      return require_set(site.getArgOperand(1), TaintUse::atomic);
    if (is_call_of(site, "ferry_print")) {
      call(builder_, "ferry_observe_print", {site.getArgOperand(1), this->site()});
    } else if (is_call_of(site, "ferry_operate_on_matrices")) {
      call(builder_, "ferry_taint_matrices", SmallVector<Value*>(site.args()));
    } else if (!isa<IntrinsicInst>(site) &&
               !site.getCalledOperand()->getName().starts_with("ferry_is_")) {
      // A function that has no hooks may write to whatever its pointer arguments point to.
      for (Value* const argument : site.args()) {
        if (argument->getType()->isPointerTy() && !isa<Constant>(argument))
          call(builder_, "ferry_observe_lent", {argument});
      }
    }
    visitInstruction(site);
  }
  // NOLINTEND(*-identifier-naming,*-shadowing-base-method)

 private:
  Value* site() { return blank_site(builder_); }
  Value* at(Value* address, std::uint64_t offset) {
    return offset == 0 ? address : builder_.CreatePtrAdd(address, builder_.getInt64(offset));
  }
  Value* length_of(const MemIntrinsic& bulk) {
    return builder_.CreateZExt(bulk.getLength(), builder_.getInt64Ty());
  }
  static bool is_chosen(const Value* address) {
    return isa<PHINode, SelectInst>(address->stripInBoundsConstantOffsets()) && is_local(address);
  }

  void go_past(Instruction& instruction) {
    builder_.SetInsertPoint(instruction.getNextNode());
    builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
  }

  void require_set(const Value* value, TaintUse use) {
    Value* const taint = builder_.roughly_of(value);
    if (TaintBuilder::is_sound(taint) || !required_.insert(taint).second) return;
    call_if(builder_, builder_.CreateIsNeg(taint), "ferry_observe_use",
            {taint, builder_.getInt32(static_cast<unsigned>(use)), site()});
  }

  void note_store(Value* address, std::uint64_t offset, Value* bytes, Value* taint) {
    if (TaintBuilder::is_sound(taint)) return;
    call_if(builder_, builder_.CreateIsNotNull(taint), "ferry_observe_stored",
            {at(address, offset), bytes, taint, site()});
  }

  // Hooks of reads.

  void visit_access_hook(CallInst& hook) {
    Value* const address = hook.getArgOperand(0);
    const bool is_read = traits_of(hook).kind == AccessKind::read;
    if (!is_read || !is_chosen(address)) require_set(address, TaintUse::address);
    require_set(hook.getArgOperand(1), TaintUse::address);
    if (!is_read) return;
    read_hooks_[address] = &hook;
    if (!is_local(address)) latest_read_hook_ = &hook;
  }

  /// Returns the hook that covers a read at this address. A struct's copy may have been split into
  /// loads and smaller copies, which all follow the copy's one hook.
  Value* read_hook_for(const Value* address) const {
    if (is_unmarked(address)) return nullptr;
    Value* const own = read_hooks_.lookup(address);
    return own ? own : latest_read_hook_;
  }

  void visit_atomic(Instruction& atomic) {
    CallInst* const hook = own_hook_of(atomic);
    // The hook has to stay next to its access.
    if (hook) builder_.SetInsertPoint(hook);
    for (const Value* const operand : drop_begin(atomic.operands()))
      require_set(operand, TaintUse::atomic);
    Taints taints(builder_.leaves(atomic.getType()).size(), builder_.sound());
    if (hook) taints[0] = hook;
    builder_.set(atomic, taints);
  }

  void visit_marker(CallInst& site, Marker marker) {
    markers_.push_back(&site);
    if (marker == Marker::unset) {
      const ferry_sim::Taint bytes = ferry_sim::first_bytes(builder_.bytes_of(site.getType()));
      builder_.set(site, {builder_.getInt32(ferry_sim::make_taint(ferry_sim::unset_mark, bytes))});
    } else if (marker == Marker::first_read) {
      Value* const taint = builder_.of(site.getArgOperand(0))[0];
      builder_.set(site,
                   {call_if(builder_, builder_.CreateIsNeg(taint), "ferry_observe_first_read",
                            {taint, records_.text(variable_name(site)), this->site()}, taint)});
    }
  }

  // Control flow.

  void begin_block(BasicBlock& block) {
    read_hooks_.clear();
    required_.clear();
    latest_read_hook_ = nullptr;
    const SmallVector<PHINode*> originals(make_pointer_range(block.phis()));
    for (PHINode* const phi : originals) {
      if (!suspects_.contains(phi)) continue;
      builder_.SetInsertPoint(phi);
      Taints& phis = phis_.emplace_back(phi, Taints()).second;
      for (std::size_t i = builder_.leaves(phi->getType()).size(); i > 0; --i)
        phis.push_back(builder_.CreatePHI(builder_.getInt32Ty(), phi->getNumIncomingValues()));
      builder_.set(*phi, phis);
    }
    AllocaInst* const conditions = conditions_.lookup(&block);
    if (!conditions) return;
    builder_.SetInsertPoint(block.getFirstInsertionPt());
    Value* const worst = builder_.CreateLoad(builder_.getInt32Ty(), conditions);
    builder_.CreateStore(builder_.sound(), conditions);
    for (PHINode* const phi : originals) {
      Taints taints = builder_.of(phi);
      for (auto [taint, leaf] : zip_equal(taints, builder_.leaves(phi->getType())))
        taint =
            builder_.worse(taint, builder_.spread(builder_.unless_stale(worst, *phi), leaf.bytes));
      builder_.set(*phi, taints);
    }
  }

  void visit_branch(Instruction& branch, const Value* condition) {
    BasicBlock* const join = suspects_.join_of(branch);
    if (!join) return require_set(condition, TaintUse::branch);
    Value* const taint = builder_.roughly_of(condition);
    if (TaintBuilder::is_sound(taint) || join->phis().empty()) return;
    AllocaInst*& conditions = conditions_[join];
    if (!conditions) {
      IRBuilder<> entry(&function_.getEntryBlock(), function_.getEntryBlock().begin());
      conditions = entry.CreateAlloca(entry.getInt32Ty());
      entry.CreateStore(builder_.sound(), conditions);
    }
    builder_.CreateStore(
        builder_.worse(taint, builder_.CreateLoad(builder_.getInt32Ty(), conditions)), conditions);
  }

  void fill_phis() {
    for (const auto& [phi, phis] : phis_) {
      // A block that comes here by two edges has to bring the same value on both.
      DenseMap<BasicBlock*, Taints> brought;
      for (const auto& [value, from] : zip_equal(phi->incoming_values(), phi->blocks())) {
        builder_.SetInsertPoint(from->getTerminator());
        if (!brought.contains(from)) brought[from] = builder_.of(value);
        for (const auto& [of_phi, taint] : zip_equal(phis, brought[from]))
          cast<PHINode>(of_phi)->addIncoming(taint, from);
      }
    }
  }

  // Calls.

  /// Returns the address of a slot in Checks::passed, or null past the last slot, where taints are
  /// lost.
  Value* slot(std::size_t index) {
    if (index >= std::tuple_size_v<decltype(ferry_sim::Checks::passed)>) return nullptr;
    if (!slots_) {
      IRBuilder<> entry(&function_.getEntryBlock(), function_.getEntryBlock().begin());
      slots_ = call(entry, "ferry_passed_taints", {}, entry.getPtrTy());
    }
    return builder_.CreateConstGEP1_64(builder_.getInt64Ty(), slots_, index);
  }
  void pass(std::size_t index, Value* value) {
    if (Value* const place = slot(index)) builder_.CreateStore(value, place);
  }
  Value* take(std::size_t index, Type* type) {
    Value* const place = slot(index);
    return place ? cast<Value>(builder_.CreateLoad(type, place)) : Constant::getNullValue(type);
  }
  Taints take_taints(std::size_t first, Type* type) {
    Taints taints;
    for (const std::size_t i : seq(builder_.leaves(type).size()))
      taints.push_back(take(first + i, builder_.getInt32Ty()));
    return taints;
  }

  /// Reads the parameters' taints. For a struct passed by value, the slot holds the address of the
  /// caller's struct if any of its bytes has a mark.
  void take_parameters() {
    if (is_kernel(function_)) return;
    builder_.SetInsertPoint(function_.getEntryBlock().begin());
    std::size_t next = 0;
    for (const Argument& parameter : function_.args()) {
      if (parameter.hasByValAttr()) {
        originals_[&parameter] = take(next, builder_.getPtrTy());
      } else {
        builder_.set(parameter, take_taints(next, parameter.getType()));
      }
      next += builder_.leaves(parameter.getType()).size();
    }
  }

  void visit_call_with_taints(CallInst& site) {
    require_set(site.getCalledOperand(), TaintUse::address);
    std::size_t next = 0;
    for (const auto& [i, argument] : enumerate(site.args())) {
      if (site.isByValArgument(static_cast<unsigned>(i))) {
        Value* const any = read_hook_for(argument);
        pass(next++,
             any ? builder_.CreateSelect(builder_.CreateIsNotNull(any), argument, this->site())
                 : this->site());
      } else {
        for (Value* const taint : builder_.of(argument)) pass(next++, taint);
      }
    }
    go_past(site);
    builder_.set(site, take_taints(0, site.getType()));
  }

  void visit_ballot(CallInst& ballot) {
    call(builder_, "ferry_offer_taint", {builder_.roughly_of(ballot.getArgOperand(1))});
    go_past(ballot);
    builder_.set(ballot, {call(builder_, "ferry_taint_of_ballot", {}, builder_.getInt32Ty())});
  }

  void visit_shuffle(CallInst& shuffle) {
    Value* const offered = builder_.of(shuffle.getArgOperand(1))[0];
    Value* const source = shuffle.getArgOperand(2);
    Value* taken = nullptr;
    if (is_call_of(shuffle, "ferry_shuffle")) {
      call(builder_, "ferry_offer_taint", {offered});
      go_past(shuffle);
      taken = call(builder_, "ferry_observe_shuffled", {source, site()}, builder_.getInt32Ty());
    } else {
      taken = builder_.CreateTrunc(
          call(builder_, "ferry_shuffle_warps",
               {shuffle.getArgOperand(0), builder_.CreateZExt(offered, shuffle.getType()), source},
               shuffle.getType()),
          builder_.getInt32Ty());
    }
    builder_.set(shuffle, {builder_.worse(taken, builder_.spread(builder_.roughly_of(source),
                                                                 sizeof(std::uint64_t)))});
  }

  Function& function_;
  Records& records_;
  const Suspects suspects_;
  TaintBuilder builder_;
  SmallVector<std::pair<PHINode*, Taints>> phis_;
  SmallVector<CallInst*> markers_;
  /// For each block where arms meet, a variable with the worst taint of the conditions that led
  /// there.
  DenseMap<const BasicBlock*, AllocaInst*> conditions_;
  Value* slots_ = nullptr;
  DenseMap<const Value*, Value*> originals_;

  // These are reset for each basic block.
  DenseMap<const Value*, Value*> read_hooks_;
  Value* latest_read_hook_ = nullptr;
  DenseSet<const Value*> required_;
};

}  // namespace

void follow_taints(Module& module, const Settings& settings) {
  if (!settings.is_checked) return;
  Records records(module);
  for (Function& function : module) {
    if (!function.isDeclaration()) TaintFollower(function, records).run();
  }
}

}  // namespace ferry::compiler
