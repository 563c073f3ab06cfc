// The lanes of a warp make their atomics in order, lowest first. Only atomics on memory that
// another block may use need a locked instruction, and one such instruction serves the whole warp
// if all its lanes name the same address.
#include "compiler/passes/atomics.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/passes/shared.hpp"
#include "compiler/widen/widener.hpp"

namespace ferry::compiler {
namespace {

/// What a lane's update makes of the value that was there.
Value* updated(WarpBuilder& builder, AtomicRMWInst& update, Value* before) {
  if (!adds_floats(update))
    return buildAtomicRMWValue(update.getOperation(), builder, before, update.getValOperand());
  return call(builder, "ferry_atomic_sum",
              {update.getPointerOperand(), before, update.getValOperand(),
               &shared_offset_function(*update.getModule())},
              update.getType());
}

Value* update_unlocked(WarpBuilder& builder, Instruction& atomic) {
  Value* const address = address_of(atomic);
  if (auto* const update = dyn_cast<AtomicRMWInst>(&atomic)) {
    Value* const before = builder.CreateLoad(update->getType(), address);
    builder.CreateStore(updated(builder, *update, before), address);
    return before;
  }
  auto* const swap = dyn_cast<AtomicCmpXchgInst>(&atomic);
  if (!swap) return &atomic;
  const auto [before, has_swapped] = buildCmpXchgValue(builder, address, swap->getCompareOperand(),
                                                       swap->getNewValOperand(), swap->getAlign());
  return builder.CreateInsertValue(
      builder.CreateInsertValue(PoisonValue::get(swap->getType()), before, 0), has_swapped, 1);
}

/// The reduction that combines the lanes' operands into one with the same effect, if there is any.
Intrinsic::ID reduction_for(AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return Intrinsic::vector_reduce_add;
    case AtomicRMWInst::And: return Intrinsic::vector_reduce_and;
    case AtomicRMWInst::Or: return Intrinsic::vector_reduce_or;
    case AtomicRMWInst::Xor: return Intrinsic::vector_reduce_xor;
    case AtomicRMWInst::Max: return Intrinsic::vector_reduce_smax;
    case AtomicRMWInst::Min: return Intrinsic::vector_reduce_smin;
    case AtomicRMWInst::UMax: return Intrinsic::vector_reduce_umax;
    case AtomicRMWInst::UMin: return Intrinsic::vector_reduce_umin;
    default: return Intrinsic::not_intrinsic;
  }
}

/// The lanes update a private copy in turn. One compare-and-swap then stores the copy, and the
/// whole step is retried if the value in memory has changed meanwhile.
Value* update_together(Widener& widener, AtomicRMWInst& update) {
  WarpBuilder& builder = widener.builder;
  Value* const address = widener.base_of(update.getPointerOperand());
  Type* const type = update.getType();
  Type* const bits =
      builder.getIntNTy(static_cast<unsigned>(update.getDataLayout().getTypeSizeInBits(type)));
  Value* const copy = builder.variable(type);
  Value* results = nullptr;
  builder.repeat([&] {
    LoadInst* const seen = builder.CreateAlignedLoad(bits, address, update.getAlign());
    seen->setAtomic(AtomicOrdering::Monotonic);
    builder.CreateStore(builder.CreateBitOrPointerCast(seen, type), copy);
    results = widener.by_lanes(update, [&](Instruction& own) {
      Value* const before = builder.CreateLoad(type, copy);
      builder.CreateStore(updated(builder, cast<AtomicRMWInst>(own), before), copy);
      return before;
    });
    Value* const swap = builder.CreateAtomicCmpXchg(
        address, seen, builder.CreateBitOrPointerCast(builder.CreateLoad(type, copy), bits),
        update.getAlign(), AtomicOrdering::SequentiallyConsistent, AtomicOrdering::Monotonic);
    return builder.CreateNot(builder.CreateExtractValue(swap, 1));
  });
  return results;
}

}  // namespace

Value* widen_atomic(Widener& widener, Instruction& atomic) {
  WarpBuilder& builder = widener.builder;
  Value* const address = address_of(atomic);
  const bool is_private = place_of(*address) != Place::anywhere;
  auto* const update = dyn_cast<AtomicRMWInst>(&atomic);
  if (update && widener.shapes.of(address).is_uniform()) {
    const Intrinsic::ID reduction = reduction_for(update->getOperation());
    if (reduction != Intrinsic::not_intrinsic && update->use_empty()) {
      Value* const all =
          builder.reduce_active(reduction, widener.vector_of(update->getValOperand()));
      AtomicRMWInst* const one =
          builder.CreateAtomicRMW(update->getOperation(), widener.base_of(address), all,
                                  update->getAlign(), update->getOrdering());
      if (is_private) lowerAtomicRMWInst(one);
      return nullptr;
    }
    if (!is_private) return update_together(widener, *update);
  }
  return widener.by_lanes(atomic, [&](Instruction& own) -> Value* {
    if (is_private) return update_unlocked(builder, own);
    if (!update || !adds_floats(*update)) return &own;
    return add_float_atomically(builder, cast<AtomicRMWInst>(own));
  });
}

}  // namespace ferry::compiler
