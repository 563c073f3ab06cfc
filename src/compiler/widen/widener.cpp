#include "compiler/widen/widener.hpp"

#include "compiler/widen/structs.hpp"

namespace ferry::compiler {
namespace {

/// Redirects a call in which a thread waits to its ferry_warp_* twin, in which a whole warp waits.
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
    // by_lanes() has already defined this value, along with the instruction that made the struct.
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

Value* Widener::base_of(Value* value, unsigned row) const {
  return isa<Instruction, Argument>(value) ? values_.at(value).bases[row] : value;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a chain of arithmetic on an inexact value.
Value* Widener::vector_of(Value* value) {
  if (Value* const known = values_.lookup(value).vector) return known;
  if (Value* const known = made_.lookup({value, builder.GetInsertBlock()})) return known;
  if (Value* const bits = known_bits_of(value)) return builder.to_flags(bits, builder.getInt32Ty());
  const Shape& shape = shapes.of(value);
  Value* const vector = shape.is_exact() ? spread({base_of(value, 0), base_of(value, 1)}, shape)
                                         : widen_arithmetic(*this, *cast<Instruction>(value));
  return made_[{value, builder.GetInsertBlock()}] = vector;
}

Value* Widener::spread(std::array<Value*, 2> bases, const Shape& shape) {
  Value* const vector =
      shape.differs_by_row
          ? by_rows([&](unsigned row) { return builder.splat(bases[row], draft.row_lanes()); })
          : builder.splat(bases[0]);
  if (shape.offsets.empty()) return vector;
  const bool is_pointer = bases[0]->getType()->isPointerTy();
  Value* const offsets =
      WarpBuilder::numbers(is_pointer ? builder.getInt64Ty() : bases[0]->getType(), warp_lanes,
                           [&](unsigned lane) { return shape.offset(lane % draft.row_lanes()); });
  return is_pointer ? builder.CreatePtrAdd(vector, offsets) : builder.CreateAdd(vector, offsets);
}

Value* Widener::active_in(unsigned row) {
  return builder.CreateTrunc(
      builder.CreateLShr(builder.active, std::uint64_t{row} * draft.row_lanes()),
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
