#include "compiler/widen/polling.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace ferry::compiler {
namespace {

using Instructions = SetVector<const Instruction*>;

/// Returns the loop's reads that can see another thread's write. If the loop has a fence or a
/// pause, every load can.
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

/// Returns the instructions of the loop that the read may affect. If it reaches a branch, that
/// includes every phi outside the header. If it is stored to local memory, that includes every load
/// from there.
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
  const auto is_within = [&](const Instruction& each) { return loop.contains(&each); };
  const auto is_carried = [&](const Value& each) {
    return isa<PHINode>(each) && cast<PHINode>(each).getParent() == loop.getHeader();
  };
  // A read that chooses whether to move on is a wait.
  const auto is_its_choice = [&](const Value& each) {
    return isa<PHINode, SelectInst, CmpInst>(each) && !is_carried(each) &&
           affected.contains(cast<Instruction>(&each));
  };
  return has_source(value, is_within, is_carried) && !has_source(value, is_within, is_its_choice);
}

bool counts(const Instruction& read) {
  const auto* const update = dyn_cast<AtomicRMWInst>(&read);
  const auto* const step = update ? dyn_cast<Constant>(update->getValOperand()) : nullptr;
  return update && !(step && step->isNullValue()) &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub, AtomicRMWInst::UIncWrap},
                      update->getOperation());
}

/// Returns whether each iteration tries this swap with the value that was last seen at its address,
/// and leaves the loop on success. The swap can then fail only because another thread has made
/// progress, so the loop is no wait.
bool is_lock_free_retry(const AtomicCmpXchgInst& swap, const Loop& loop) {
  using namespace PatternMatch;
  const auto* const branch = dyn_cast<BranchInst>(swap.getParent()->getTerminator());
  if (!loop.isInnermost() || swap.getParent() != loop.getLoopLatch() || !branch ||
      !branch->isConditional())
    return false;
  const auto old = m_ExtractValue<0>(m_Specific(&swap));
  CmpPredicate unused;
  if (!match(branch->getCondition(),
             m_CombineOr(m_ExtractValue<1>(m_Specific(&swap)),
                         m_c_ICmp(unused, old, m_Specific(swap.getCompareOperand())))))
    return false;
  const auto without_casts = [](const Value* value) {
    while (isa<BitCastInst, FreezeInst>(value)) value = cast<Instruction>(value)->getOperand(0);
    return value;
  };
  const Value* seen = without_casts(swap.getCompareOperand());
  if (const auto* const phi = dyn_cast<PHINode>(seen); phi && phi->getParent() == loop.getHeader())
    seen = without_casts(phi->getIncomingValueForBlock(swap.getParent()));
  const auto* const load = dyn_cast<LoadInst>(seen);
  return match(seen, old) ||
         (load && loop.contains(load) && load->getPointerOperand() == swap.getPointerOperand());
}

}  // namespace

SmallVector<Wait> waits_of(const Loop& loop) {
  const SmallVector<Instruction*> reads = fresh_reads(loop);
  const auto retries = [&](const Instruction* read) {
    return isa<AtomicCmpXchgInst>(read) && is_lock_free_retry(cast<AtomicCmpXchgInst>(*read), loop);
  };
  if (any_of(reads, retries)) return {};
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  SmallVector<Wait> waits;
  for (Instruction* const read : reads) {
    const Instructions affected = affected_by(*read, loop);
    const auto is_steered = [&](const BasicBlock* block) {
      return affected.contains(block->getTerminator());
    };
    // The read may decide an exit directly, or choose an arm that contains one. The second is ruled
    // out if the loop exits from its header or its latch.
    if (any_of(exiting, is_steered) ||
        (any_of(loop.blocks(), is_steered) && !is_contained(exiting, loop.getLoopLatch()) &&
         !is_contained(exiting, loop.getHeader())))
      waits.push_back({read, counts(*read) || moves_on(*address_of(*read), loop, affected)});
  }
  return waits;
}

void spend_patience_in_loops(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (const Loop* const loop : loops.getLoopsInPreorder()) {
    if (fresh_reads(*loop).empty()) continue;
    IRBuilder<> builder(loop->getLoopLatch()->getTerminator());
    call(builder, "ferry_spend_patience",
         {builder.getInt32(all_of(waits_of(*loop), std::mem_fn(&Wait::seems_to_move_on)))});
  }
}

bool may_wait(const Function& function) {
  return any_of(instructions(function), [](const Instruction& each) {
    return is_call_of(each, "ferry_spend_patience") ||
           collective_of(each) == Collective::grid_barrier;
  });
}

}  // namespace ferry::compiler
