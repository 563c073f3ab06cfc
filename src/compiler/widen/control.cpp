// Emits the draft's blocks in ControlFlow's order, each behind a test that some lane has reached
// it. An edge stores its lanes, and their values for the target's phis, in variables, which LLVM
// then promotes to registers. A uniform branch stays a branch.
//
//   if (c) A; else B;       if (active & c) A;       // with only those lanes active
//   D;                      if (active & ~c) B;
//                           D;
//
//   do A; while (c);        do { A; } while (active &= c);
#include "compiler/widen/widener.hpp"

namespace ferry::compiler {
namespace {

// NOLINTBEGIN(misc-no-recursion): as deep as the dominator tree.
class ControlWriter {
 public:
  ControlWriter(Widener& widener, const ControlFlow& flow)
      : widener_(widener), builder_(widener.builder), flow_(flow) {}

  void write_function() {
    write_block(*flow_.order().front(), builder_.active);
    builder_.CreateRetVoid();
  }

 private:
  /// `lanes` is needed only if the block is its own leader.
  void write_block(BasicBlock& block, Value* lanes) {
    const BasicBlock& leader = flow_.leader(block);
    Value* const active = &leader == &block ? lanes : active_in_.at(&leader);
    active_in_[&block] = builder_.active = active;
    widener_.are_rows_valid = leader.isEntryBlock();
    for (const PHINode& phi : block.phis()) read_phi(phi);
    widener_.widen(block);
    prefetch_for_later_warps(widener_, block, flow_.loops().getLoopFor(&block));
    builder_.SetCurrentDebugLocation(block.getTerminator()->getDebugLoc());
    const SmallVector<BasicBlock*> joins(make_filter_range(
        flow_.children(block), [&](const BasicBlock* child) { return !flow_.is_arm(*child); }));
    write_with_followers([&] { write_terminator(block, active); }, joins);
  }

  /// Emits code whose edges may lead to the blocks in `followers`, and then emits each of those
  /// blocks.
  void write_with_followers(function_ref<void()> write, ArrayRef<BasicBlock*> followers) {
    for (BasicBlock* const block : followers) {
      builder_.CreateStore(builder_.getInt32(0), arrivals_at(*block));
      // Reset the phis' variables, or their values would seem live from an outer loop's last
      // iteration.
      for (const PHINode& phi : block->phis()) {
        for (Value* const variable : parts_of(variables_of(phi))) {
          if (variable) builder_.CreateStore(PoisonValue::get(type_in(variable)), variable);
        }
      }
    }
    write();
    for (BasicBlock* const block : followers) {
      Value* const lanes = load(arrivals_at(*block));
      builder_.when(
          flow_.is_sure_to_run(*block) ? builder_.getTrue() : builder_.CreateIsNotNull(lanes), [&] {
            flow_.loops().isLoopHeader(block) ? write_loop(*flow_.loops().getLoopFor(block))
                                              : write_block(*block, lanes);
          });
    }
  }

  void write_loop(const Loop& loop) {
    const auto write_rounds = [&] {
      BasicBlock* const start = round_starts_[loop.getHeader()] = builder_.new_block();
      builder_.CreateBr(start);
      builder_.SetInsertPoint(start);
      write_block(*loop.getHeader(), load(arrivals_at(*loop.getHeader())));
    };
    write_with_followers(write_rounds, flow_.after(loop));
  }

  void write_terminator(BasicBlock& block, Value* active) {
    if (isa<UnreachableInst>(block.getTerminator())) {
      builder_.CreateUnreachable();
      builder_.SetInsertPoint(builder_.new_block());
    }
    const auto* const branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch) return;
    const auto take = [&](unsigned side) {
      return take_edge(block, *branch->getSuccessor(side), active), nullptr;
    };
    if (branch->isUnconditional()) {
      take(0);
    } else if (!flow_.diverges_at(block)) {
      builder_.if_else(
          widener_.base_of(branch->getCondition()), [&] { return take(0); },
          [&] { return take(1); }, WarpBuilder::Odds::even);
    } else {
      write_divergent_branch(block, *branch, active);
    }
  }

  void write_divergent_branch(BasicBlock& block, const BranchInst& branch, Value* active) {
    Value* const holds = lanes_where(widener_, *branch.getCondition());
    const std::array lanes{builder_.CreateAnd(active, holds),
                           builder_.CreateAnd(active, builder_.CreateNot(holds))};
    const Loop* const loop = flow_.loops().getLoopFor(&block);
    const auto take = [&](BasicBlock* target) {
      Value* const some = lanes[target == branch.getSuccessor(0) ? 0 : 1];
      // Taking an edge with no lanes is harmless, so test only before an arm or the end of an
      // iteration.
      const bool is_worth_a_test =
          flow_.is_arm(*target) ||
          (loop && (!loop->contains(target) || target == loop->getHeader()));
      builder_.when(is_worth_a_test ? builder_.CreateIsNotNull(some) : builder_.getTrue(),
                    [&] { take_edge(block, *target, some); });
    };
    SmallVector<BasicBlock*, 2> targets(successors(&block));
    if (round_starts_.contains(targets[0])) std::swap(targets[0], targets[1]);
    for (BasicBlock* const target : targets) {
      if (!flow_.is_arm(*target)) take(target);
    }
    for (BasicBlock* const child : flow_.children(block)) {
      if (flow_.is_arm(*child)) take(child);
    }
  }

  void take_edge(BasicBlock& from, BasicBlock& to, Value* lanes) {
    builder_.active = active_in_.at(&from);
    for (const PHINode& phi : to.phis()) write_phi(phi, phi.getIncomingValueForBlock(&from), lanes);
    if (flow_.is_arm(to)) return write_block(to, lanes);
    // The latch is the last of a loop's blocks, so no lane is left waiting within the round.
    if (BasicBlock* const start = round_starts_.lookup(&to)) {
      builder_.CreateStore(lanes, arrivals_at(to));
      builder_.CreateBr(start);
      return builder_.SetInsertPoint(builder_.new_block());
    }
    // If the target takes its lanes from its leader, store just a flag. The constant lets LLVM see
    // that the block will run.
    const bool is_flag = &flow_.leader(to) != &to && !flow_.diverges_at(from);
    builder_.CreateStore(
        is_flag ? builder_.getInt32(1) : builder_.CreateOr(load(arrivals_at(to)), lanes),
        arrivals_at(to));
  }

  void write_phi(const PHINode& phi, Value* incoming, Value* lanes) {
    if (isa<UndefValue>(incoming)) return;
    const WideValue variables = variables_of(phi);
    for (unsigned row = 0; row < 2 && variables.bases[row]; ++row)
      builder_.CreateStore(widener_.base_of(incoming, row), variables.bases[row]);
    if (variables.guard) {
      Value* const guard = widener_.guard_of(incoming);
      builder_.CreateStore(guard ? guard : builder_.getTrue(), variables.guard);
    }
    const bool is_join = flow_.is_join(*phi.getParent());
    if (variables.bits) {
      Value* const bits = lanes_where(widener_, *incoming);
      Value* const others = is_join
                                ? builder_.CreateAnd(builder_.CreateFreeze(load(variables.bits)),
                                                     builder_.CreateNot(lanes))
                                : builder_.getInt32(0);
      builder_.CreateStore(
          builder_.CreateOr(is_join ? builder_.CreateAnd(bits, lanes) : bits, others),
          variables.bits);
    }
    if (!variables.vector) return;
    Value* const vector = widener_.vector_of(incoming);
    builder_.CreateStore(is_join ? builder_.blend(lanes, vector, load(variables.vector)) : vector,
                         variables.vector);
  }

  void read_phi(const PHINode& phi) {
    const WideValue variables = variables_of(phi);
    Value* const first = load(variables.bases[0]);
    widener_.define(phi, {{first, variables.bases[1] ? load(variables.bases[1]) : first},
                          load(variables.guard),
                          load(variables.vector),
                          variables.bits ? builder_.CreateFreeze(load(variables.bits)) : nullptr});
  }

  /// A variable for each part of the phi's value that its shape calls for.
  WideValue variables_of(const PHINode& phi) {
    const auto [known, is_new] = phis_.try_emplace(&phi);
    WideValue& variables = known->second;
    if (!is_new) return variables;
    const Shape& shape = widener_.shapes.of(&phi);
    if (shape.is_varying && phi.getType()->isIntegerTy(1))
      return variables = {.bits = builder_.variable(builder_.getInt32Ty())};
    if (!shape.is_varying) variables.bases[0] = builder_.variable(phi.getType());
    if (!shape.is_varying && shape.differs_by_row)
      variables.bases[1] = builder_.variable(phi.getType());
    if (!shape.is_exact()) variables.guard = builder_.variable(builder_.getInt1Ty());
    if (shape.is_varying || !shape.is_exact())
      variables.vector = builder_.variable(WarpBuilder::wide(phi.getType()));
    return variables;
  }

  /// The variable with the lanes that wait to run the block.
  Value* arrivals_at(const BasicBlock& block) {
    Value*& variable = arrivals_[&block];
    if (!variable) variable = builder_.variable(builder_.getInt32Ty());
    return variable;
  }

  static std::array<Value*, 5> parts_of(const WideValue& value) {
    return {value.bases[0], value.bases[1], value.guard, value.vector, value.bits};
  }
  static Type* type_in(const Value* variable) {
    return cast<AllocaInst>(variable)->getAllocatedType();
  }
  Value* load(Value* variable) {
    return variable ? builder_.CreateLoad(type_in(variable), variable) : nullptr;
  }

  Widener& widener_;
  WarpBuilder& builder_;
  const ControlFlow& flow_;
  DenseMap<const BasicBlock*, Value*> active_in_;
  DenseMap<const BasicBlock*, Value*> arrivals_;
  /// Maps the header of each loop that has been begun to the emitted block that starts an
  /// iteration.
  DenseMap<const BasicBlock*, BasicBlock*> round_starts_;
  DenseMap<const PHINode*, WideValue> phis_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void widen_control_flow(Widener& widener, const ControlFlow& flow) {
  ControlWriter(widener, flow).write_function();
}

}  // namespace ferry::compiler
