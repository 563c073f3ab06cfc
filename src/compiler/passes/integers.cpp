// Gives the GPU's results to what C++ leaves undefined: shifts that are too long, division by zero
// or with overflow, and floats that do not fit an integer. The values are those of an H100.
//
//   %y = shl i32 %x, %n    %shifted = shl i32 %x, %n
//                          %y = select (icmp ult %n, 32), %shifted, 0
#include "compiler/passes/ir.hpp"

namespace ferry::compiler {
namespace {

/// A GPU reads 32 bits of the count, and shifts everything out if that is too large.
Value* gpu_shift(IRBuilder<>& builder, BinaryOperator& shift) {
  Type* const type = shift.getType();
  const unsigned width = type->getScalarSizeInBits();
  Value* count = shift.getOperand(1);
  if (width > 32) count = builder.CreateAnd(count, UINT32_MAX);
  Value* const fits = builder.CreateICmpULT(count, ConstantInt::get(type, width));
  if (isa<Constant>(fits) && cast<Constant>(fits)->isAllOnesValue() && count == shift.getOperand(1))
    return nullptr;
  if (shift.getOpcode() == Instruction::AShr) {
    return builder.CreateAShr(shift.getOperand(0),
                              builder.CreateSelect(fits, count, ConstantInt::get(type, width - 1)));
  }
  return builder.CreateSelect(fits,
                              builder.CreateBinOp(shift.getOpcode(), shift.getOperand(0), count),
                              Constant::getNullValue(type));
}

/// Division by zero sets all bits of both quotient and remainder. A GPU divides 64-bit operands
/// that fit in 32 bits as 32-bit ones, and so then sets only the low 32 bits.
Value* gpu_division(IRBuilder<>& builder, BinaryOperator& division) {
  Type* const type = division.getType();
  Value* const dividend = division.getOperand(0);
  Value* const divisor = division.getOperand(1);
  if (const auto* const known = dyn_cast<ConstantInt>(divisor);
      known && !known->isZero() && !known->isMinusOne())
    return nullptr;
  const unsigned width = type->getScalarSizeInBits();
  Value* const all_bits = Constant::getAllOnesValue(type);
  Value* const is_by_zero = builder.CreateIsNull(divisor);
  const Instruction::BinaryOps opcode = division.getOpcode();
  // INT_MIN / -1 would trap too. Only the divisor is tested, since it is often the same for a whole
  // warp.
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  Value* const is_by_minus_one = is_signed ? builder.CreateICmpEQ(divisor, all_bits) : nullptr;
  Value* const may_trap = is_signed ? builder.CreateOr(is_by_zero, is_by_minus_one) : is_by_zero;
  Value* result = builder.CreateBinOp(
      opcode, dividend, builder.CreateSelect(may_trap, ConstantInt::get(type, 1), divisor));
  if (opcode == Instruction::SDiv)
    result = builder.CreateSelect(is_by_minus_one, builder.CreateNeg(dividend), result);
  Value* by_zero = all_bits;
  if (width == 64) {
    Value* const low_bits = ConstantInt::get(type, UINT32_MAX);
    by_zero = builder.CreateSelect(builder.CreateICmpULE(dividend, low_bits), low_bits, all_bits);
  }
  return builder.CreateSelect(is_by_zero, by_zero, result);
}

/// Conversion to a narrow integer saturates at 32 bits and then truncates. A NaN gives zero from a
/// float to 32 bits or fewer, and otherwise a value with only the top bit set.
Value* gpu_conversion(IRBuilder<>& builder, IntrinsicInst& conversion) {
  Value* const real = conversion.getArgOperand(0);
  const unsigned width = std::max(conversion.getType()->getScalarSizeInBits(), 32U);
  Type* const wide = conversion.getType()->getWithNewBitWidth(width);
  Value* result = builder.CreateIntrinsic(wide, conversion.getIntrinsicID(), {real});
  if (width > 32 || real->getType()->getScalarSizeInBits() > 32) {
    result = builder.CreateSelect(builder.CreateFCmpUNO(real, real),
                                  ConstantInt::get(wide, APInt::getSignedMinValue(width)), result);
  }
  return builder.CreateTrunc(result, conversion.getType());
}

/// Returns a replacement that has the GPU's result, or null if the instruction is right as it is.
Value* gpu_result_of(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  if (instruction.isShift()) return gpu_shift(builder, cast<BinaryOperator>(instruction));
  if (instruction.isIntDivRem()) return gpu_division(builder, cast<BinaryOperator>(instruction));
  const Intrinsic::ID intrinsic = intrinsic_of(instruction);
  if (intrinsic == Intrinsic::fptosi_sat || intrinsic == Intrinsic::fptoui_sat)
    return gpu_conversion(builder, cast<IntrinsicInst>(instruction));
  if (intrinsic != Intrinsic::minnum && intrinsic != Intrinsic::maxnum) return nullptr;
  // Unlike minnum and maxnum, these intrinsics take -0 to be less than +0.
  return builder.CreateBinaryIntrinsic(
      intrinsic == Intrinsic::minnum ? Intrinsic::minimumnum : Intrinsic::maximumnum,
      instruction.getOperand(0), instruction.getOperand(1));
}

}  // namespace

void lower_integers(Module& module, const Settings&) {
  for (Instruction* const instruction : all(module)) {
    // Clang folds a constant division by zero to poison, whose use LLVM would take for unreachable.
    for (Use& operand : instruction->operands()) {
      if (isa<PoisonValue>(operand) && operand->getType()->isIntegerTy())
        operand.set(Constant::getAllOnesValue(operand->getType()));
    }
    if (Value* const result = gpu_result_of(*instruction)) replace(*instruction, result);
  }
}

}  // namespace ferry::compiler
