// A value that is not varying is computed by scalar code, for the first lane of each row.
#include "compiler/widen/widener.hpp"

namespace ferry::compiler {
namespace {

void require(WarpBuilder& builder, Value* condition, WideValue& wide) {
  if (condition) wide.guard = wide.guard ? builder.CreateAnd(wide.guard, condition) : condition;
}

}  // namespace

Instruction* Widener::copy_for_row(Instruction& instruction, unsigned row) const {
  Instruction* const copy = instruction.clone();
  for (Use& operand : copy->operands()) operand.set(base_of(operand, row));
  return copy;
}

WideValue Widener::compute_bases(Instruction& instruction) {
  const Shape& shape = shapes.of(&instruction);
  WideValue wide;
  for (const Value* const operand : instruction.operands()) {
    require(builder, guard_of(operand), wide);
  }
  const auto operand_shape = [&](unsigned i) -> const Shape& {
    return shapes.of(instruction.getOperand(i));
  };
  const std::optional<Division> division = as_division(instruction);
  if (isa<ZExtInst, SExtInst>(instruction) && !operand_shape(0).offsets.empty() &&
      !operand_shape(0).cannot_wrap(instruction.getOperand(0)->getType()->getIntegerBitWidth())) {
    extend_bases(cast<CastInst>(instruction), wide);
  } else if (division && !shape.is_exact()) {
    divide_bases(instruction, *division, wide);
  } else if (isa<SelectInst>(instruction) &&
             (operand_shape(1).is_varying || operand_shape(2).is_varying ||
              operand_shape(1).offsets != operand_shape(2).offsets)) {
    choose_bases(cast<SelectInst>(instruction), wide);
  } else {
    copy_bases(instruction, wide);
  }
  if (!wide.bases[1]) wide.bases[1] = wide.bases[0];
  return wide;
}

void Widener::copy_bases(Instruction& instruction, WideValue& wide) {
  const Shape& shape = shapes.of(&instruction);
  const bool has_uniform_operands = all_of(
      instruction.operands(), [&](const Value* each) { return shapes.of(each).is_uniform(); });
  for (unsigned row = 0; row < (shape.differs_by_row ? rows() : 1); ++row) {
    const auto operand = [&](unsigned i, unsigned of_row) {
      return base_of(instruction.getOperand(i), of_row);
    };
    // The first lane of a row may be inactive, so flags such as `disjoint` and `nsw` may not hold
    // for it.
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
}

/// The first lane's value may have wrapped round where the active lanes' have not, as `i - 1` does
/// when i is 0. So this adds `bias` before extending the base, and subtracts it afterwards.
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
    require(builder, builder.CreateICmpUGE(moved, builder.getInt32(span)), wide);
  }
}

/// The guard requires that neither operand is negative, so signed and unsigned division agree.
void Widener::divide_bases(Instruction& instruction, const Division& division, WideValue& wide) {
  Type* const type = instruction.getType();
  Value* const reach = ConstantInt::getSigned(type, shapes.of(division.dividend).greatest_offset());
  for (unsigned row = 0; row < 2; ++row) {
    Value* const dividend = builder.CreateFreeze(base_of(division.dividend, row));
    Value* const given = base_of(division.divisor, row);
    Value* const divisor = builder.CreateBinaryIntrinsic(
        Intrinsic::smax, isa<Constant>(given) ? given : builder.CreateFreeze(given),
        ConstantInt::get(type, 1));
    Value* const remainder = builder.CreateURem(dividend, divisor);
    wide.bases[row] = division.is_remainder ? remainder : builder.CreateUDiv(dividend, divisor);
    require(builder,
            builder.CreateIsNotNeg(builder.CreateOr(dividend, builder.CreateAdd(dividend, reach))),
            wide);
    require(builder, builder.CreateICmpSLT(builder.CreateAdd(remainder, reach), given), wide);
    if (!shapes.of(&instruction).differs_by_row) break;
  }
  if (!wide.bases[1]) wide.bases[1] = wide.bases[0];
  // The true vector costs too much to rebuild at each use, so build it here. LLVM drops it if
  // unused.
  wide.vector = builder.if_else(
      builder.CreateFreeze(wide.guard), [&] { return spread(wide.bases, shapes.of(&instruction)); },
      [&] { return compute_vector(instruction); });
}

/// Handles a select that has the shape of just one operand. The guard checks that it picks that
/// one.
void Widener::choose_bases(SelectInst& choice, WideValue& wide) {
  const bool is_false_side = shapes.of(choice.getFalseValue()).doubts & Shape::quotient;
  Value* const side = is_false_side ? choice.getFalseValue() : choice.getTrueValue();
  wide.guard = guard_of(side);
  for (unsigned row = 0; row < 2; ++row) {
    wide.bases[row] = base_of(side, row);
    require(
        builder,
        builder.CreateICmpNE(base_of(choice.getCondition(), row), builder.getInt1(is_false_side)),
        wide);
  }
}

}  // namespace ferry::compiler
