#include "compiler/widen/widener.hpp"

#include "compiler/widen/structs.hpp"

namespace ferry::compiler {
namespace {

/// A function in which a thread waits has a twin in which a warp does.
void call_for_warp(Instruction& instruction) {
  for (const StringRef name : {"barrier", "grid_barrier", "spin", "spend_patience", "give_way"}) {
    if (!is_call_of(instruction, ("ferry_" + name).str())) continue;
    auto& site = cast<CallInst>(instruction);
    site.setCalledFunction(site.getModule()->getOrInsertFunction(("ferry_warp_" + name).str(),
                                                                 site.getFunctionType()));
  }
}

}  // namespace

void Widener::widen(BasicBlock& block) {
  const SmallVector<StructAccess, 0> structs = find_struct_accesses(block, shapes);
  DenseMap<const Instruction*, const StructAccess*> struct_of;
  for (const StructAccess& access : structs) {
    for (const Instruction* const field : access.fields) struct_of[field] = &access;
  }
  for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), std::prev(block.end()))) {
    builder.SetCurrentDebugLocation(instruction.getDebugLoc());
    const StructAccess* const access = struct_of.lookup(&instruction);
    if (!access) widen(instruction);
    if (access && access->anchor == &instruction) widen_struct_access(*this, *access);
  }
}

void Widener::widen(Instruction& instruction) {
  const Shape& shape = shapes.of(&instruction);
  const auto is_flat = [&](const Value* operand) { return shapes.of(operand).is_flat(); };
  // This keeps LLVM from moving or merging an access, as `volatile` would.
  const bool is_fenced = instruction.isVolatile() && communicates(instruction);
  const auto fence = [&] {
    if (is_fenced)
      builder.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
  };
  fence();
  if (is_once_for_a_warp(instruction)) {
    Instruction* const result = builder.Insert(copy_for_row(instruction, 0));
    call_for_warp(*result);
    define(instruction, {.bases = {result, result}});
  } else if (collective_of(instruction) != Collective::none) {
    Value* const result = widen_collective(*this, cast<CallInst>(instruction));
    define(instruction,
           shape.is_varying ? WideValue{.vector = result} : WideValue{{result, result}});
  } else if (isa<ExtractValueInst>(instruction) && !is_flat(instruction.getOperand(0))) {
    // by_lanes() has done it, along with the instruction that made the struct.
  } else if (shape.is_varying || instruction.getType()->isVoidTy()) {
    define(instruction, {.vector = compute_vector(instruction)});
  } else {
    define(instruction, compute_bases(instruction));
  }
  fence();
}

Value* Widener::compute_vector(Instruction& instruction) {
  if (address_of(instruction))
    return instruction.isAtomic() ? widen_atomic(*this, instruction)
                                  : widen_load_or_store(*this, instruction);
  Value* const vector = widen_arithmetic(*this, instruction);
  return vector ? vector : by_lanes(instruction);
}

Instruction* Widener::copy_for_row(Instruction& instruction, unsigned row) {
  Instruction* const copy = instruction.clone();
  for (Use& operand : copy->operands()) operand.set(base_of(operand, row));
  return copy;
}

WideValue Widener::compute_bases(Instruction& instruction) {
  const Shape& shape = shapes.of(&instruction);
  WideValue wide;
  bool has_uniform_operands = true;
  for (const Value* const operand : instruction.operands()) {
    has_uniform_operands &= shapes.of(operand).is_uniform();
    if (Value* const guard = guard_of(operand))
      wide.guard = wide.guard ? builder.CreateAnd(wide.guard, guard) : guard;
  }
  if (isa<ZExtInst, SExtInst>(instruction)) {
    const Shape& narrow = shapes.of(instruction.getOperand(0));
    if (!narrow.offsets.empty() &&
        !narrow.cannot_wrap(instruction.getOperand(0)->getType()->getIntegerBitWidth()))
      return extend_bases(cast<CastInst>(instruction), wide), wide;
  }
  for (unsigned row = 0; row < (shape.differs_by_row ? rows() : 1); ++row) {
    const auto operand = [&](unsigned i, unsigned of_row) {
      return base_of(instruction.getOperand(i), of_row);
    };
    // The first lane of a row need not be active, so what the flags promise may not hold for it.
    const auto* const disjoint = dyn_cast<PossiblyDisjointInst>(&instruction);
    if (disjoint && disjoint->isDisjoint() && !has_uniform_operands) {
      wide.bases[row] = builder.CreateAdd(operand(0, row), operand(1, row));
      continue;
    }
    Instruction* const copy = copy_for_row(instruction, row);
    if (!has_uniform_operands) {
      copy->dropPoisonGeneratingAnnotations();
      copy->dropUBImplyingAttrsAndMetadata();
    }
    if (isa<LoadInst>(copy) && shape.differs_by_row)
      copy->setOperand(0, valid_address({operand(0, 0), operand(0, 1)}, row));
    if (isa<AllocaInst>(copy)) {
      copy->insertBefore(builder.GetInsertBlock()->getParent()->getEntryBlock().begin());
    } else {
      builder.Insert(copy);
    }
    // A shuffle is a fixed permutation only if what is computed from the lane is still a constant.
    wide.bases[row] = folded(*copy);
  }
  if (!wide.bases[1]) wide.bases[1] = wide.bases[0];
  return wide;
}

/// The first lane's value may have wrapped round where the active lanes' have not, as `i - 1` does
/// when i is 0. So this extends a value that lies `bias` further on, and takes that off afterwards.
void Widener::extend_bases(CastInst& extension, WideValue& wide) {
  const Shape& narrow = shapes.of(extension.getOperand(0));
  const bool is_signed = isa<SExtInst>(extension);
  const bool needs_guard = !is_signed && !extension.hasNonNeg();
  const std::int64_t bias = is_signed ? narrow.least_offset() : narrow.greatest_offset();
  for (unsigned row = 0; row < 2; ++row) {
    Value* const moved = builder.CreateAdd(base_of(extension.getOperand(0), row),
                                           builder.getInt32(static_cast<std::uint32_t>(bias)));
    wide.bases[row] =
        builder.CreateSub(builder.CreateIntCast(moved, extension.getType(), is_signed),
                          ConstantInt::getSigned(extension.getType(), bias));
    if (!needs_guard) continue;
    const auto span = static_cast<std::uint32_t>(narrow.greatest_offset() - narrow.least_offset());
    Value* const holds = builder.CreateICmpUGE(moved, builder.getInt32(span));
    wide.guard = wide.guard ? builder.CreateAnd(wide.guard, holds) : holds;
  }
}

Value* Widener::base_of(Value* value, unsigned row) const {
  return isa<Instruction, Argument>(value) ? values_.at(value).bases[row] : value;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a chain of arithmetic on an inexact value.
Value* Widener::vector_of(Value* value) {
  if (Value* const known = values_.lookup(value).vector) return known;
  if (Value* const known = made_.lookup({value, builder.GetInsertBlock()})) return known;
  if (Value* const bits = known_bits_of(value)) return builder.to_flags(bits, builder.getInt32Ty());
  const Shape& shape = shapes.of(value);
  Value* vector = nullptr;
  if (!shape.is_exact) {
    vector = widen_arithmetic(*this, *cast<Instruction>(value));
  } else if (shape.differs_by_row) {
    vector = by_rows(
        [&](unsigned row) { return builder.splat(base_of(value, row), draft.row_lanes()); });
  } else {
    vector = builder.splat(base_of(value));
  }
  if (shape.is_exact && !shape.offsets.empty()) {
    const bool is_pointer = value->getType()->isPointerTy();
    Value* const offsets =
        WarpBuilder::numbers(is_pointer ? builder.getInt64Ty() : value->getType(), warp_lanes,
                             [&](unsigned lane) { return shape.offset(lane % draft.row_lanes()); });
    vector =
        is_pointer ? builder.CreatePtrAdd(vector, offsets) : builder.CreateAdd(vector, offsets);
  }
  return made_[{value, builder.GetInsertBlock()}] = vector;
}

Value* Widener::active_in(unsigned row) {
  return builder.CreateTrunc(builder.CreateLShr(builder.active, row * draft.row_lanes()),
                             builder.getIntNTy(draft.row_lanes()));
}

Value* Widener::valid_address(std::array<Value*, 2> addresses, unsigned row) {
  if (are_rows_valid || rows() == 1) return addresses[row];
  return builder.CreateSelect(builder.CreateIsNull(active_in(row)), addresses[1 - row],
                              addresses[row]);
}

Value* Widener::by_rows(function_ref<Value*(unsigned row)> vector_for) {
  const SmallVector<Value*, 2> vectors(map_range(seq(rows()), vector_for));
  return vectors[0] ? builder.concatenate(vectors) : nullptr;
}

}  // namespace ferry::compiler
