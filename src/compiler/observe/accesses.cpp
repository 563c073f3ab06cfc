// In a checked build, tells the checker of each access and fence, and lets it stop an endless loop.
// This comes before any optimisation, which would drop a read that is not used or split a struct's
// copy. track_positions fills in each site, once inlining has settled where the access is.
//
//   store float %x, ptr %p    call i32 @ferry_observe_access(ptr %p, i64 4, i64 TRAITS, ptr null)
//                             store float %x, ptr %p
#include "compiler/observe/accesses.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/observe/observe.hpp"
#include "compiler/observe/unset.hpp"
#include "compiler/passes/declarations.hpp"

namespace ferry::compiler {
namespace {

using ferry_sim::Scope;
using ferry_sim::Update;

Scope scope_of(const Instruction& instruction) {
  return getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread ? Scope::block
                                                                       : Scope::device;
}

const Value* without_casts(const Value* value) {
  while (isa<CastInst>(value) || marker_of(*value) == Marker::first_read)
    value = cast<User>(value)->getOperand(0);
  return value->stripPointerCasts();
}

/// The only user of the value, past any casts and joins of branches.
const Instruction* next_step(const Value* value) {
  for (int steps = 0; steps < 4 && value->hasOneUse(); ++steps) {
    value = value->user_back();
    if (!isa<CastInst, PHINode>(value)) return cast<Instruction>(value);
  }
  return nullptr;
}

/// Returns whether the load only preserves the bits around those being set. To set a bit-field,
/// clang loads the bits around it, masks them and stores them back. Programmers pack bits by hand
/// in the same way, or clear them in one statement and set them in the next.
bool only_keeps_other_bits(const LoadInst& load) {
  using namespace PatternMatch;
  const Instruction* const mask = next_step(&load);
  if (!mask || mask->getOpcode() != Instruction::And) return false;
  const Instruction* last = next_step(mask);
  if (last && last->getOpcode() == Instruction::Or) {
    last = next_step(last);
  } else if (!match(mask, m_c_And(m_CombineOr(m_Constant(), m_Not(m_Value())), m_Value()))) {
    return false;
  }
  const auto* const store = dyn_cast_or_null<StoreInst>(last);
  return store && are_alike(store->getPointerOperand(), load.getPointerOperand());
}

/// A GPU divides by zero without complaint, and a program may do so and drop the result. So the
/// divisor is tested where the result is used.
void observe_division(Instruction& division) {
  Value* const divisor = division.getOperand(1);
  if (!divisor->getType()->isIntegerTy() ||
      (isa<Constant>(divisor) && !cast<Constant>(divisor)->isNullValue()))
    return;
  for (const Use& use : division.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    if (const auto* const phi = dyn_cast<PHINode>(user))
      user = phi->getIncomingBlock(use)->getTerminator();
    if (isa<SelectInst>(user) || (user != use.getUser() && user->getNumSuccessors() > 1)) continue;
    IRBuilder<> builder(user);
    builder.SetCurrentDebugLocation(division.getDebugLoc());
    call_if(builder, builder.CreateIsNull(divisor), "ferry_observe_quotient", {});
  }
}

/// Reports a float-to-integer cast that may go wrong. A cast to 32 bits or more saturates, and so
/// goes wrong only for a NaN.
void observe_cast(IntrinsicInst& cast) {
  Value* const real = cast.getArgOperand(0);
  if (!cast.getType()->isIntegerTy() || cast.getFunction()->hasFnAttribute(from_system_header))
    return;
  IRBuilder<> builder(&cast);
  const unsigned bits = cast.getType()->getIntegerBitWidth();
  call_if(builder, bits < 32 ? builder.getTrue() : builder.CreateFCmpUNO(real, real),
          "ferry_observe_cast",
          {builder.CreateFPCast(real, builder.getDoubleTy()), builder.getInt32(bits),
           builder.getInt32(cast.getIntrinsicID() == Intrinsic::fptosi_sat ? 1 : 0),
           blank_site(builder)});
}

/// Turns the ferry_note_* calls that the headers and inline PTX make into hooks, or in a plain
/// build removes them.
void observe_notes(Module& module, const Settings& settings) {
  for (CallInst* const note : calls_of(module, "ferry_note_async")) {
    IRBuilder<> builder(note);
    if (settings.is_checked)
      call(builder, "ferry_observe_async", SmallVector<Value*>(note->args()));
    note->eraseFromParent();
  }
  for (CallInst* const note : calls_of(module, "ferry_note_overflow")) {
    IRBuilder<> builder(note);
    if (settings.is_checked) {
      call_if(builder, builder.CreateIsNotNull(note->getArgOperand(0)), "ferry_observe_narrowed",
              {note->getArgOperand(1), note->getArgOperand(2), blank_site(builder)});
    }
    note->eraseFromParent();
  }
}

class AccessObserver {
 public:
  AccessObserver(Instruction& instruction, function_ref<bool(const Value*)> is_wanted)
      : instruction_(instruction), builder_(&instruction), is_wanted_(is_wanted) {}

  void run() {
    if (auto* const load = dyn_cast<LoadInst>(&instruction_)) {
      if (load->isAtomic()) {
        note(load->getPointerOperand(), load->getType(), load->getAlign(),
             {.kind = AccessKind::read,
              .is_atomic_load = true,
              .acquires = isAcquireOrStronger(load->getOrdering()),
              .scope = scope_of(*load)});
      } else if (!load->hasOneUse() || marker_of(*load->user_back()) != Marker::sound) {
        note(load->getPointerOperand(), load->getType(), load->getAlign(),
             {AccessKind::read, load->isVolatile()});
      }
    } else if (auto* const store = dyn_cast<StoreInst>(&instruction_)) {
      Type* const type = store->getValueOperand()->getType();
      if (store->isAtomic())
        return note_atomic(store->getPointerOperand(), type, store->getOrdering(), Update::store);
      note(store->getPointerOperand(), type, store->getAlign(),
           {AccessKind::write, store->isVolatile()});
    } else if (auto* const update = dyn_cast<AtomicRMWInst>(&instruction_)) {
      note_atomic(
          update->getPointerOperand(), update->getType(), update->getOrdering(),
          update->getOperation() == AtomicRMWInst::Xchg ? Update::exchange : Update::combine);
    } else if (auto* const swap = dyn_cast<AtomicCmpXchgInst>(&instruction_)) {
      note_atomic(swap->getPointerOperand(), swap->getNewValOperand()->getType(),
                  swap->getSuccessOrdering(), Update::compare_and_swap);
    } else if (auto* const bulk = dyn_cast<MemIntrinsic>(&instruction_)) {
      note_bulk(*bulk);
    } else if (auto* const site = dyn_cast<CallInst>(&instruction_)) {
      note_copied_arguments(*site);
    }
  }

 private:
  void note(Value* address, Value* bytes, Align alignment, AccessTraits traits) {
    if (!is_wanted_(address)) return;
    traits.is_by_cccl = instruction_.getFunction()->hasFnAttribute(from_cccl);
    // A GPU's widest access has 16 bytes.
    traits.alignment = static_cast<std::uint8_t>(std::min<std::uint64_t>(alignment.value(), 16));
    call(builder_, access_hook,
         {address, builder_.CreateZExt(bytes, builder_.getInt64Ty()),
          builder_.getInt64(std::bit_cast<std::uint64_t>(traits)), blank_site(builder_)},
         builder_.getInt32Ty());
  }

  void note(Value* address, Type* type, Align alignment, AccessTraits traits) {
    traits.is_aggregate = type->isAggregateType() || type->isVectorTy();
    note(address, builder_.getInt64(instruction_.getDataLayout().getTypeStoreSize(type)), alignment,
         traits);
  }

  void note_atomic(Value* address, Type* type, AtomicOrdering ordering, Update update) {
    note(address, type, instruction_.getDataLayout().getABITypeAlign(type),
         {.kind = AccessKind::atomic,
          .acquires = isAcquireOrStronger(ordering),
          .releases = isReleaseOrStronger(ordering),
          .scope = scope_of(instruction_),
          .update = update});
  }

  void note_bulk(MemIntrinsic& bulk) {
    if (auto* const copy = dyn_cast<MemTransferInst>(&bulk)) {
      note(copy->getRawSource(), copy->getLength(), copy->getSourceAlign().valueOrOne(),
           {AccessKind::read, copy->isVolatile(), true});
    }
    note(bulk.getRawDest(), bulk.getLength(), bulk.getDestAlign().valueOrOne(),
         {AccessKind::write, bulk.isVolatile(), true});
  }

  void note_copied_arguments(CallInst& site) {
    for (unsigned i = 0; i < site.arg_size(); ++i) {
      if (site.isByValArgument(i))
        note(site.getArgOperand(i), site.getParamByValType(i), site.getParamAlign(i).valueOrOne(),
             {AccessKind::read});
    }
  }

  Instruction& instruction_;
  IRBuilder<> builder_;
  function_ref<bool(const Value*)> is_wanted_;
};

void observe_instruction(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  if (instruction.isIntDivRem()) return observe_division(instruction);
  if (is_contained<Intrinsic::ID>({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat},
                                  intrinsic_of(instruction)))
    return observe_cast(cast<IntrinsicInst>(instruction));
  if (isa<FenceInst>(instruction)) {
    call(builder, "ferry_observe_fence",
         {builder.getInt32(static_cast<unsigned>(scope_of(instruction)))});
  } else if (auto* const load = dyn_cast<LoadInst>(&instruction);
             load && only_keeps_other_bits(*load)) {
    // Marks apply to whole bytes, so setting one bit-field counts as setting its neighbours.
    Use& use = *load->use_begin();
    builder.SetInsertPoint(load->getNextNode());
    use.set(make_marker(builder, Marker::sound, load->getType(), load));
  } else if (!is_declaration_fill(instruction)) {
    hook_accesses(instruction, [](const Value* address) {
      return is_local(address) || !is_threads_own(address);
    });
  }
}

}  // namespace

void hook_accesses(Instruction& instruction, function_ref<bool(const Value*)> is_wanted) {
  AccessObserver(instruction, is_wanted).run();
}

// NOLINTNEXTLINE(misc-no-recursion): to a fixed depth.
bool are_alike(const Value* a, const Value* b, int depth) {
  std::tie(a, b) = std::pair(without_casts(a), without_casts(b));
  if (a == b) return true;
  const auto* const first = dyn_cast<Instruction>(a);
  const auto* const second = dyn_cast<Instruction>(b);
  if (depth == 0 || !first || !second || isa<PHINode, AllocaInst>(first) ||
      !first->isSameOperationAs(second))
    return false;
  for (unsigned i = 0; i < first->getNumOperands(); ++i) {
    if (!are_alike(first->getOperand(i), second->getOperand(i), depth - 1)) return false;
  }
  return true;
}

CallInst* own_hook_of(Instruction& access) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(access)) return nullptr;
  auto* const hook = dyn_cast_or_null<CallInst>(access.getPrevNode());
  const bool is_store = isa<StoreInst>(access);
  if (!hook || !is_call_of(*hook, access_hook) ||
      hook->getArgOperand(0) != access.getOperand(is_store ? 1 : 0))
    return nullptr;
  if (!isa<LoadInst>(access)) return hook;
  const auto* const bytes = dyn_cast<ConstantInt>(hook->getArgOperand(1));
  return bytes && bytes->equalsInt(access.getDataLayout().getTypeStoreSize(access.getType())) &&
                 traits_of(*hook).kind == AccessKind::read
             ? hook
             : nullptr;
}

void observe(Module& module, const Settings& settings) {
  observe_notes(module, settings);
  if (!settings.is_checked) return;
  for (Instruction* const instruction : all(module)) observe_instruction(*instruction);
  for (const Function& function : module) {
    if (function.isDeclaration()) continue;
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
    FindFunctionBackedges(function, back_edges);
    for (const auto& [latch, header] : back_edges) {
      IRBuilder<> builder(const_cast<Instruction*>(latch->getTerminator()));
      // finish_hooks replaces this placeholder with the current ferry_sim::Block.
      call(builder, "ferry_observe_round", {PoisonValue::get(builder.getPtrTy())});
    }
  }
}

}  // namespace ferry::compiler
