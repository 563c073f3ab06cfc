// Adds to each access's traits what the code around it shows: which of the kernel's pointers it
// goes through, and what becomes of the value that it reads. check/rules/races/memory_model.hpp
// says why that matters.
//
//   while (*flag == 0) {}                   polls
//   old = *p; atomicCAS(p, old, old + 1)    is_guess
//   atomicAdd(p, 1);                        is_dropped
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/observe/accesses.hpp"
#include "compiler/observe/observe.hpp"
#include "compiler/observe/unset.hpp"
#include "compiler/passes/declarations.hpp"

namespace ferry::compiler {
namespace {

using Slice = SetVector<Instruction*>;

void add_to(Slice& slice, Value* value) {
  if (auto* const instruction = dyn_cast<Instruction>(value)) slice.insert(instruction);
}

/// Adds to the slice the instructions that its members are computed from. It follows the operands
/// only of instructions for which `goes_through` is true.
void extend(Slice& slice, function_ref<bool(Instruction&)> goes_through) {
  for (std::size_t i = 0; i < slice.size(); ++i) {
    if (!goes_through(*slice[i])) continue;
    for (Value* const operand : slice[i]->operands()) add_to(slice, operand);
  }
}

void change_traits(Instruction& access, function_ref<void(AccessTraits&)> change) {
  CallInst* const hook = own_hook_of(access);
  if (!hook) return;
  AccessTraits traits = traits_of(*hook);
  change(traits);
  set_traits(*hook, traits);
}

/// Returns the function's stores, grouped by the local or shared variable that they write.
DenseMap<const Value*, SmallVector<Instruction*>> stores_to_variables(Function& function) {
  DenseMap<const Value*, SmallVector<Instruction*>> stores;
  for (Instruction& each : instructions(function)) {
    if (!isa<StoreInst, MemTransferInst>(each)) continue;
    const Value* const object =
        getUnderlyingObject(each.getOperand(isa<StoreInst>(each) ? 1 : 0), 0);
    const auto* const variable = dyn_cast<GlobalVariable>(object);
    if (isa<AllocaInst>(object) || (variable && is_shared(*variable)))
      stores[object].push_back(&each);
  }
  return stores;
}

void add_choosing_branches(Slice& slice, const PHINode& phi, const DominatorTree& dominators) {
  const BasicBlock* const top = dominators[phi.getParent()]->getIDom()->getBlock();
  for (BasicBlock* const from : phi.blocks()) {
    for (DomTreeNode* at = dominators[from]; at;
         at = at->getBlock() == top ? nullptr : at->getIDom())
      slice.insert(at->getBlock()->getTerminator());
  }
}

void mark_polls(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  Slice slice;
  for (BasicBlock& block : function) {
    const Loop* const loop = loops.getLoopFor(&block);
    // What a function returns may feed a loop of its caller's.
    if ((loop && loop->isLoopExiting(&block)) || isa<ReturnInst>(block.getTerminator()))
      slice.insert(block.getTerminator());
  }
  auto stores = stores_to_variables(function);
  extend(slice, [&](Instruction& each) {
    if (const auto* const phi = dyn_cast<PHINode>(&each)) {
      if (!loops.isLoopHeader(phi->getParent())) add_choosing_branches(slice, *phi, dominators);
    } else if (isa<LoadInst, MemTransferInst>(each)) {
      const auto found =
          stores.find(getUnderlyingObject(each.getOperand(isa<LoadInst>(each) ? 0 : 1), 0));
      if (found != stores.end()) slice.insert_range(std::exchange(found->second, {}));
    }
    return true;
  });
  for (Instruction* const each : slice) {
    // A plain load matters only if the loop repeats it.
    if (isa<StoreInst>(each) || (isa<LoadInst>(each) && cast<LoadInst>(each)->isSimple() &&
                                 !loops.getLoopFor(each->getParent())))
      continue;
    change_traits(*each, [](AccessTraits& traits) { traits.polls = true; });
  }
}

/// Returns whether the value is tested for equality with `comparand`, as in a hash table's `if
/// (keys[slot] == empty) atomicCAS(&keys[slot], empty, key)`.
bool is_compared_with(const Value& value, const Value* comparand) {
  return any_of(value.users(), [&](const User* user) {
    const auto* const test = dyn_cast<ICmpInst>(user);
    return test && test->isEquality() &&
           are_alike(test->getOperand(test->getOperand(0) == &value ? 1 : 0), comparand);
  });
}

void mark_guesses(Function& function) {
  for (AtomicCmpXchgInst* const swap : all<AtomicCmpXchgInst>(function)) {
    Slice sources;
    add_to(sources, swap->getCompareOperand());
    extend(sources,
           [](const Instruction& each) { return !isa<LoadInst>(each) && !each.isAtomic(); });
    for (LoadInst* const load : all<LoadInst>(function)) {
      if (are_alike(load->getPointerOperand(), swap->getPointerOperand()) &&
          (sources.contains(load) || is_compared_with(*load, swap->getCompareOperand())))
        change_traits(*load, [](AccessTraits& traits) { traits.is_guess = true; });
    }
  }
}

/// Returns whether the value reaches a terminator or an instruction with side effects.
bool has_effect(Instruction& value) {
  Slice reached;
  reached.insert(&value);
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (User* const user : reached[i]->users()) {
      auto* const next = cast<Instruction>(user);
      if (next->isTerminator() || next->mayHaveSideEffects()) return true;
      reached.insert(next);
    }
  }
  return false;
}

void mark_parameter(CallInst& hook) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(hook.getArgOperand(0), objects, nullptr, 0);
  const auto* const parameter = objects.size() == 1 ? dyn_cast<Argument>(objects[0]) : nullptr;
  if (!parameter || parameter->getArgNo() >= AccessTraits::no_parameter) return;
  AccessTraits traits = traits_of(hook);
  traits.parameter = static_cast<std::uint8_t>(parameter->getArgNo());
  set_traits(hook, traits);
}

/// Adds an overflow check to each int product that feeds an address. It skips products with a small
/// constant, which seldom overflow, and whose overflow the checker can tell from the address.
void check_products(ArrayRef<CallInst*> hooks) {
  Slice indices;
  for (const CallInst* const hook : hooks) {
    if (!traits_of(*hook).is_by_cccl) add_to(indices, hook->getArgOperand(0));
  }
  extend(indices, [](const Instruction& each) { return !isa<LoadInst, CallInst, CmpInst>(each); });
  const auto is_small = [](const Value* factor) {
    return isa<ConstantInt>(factor) && cast<ConstantInt>(factor)->getValue().abs().ule(1024);
  };
  for (Instruction* const each : indices) {
    if (each->getOpcode() != Instruction::Mul || !each->getType()->isIntegerTy(32) ||
        !each->hasNoSignedWrap() || any_of(each->operands(), is_small))
      continue;
    IRBuilder<> builder(each);
    const auto [a, b] = std::pair(each->getOperand(0), each->getOperand(1));
    call_if(builder,
            builder.CreateExtractValue(
                builder.CreateBinaryIntrinsic(Intrinsic::smul_with_overflow, a, b), 1),
            "ferry_observe_product", {a, b, blank_site(builder)});
  }
}

void classify_accesses_in(Function& function) {
  SmallVector<CallInst*, 0> hooks = all<CallInst>(function);
  erase_if(hooks, [](const CallInst* site) { return !is_call_of(*site, access_hook); });
  if (hooks.empty()) return;
  mark_polls(function);
  mark_guesses(function);
  for (Instruction* const each : all(function)) {
    if ((each->isAtomic() || each->isVolatile()) && !has_effect(*each))
      change_traits(*each, [](AccessTraits& traits) { traits.is_dropped = true; });
  }
  if (is_kernel(function)) {
    for (CallInst* const hook : hooks) mark_parameter(*hook);
  }
  check_products(hooks);
}

}  // namespace

void classify_accesses(Module& module, const Settings& settings) {
  if (!settings.is_checked) return;
  for (Function& function : module) classify_accesses_in(function);
}

}  // namespace ferry::compiler
