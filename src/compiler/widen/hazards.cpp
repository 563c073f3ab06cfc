// In widened code, the lanes that a branch has sent elsewhere stand still until the running ones
// catch up with them. A GPU lets both go on. That shows in three ways:
//
//   if (odd) __syncwarp(); else __syncwarp();       the running lanes wait for the others to arrive
//   while (atomicExch(&lock, 1)) {} ...; lock = 0;  or for the others to write
//   if (idle) { tile[i] = 0; return; } barrier;     or read what the others write before they end
#include "compiler/widen/hazards.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/widen/polling.hpp"

namespace ferry::compiler {
namespace {

/// Calls `visit` on the instructions that may follow from the start of `first`, and goes no further
/// on a path once that returns false.
void walk_from(BasicBlock& first, function_ref<bool(Instruction&)> visit) {
  SetVector<BasicBlock*> reached;
  reached.insert(&first);
  for (std::size_t i = 0; i < reached.size(); ++i) {
    if (all_of(*reached[i], visit)) reached.insert_range(successors(reached[i]));
  }
}

using Collectives = SmallSetVector<const CallInst*, 4>;

/// The collectives on one side of a branch, before all its lanes are together again.
Collectives collectives_in_arm(const BasicBlock& branch, unsigned side, const ControlFlow& flow) {
  const DomTreeNode* const end = flow.post_dominators().getNode(&branch)->getIDom();
  Collectives found;
  walk_from(*branch.getTerminator()->getSuccessor(side), [&](const Instruction& each) {
    if (each.getParent() == &branch || (end && each.getParent() == end->getBlock())) return false;
    if (collective_of(each) != Collective::none) found.insert(cast<CallInst>(&each));
    return true;
  });
  return found;
}

/// Returns whether lanes at one of the two collectives could be waiting for lanes at the other.
bool may_pair(const CallInst& a, const CallInst& b) {
  if (is_among_warps(collective_of(a))) return is_among_warps(collective_of(b));
  if (!names_lanes(collective_of(a)) || collective_of(a) != collective_of(b)) return false;
  const Value* const lanes = a.getArgOperand(0);
  const auto is_not = [](const Value* x, const Value* y) {
    return PatternMatch::match(x, PatternMatch::m_Not(PatternMatch::m_Specific(y)));
  };
  if (is_not(lanes, b.getArgOperand(0)) || is_not(b.getArgOperand(0), lanes)) return false;
  return lanes == b.getArgOperand(0) ||
         (!(isa<Constant>(lanes) && isa<Constant>(b.getArgOperand(0))) &&
          collective_of(*lanes) != Collective::converge);
}

/// A collective in one arm of the branch that lanes of the other arm may be meant to join.
const Instruction* find_split_collective(const BasicBlock& branch, const ControlFlow& flow) {
  const std::array arms{collectives_in_arm(branch, 0, flow), collectives_in_arm(branch, 1, flow)};
  for (const unsigned side : {0U, 1U}) {
    for (const CallInst* const mine : arms[side]) {
      if (arms[1 - side].contains(mine)) continue;
      bool is_split = any_of(arms[1 - side], [&](const CallInst* theirs) {
        return !arms[side].contains(theirs) && may_pair(*mine, *theirs);
      });
      // A constant mask may also name lanes that reach their own call later, or in another
      // iteration.
      if (names_lanes(collective_of(*mine)) && isa<Constant>(mine->getArgOperand(0))) {
        walk_from(*branch.getTerminator()->getSuccessor(1 - side), [&](const Instruction& each) {
          if (collective_of(each) == Collective::none) return true;
          is_split |= may_pair(*mine, cast<CallInst>(each));
          return false;
        });
      }
      if (is_split) return mine;
    }
  }
  return nullptr;
}

/// Whether only one lane can take that side of the branch, as with `if (threadIdx.x == 0)`.
bool admits_one_lane(const BasicBlock& branch, const BasicBlock* side, const Shapes& shapes) {
  const auto* const test =
      dyn_cast<ICmpInst>(cast<BranchInst>(branch.getTerminator())->getCondition());
  if (!test || !test->isEquality() ||
      branch.getTerminator()->getSuccessor(test->getPredicate() == CmpInst::ICMP_EQ ? 0 : 1) !=
          side)
    return false;
  const bool is_swapped = shapes.of(test->getOperand(0)).is_uniform();
  const Shape& lanes = shapes.of(test->getOperand(is_swapped ? 1 : 0));
  return lanes.is_exact() && lanes.has_stride(1) && !lanes.differs_by_row &&
         shapes.of(test->getOperand(is_swapped ? 0 : 1)).is_uniform();
}

/// Returns the blocks at which the lanes that are not active in `block` may be waiting.
SmallSetVector<BasicBlock*, 4> standing_places(const BasicBlock& block, const ControlFlow& flow,
                                               const Shapes& shapes) {
  SmallSetVector<BasicBlock*, 4> places;
  for (BasicBlock* const branch : flow.open_branches(block)) {
    if (has_one_lane(*branch, flow, shapes)) continue;
    for (BasicBlock* const side : successors(branch)) {
      if (!flow.dominators().dominates({branch, side}, &block)) places.insert(side);
    }
  }
  for (const Loop* loop = flow.loops().getLoopFor(&block); loop; loop = loop->getParentLoop()) {
    SmallVector<BasicBlock*> exits;
    loop->getUniqueExitBlocks(exits);
    if (flow.diverges(*loop) && !has_one_lane(*loop->getHeader(), flow, shapes))
      places.insert_range(exits);
  }
  return places;
}

/// A write that other threads can see, or a call that may make one.
bool is_visible_write(const Instruction& instruction) {
  if (const Value* const address = address_of(instruction))
    return !isa<LoadInst>(instruction) && place_of(*address) != Place::local;
  return isa<CallInst>(instruction) && instruction.mayWriteToMemory() &&
         collective_of(instruction) == Collective::none && !is_once_for_a_warp(instruction);
}

/// Returns whether two accesses may touch the same array. Different parameters of a kernel are
/// assumed to be different arrays.
bool may_use_one_array(const Instruction& a, const Instruction& b) {
  const auto array_of = [](const Instruction& access) -> const Value* {
    const Value* const array =
        address_of(access) ? getUnderlyingObject(address_of(access), 0) : nullptr;
    if (array && intrinsic_of(*array) == Intrinsic::threadlocal_address)
      return cast<CallInst>(array)->getArgOperand(0);
    return isa_and_nonnull<Argument, GlobalVariable>(array) ? array : nullptr;
  };
  return !array_of(a) || !array_of(b) || array_of(a) == array_of(b);
}

/// Returns the access's constant offset, which shows which field of an element it uses.
std::int64_t field_of(const Instruction& access) {
  APInt offset(64, 0);
  address_of(access)->stripAndAccumulateConstantOffsets(access.getDataLayout(), offset, true);
  return offset.getSExtValue();
}

/// Whether the write could be meant to end the wait.
bool may_release(const Instruction& write, const Wait& wait) {
  if (!wait.seems_to_move_on)
    return isa<FenceInst>(write) || (is_visible_write(write) &&
                                     (communicates(write) || may_use_one_array(write, *wait.read)));
  // Another probe of the same table, or another claim of work, cannot be what releases the waiter.
  const bool is_alike = write.isSameOperationAs(wait.read) &&
                        (isa<LoadInst>(write) || write.getOperand(1) == wait.read->getOperand(1));
  return is_visible_write(write) && address_of(write) && !is_alike &&
         may_use_one_array(write, *wait.read) && field_of(write) == field_of(*wait.read);
}

const Instruction* find_wait_for_own_warp(const Loop& loop, const ControlFlow& flow,
                                          const Shapes& shapes) {
  for (const Wait& wait : waits_of(loop)) {
    bool is_released = false;
    for (BasicBlock* const place : standing_places(*loop.getHeader(), flow, shapes)) {
      walk_from(*place, [&](const Instruction& each) {
        is_released |= may_release(each, wait);
        return !is_among_warps(collective_of(each));
      });
    }
    if (is_released) return wait.read;
  }
  return nullptr;
}

/// Returns whether widening could lose a write across this barrier. On a GPU, a barrier also waits
/// for the threads that exit without reaching it, so their last writes are visible after it.
bool misses_a_last_write(Instruction& barrier, const ControlFlow& flow, const Shapes& shapes) {
  const auto orders_memory = [](const Instruction& each) {
    return is_among_warps(collective_of(each)) || collective_of(each) == Collective::sync_lanes;
  };
  if (!orders_memory(barrier)) return false;
  BasicBlock& block = *barrier.getParent();
  SmallVector<const Instruction*> last_writes;
  for (BasicBlock* const place : standing_places(block, flow, shapes)) {
    SmallVector<const Instruction*> writes;
    bool ends = false;
    walk_from(*place, [&](const Instruction& each) {
      const bool has_run = flow.dominators().dominates(place, each.getParent()) &&
                           flow.runs_before(*each.getParent(), block);
      if (is_visible_write(each) && !has_run) writes.push_back(&each);
      ends |= isa<ReturnInst>(each);
      return !orders_memory(each);
    });
    if (ends) last_writes.append(writes);
  }
  bool is_read = false;
  walk_from(block, [&](const Instruction& each) {
    const bool reads = address_of(each)
                           ? !isa<StoreInst>(each) && place_of(*address_of(each)) != Place::local
                           : is_visible_write(each);
    is_read |= reads && any_of(last_writes, [&](const Instruction* write) {
                 return may_use_one_array(*write, each);
               });
    return !last_writes.empty();
  });
  return is_read;
}

}  // namespace

bool has_one_lane(const BasicBlock& block, const ControlFlow& flow, const Shapes& shapes) {
  return any_of(flow.open_branches(block), [&](const BasicBlock* branch) {
    return any_of(successors(branch), [&](const BasicBlock* side) {
      return admits_one_lane(*branch, side, shapes) &&
             flow.dominators().dominates({branch, side}, &block);
    });
  });
}

std::optional<Hazard> find_hazard(const ControlFlow& flow, const Shapes& shapes) {
  for (BasicBlock* const block : flow.order()) {
    if (const Instruction* const site =
            flow.diverges_at(*block) ? find_split_collective(*block, flow) : nullptr)
      return Hazard{site, "lanes that a branch has parted may wait for each other here"};
    for (Instruction& each : *block) {
      if (misses_a_last_write(each, flow, shapes))
        return Hazard{
            &each,
            "lanes that end without coming to this barrier may first write what the others read"};
    }
  }
  for (const Loop* const loop : flow.loops().getLoopsInPreorder()) {
    if (const Instruction* const read = find_wait_for_own_warp(*loop, flow, shapes))
      return Hazard{read, "this loop may wait for another lane of the same warp"};
  }
  return std::nullopt;
}

}  // namespace ferry::compiler
