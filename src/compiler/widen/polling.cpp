#include "compiler/widen/polling.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

namespace ferry::compiler {
namespace {

using Instructions = SetVector<const Instruction*>;

/// The reads that can see another thread's write. After a fence or a pause, all can.
SmallVector<Instruction*> fresh_reads(const Loop& loop) {
  const bool has_fence = any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& each) {
      const auto* const site = dyn_cast<CallInst>(&each);
      return isa<FenceInst>(each) || is_call_of(each, "ferry_spin") ||
             (site && site->isInlineAsm());
    });
  });
  SmallVector<Instruction*> reads;
  for (BasicBlock* const block : loop.blocks()) {
    for (Instruction& each : *block) {
      if (!each.use_empty() && (communicates(each) || (has_fence && isa<LoadInst>(each))))
        reads.push_back(&each);
    }
  }
  return reads;
}

/// What the read may affect in the loop. Once it steers a branch, that is any phi of two arms, and
/// once it is stored, any load.
Instructions affected_by(const Instruction& read, const Loop& loop) {
  Instructions affected;
  affected.insert(&read);
  const auto add_all = [&](function_ref<bool(const Instruction&)> test) {
    for (const BasicBlock* const block : loop.blocks()) {
      for (const Instruction& each : *block) {
        if (test(each)) affected.insert(&each);
      }
    }
  };
  bool steers = false;
  bool is_stored = false;
  for (std::size_t i = 0; i < affected.size(); ++i) {
    const Instruction* const source = affected[i];
    for (const User* const user : source->users()) {
      if (loop.contains(cast<Instruction>(user))) affected.insert(cast<Instruction>(user));
    }
    if (source->isTerminator() && !std::exchange(steers, true))
      add_all([&](const Instruction& each) {
        return isa<PHINode>(each) && each.getParent() != loop.getHeader();
      });
    if (isa<StoreInst>(source) && place_of(*address_of(*source)) == Place::local &&
        !std::exchange(is_stored, true))
      add_all([](const Instruction& each) {
        return isa<LoadInst>(each) && place_of(*address_of(each)) == Place::local;
      });
  }
  return affected;
}

/// Whether the value is a new one in each round, whatever the read gave: a probe of a hash table,
/// or a walk along a list.
bool moves_on(const Value& value, const Loop& loop, const Instructions& affected) {
  Instructions sources;
  const auto add = [&](const Value* source) {
    const auto* const instruction = dyn_cast<Instruction>(source);
    if (instruction && loop.contains(instruction)) sources.insert(instruction);
  };
  add(&value);
  bool is_carried = false;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Instruction* const source = sources[i];
    const bool is_carrier = isa<PHINode>(source) && source->getParent() == loop.getHeader();
    is_carried |= is_carrier;
    // A read that chooses whether to move on is a wait.
    const bool is_a_choice = isa<PHINode, SelectInst, CmpInst>(source) && !is_carrier;
    if (is_a_choice && affected.contains(source)) return false;
    for (const Value* const operand : source->operands()) add(operand);
  }
  return is_carried;
}

/// Whether the loop ends with no help from other threads, though it reads what they write.
bool needs_no_help(const Instruction& read, const Loop& loop, const Instructions& affected) {
  if (moves_on(*address_of(read), loop, affected)) return true;
  // A retry with the value that was last seen fails only because another thread has got on.
  if (const auto* const swap = dyn_cast<AtomicCmpXchgInst>(&read))
    return !loop.isLoopInvariant(swap->getCompareOperand());
  // A counter that only goes one way hands out work. If it is also put back, it is a lock.
  const auto* const update = dyn_cast<AtomicRMWInst>(&read);
  if (!update || !is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub, AtomicRMWInst::UIncWrap},
                               update->getOperation()))
    return false;
  const auto* const step = dyn_cast<Constant>(update->getValOperand());
  const Value* const counter = getUnderlyingObject(address_of(read), 0);
  return !(step && step->isNullValue()) &&
         none_of(instructions(read.getFunction()), [&](const Instruction& other) {
           const auto* const twin = dyn_cast<AtomicRMWInst>(&other);
           const bool is_alike = twin && twin->getOperation() == update->getOperation() &&
                                 twin->getValOperand() == update->getValOperand();
           return !is_alike && !isa<LoadInst>(other) && communicates(other) &&
                  getUnderlyingObject(address_of(other), 0) == counter;
         });
}

}  // namespace

SmallVector<Instruction*> awaited_reads(const Loop& loop) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  SmallVector<Instruction*> reads = fresh_reads(loop);
  erase_if(reads, [&](const Instruction* read) {
    const Instructions affected = affected_by(*read, loop);
    const auto is_steered = [&](const BasicBlock* block) {
      return affected.contains(block->getTerminator());
    };
    // An exit may also lie in an arm that the read chooses, which none that ends a round does.
    const bool may_steer_an_exit =
        any_of(exiting, is_steered) ||
        (any_of(loop.blocks(), is_steered) && !is_contained(exiting, loop.getLoopLatch()) &&
         !is_contained(exiting, loop.getHeader()));
    return !may_steer_an_exit || needs_no_help(*read, loop, affected);
  });
  return reads;
}

void spend_patience_in_loops(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* const loop : loops.getLoopsInPreorder()) {
    if (fresh_reads(*loop).empty()) continue;
    IRBuilder<> builder(loop->getLoopLatch()->getTerminator());
    call(builder, "ferry_spend_patience", {builder.getInt32(awaited_reads(*loop).empty())});
  }
}

bool may_wait(const Function& function) {
  return any_of(instructions(function), [](const Instruction& each) {
    return is_call_of(each, "ferry_spend_patience") ||
           collective_of(each) == Collective::grid_barrier;
  });
}

}  // namespace ferry::compiler
