// In widened code, the lanes that a branch has sent elsewhere stand still until the running ones
// catch up with them. A GPU lets both go on. So a kernel cannot be widened if running lanes may
// wait for ones that stand still. There are also a few things that have no vector form.
#include "compiler/widen/obstacles.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler/passes/declarations.hpp"
#include "compiler/passes/symbols.hpp"
#include "compiler/widen/polling.hpp"

namespace ferry::compiler {
namespace {

/// In instructions. The time to compile vectors grows faster than the code does.
constexpr unsigned largest_widened = 12'000;

using Reason = const char*;

std::string describe(const Function& function, const DebugLoc& location, Reason reason) {
  if (location && location.getLine() != 0)
    return (location->getFilename() + ":" + Twine(location.getLine()) + ": " + reason).str();
  const DISubprogram* const source = function.getSubprogram();
  if (!source) return reason;
  return (source->getFilename() + ":" + Twine(source->getLine()) + ": " + reason).str();
}

/// A call that was not inlined is made for one lane after another, each to its end.
Reason check_call(CallInst& site) {
  SmallVector<Function*> callees;
  if (site.getCalledFunction()) callees.push_back(site.getCalledFunction());
  for (Function& target : *site.getModule()) {
    if (site.isIndirectCall() && target.hasAddressTaken() && !is_kernel(target))
      callees.push_back(&target);
  }
  for (Function* const callee : reachable_from(callees)) {
    if (callee->isDeclaration() ? without_device_suffix(callee->getName()) != callee->getName()
                                : callee->isInterposable())
      return "it calls a function of another file";
    if (any_of(instructions(*callee), [](const Instruction& each) {
          return collective_of(each) != Collective::none || each.isAtomic() ||
                 (each.isVolatile() && address_of(each) && !is_threads_own(address_of(each))) ||
                 is_call_of(each, "ferry_spin");
        }))
      return "a call that cannot be inlined may wait for other threads, or print";
  }
  return nullptr;
}

Reason check_type(const Instruction& instruction, const Shapes& shapes) {
  Type* const type = instruction.getType();
  if (type->isVoidTy() || shapes.of(&instruction).is_flat() || type->isPointerTy() ||
      ((type->isIntegerTy() || type->isIEEELikeFPTy()) && type->getPrimitiveSizeInBits() <= 128))
    return nullptr;
  const bool is_only_taken_apart = !isa<PHINode, ExtractValueInst>(instruction) &&
                                   all_of(instruction.users(), IsaPred<ExtractValueInst>);
  return is_only_taken_apart ? nullptr : "it has a value of a type that no vector holds";
}

Reason check_instruction(Instruction& instruction, const Shapes& shapes) {
  if (instruction.isTerminator() && !isa<BranchInst, ReturnInst, UnreachableInst>(instruction))
    return "it jumps to a computed address";
  if (isa<AllocaInst>(instruction) && !cast<AllocaInst>(instruction).isStaticAlloca())
    return "it has a local array whose size is known only when it runs";
  const Collective collective = collective_of(instruction);
  if (collective == Collective::none && isa<CallInst>(instruction)) {
    if (const Reason reason = check_call(cast<CallInst>(instruction))) return reason;
  }
  if (collective == Collective::barrier || collective == Collective::count_votes) {
    const auto* const warps = dyn_cast<Constant>(*std::prev(cast<CallInst>(instruction).arg_end()));
    if (!warps || !warps->isNullValue()) return "a part of the block may sync by itself";
  }
  if (collective == Collective::shuffle_warps) return "it shuffles between warps";
  return check_type(instruction, shapes);
}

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

/// Whether lanes at one of these could be waiting for lanes at the other.
bool may_pair(const CallInst& a, const CallInst& b) {
  if (is_among_warps(collective_of(a))) return is_among_warps(collective_of(b));
  if (!names_lanes(collective_of(a)) || collective_of(a) != collective_of(b)) return false;
  const Value* const lanes = a.getArgOperand(0);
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
      // A constant may also name lanes that come to their own call later, or in another round.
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
  const Shape& lanes = shapes.of(test->getOperand(0));
  return lanes.is_exact() && lanes.has_stride(1) && !lanes.differs_by_row &&
         shapes.of(test->getOperand(1)).is_uniform();
}

/// Whether it could be meant to end a wait on one of the reads. A plain store to another array is
/// not.
bool may_release(const Instruction& write, ArrayRef<Instruction*> reads) {
  const Value* const address = address_of(write);
  if (!address)
    return isa<FenceInst>(write) ||
           (isa<CallInst>(write) && write.mayWriteToMemory() &&
            collective_of(write) == Collective::none && !is_once_for_a_warp(write));
  if (isa<LoadInst>(write) || place_of(*address) == Place::local) return false;
  const Value* const array = getUnderlyingObject(address, 0);
  return communicates(write) || any_of(reads, [&](const Instruction* read) {
           const Value* const awaited = getUnderlyingObject(address_of(*read), 0);
           return awaited == array || !isa<Argument, GlobalVariable>(awaited) ||
                  !isa<Argument, GlobalVariable>(array);
         });
}

/// Whether lanes that stand still while the loop runs could write what it waits for.
bool may_wait_for_own_warp(const Loop& loop, ArrayRef<Instruction*> reads, const ControlFlow& flow,
                           const Shapes& shapes) {
  bool may_write = false;
  const auto look_for_write = [&](const Instruction& each) {
    if (is_among_warps(collective_of(each))) return false;
    may_write |= may_release(each, reads);
    return true;
  };
  const auto leads_here = [&](const BasicBlock* branch, const BasicBlock* side) {
    return !loop.contains(branch) && flow.dominators().dominates({branch, side}, loop.getHeader());
  };
  const SmallVector<BasicBlock*> branches = flow.open_branches(*loop.getHeader());
  // A lane that is alone leaves none behind at the branches after that.
  const auto is_alone_at = [&](const BasicBlock* block) {
    return any_of(branches, [&](const BasicBlock* branch) {
      return any_of(successors(branch), [&](const BasicBlock* side) {
        return admits_one_lane(*branch, side, shapes) &&
               flow.dominators().dominates({branch, side}, block);
      });
    });
  };
  for (BasicBlock* const branch : branches) {
    if (is_alone_at(branch)) continue;
    SmallVector<BasicBlock*> waiting_at;
    if (loop.contains(branch)) loop.getUniqueExitBlocks(waiting_at);
    for (BasicBlock* const side : successors(branch)) {
      if (!loop.contains(branch) && !leads_here(branch, side)) waiting_at.push_back(side);
    }
    for (BasicBlock* const block : waiting_at) walk_from(*block, look_for_write);
  }
  return may_write;
}

std::uint64_t local_bytes_of(Function& function) {
  std::uint64_t bytes = 0;
  for (const AllocaInst* const variable : all<AllocaInst>(function))
    bytes += variable->getAllocationSize(function.getDataLayout()).value_or(TypeSize::getZero());
  return bytes / warp_lanes;
}

}  // namespace

std::optional<std::string> find_obstacle(const Draft& draft, const ControlFlow& flow,
                                         const Shapes& shapes) {
  Function& function = draft.function();
  for (Instruction& instruction : instructions(function)) {
    if (const Reason reason = check_instruction(instruction, shapes))
      return describe(function, instruction.getDebugLoc(), reason);
  }
  if (local_bytes_of(function) > ferry_sim::max_widened_local_bytes)
    return describe(function, {}, "a thread has more than 16 KiB of local arrays");
  if (function.getInstructionCount() > largest_widened)
    return describe(function, {}, "it is so long that vectors would take too long to compile");
  for (const BasicBlock* const block : flow.order()) {
    if (!flow.diverges_at(*block)) continue;
    if (const Instruction* const site = find_split_collective(*block, flow))
      return describe(function, site->getDebugLoc(),
                      "lanes that a branch has parted may wait for each other here");
  }
  for (const Loop* const loop : flow.loops().getLoopsInPreorder()) {
    const SmallVector<Instruction*> reads = awaited_reads(*loop);
    if (!reads.empty() && may_wait_for_own_warp(*loop, reads, flow, shapes))
      return describe(function, reads.front()->getDebugLoc(),
                      "this loop may wait for another lane of the same warp");
  }
  return std::nullopt;
}

}  // namespace ferry::compiler
