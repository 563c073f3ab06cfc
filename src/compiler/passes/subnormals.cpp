// With -ftz, a subnormal float counts as zero wherever it goes into arithmetic or comes out of it.
// The processor's own mode for that would flush doubles too. With fast math, a quotient is also
// zero once the divisor's reciprocal would be subnormal.
//
//   %z = fmul float %x, %y    %product = fmul float flush(%x), flush(%y)
//                             %z = flush(%product)
#include "compiler/passes/ir.hpp"

namespace ferry::compiler {
namespace {

Value* size_of_float(IRBuilder<>& builder, Value* value) {
  Type* const bits = value->getType()->getWithNewType(builder.getInt32Ty());
  return builder.CreateAnd(builder.CreateBitCast(value, bits), INT32_MAX);
}

Value* flush(IRBuilder<>& builder, Value* value) {
  Value* const size = size_of_float(builder, value);
  Value* const sign = builder.CreateXor(builder.CreateBitCast(value, size->getType()), size);
  return builder.CreateSelect(
      builder.CreateICmpULT(size, ConstantInt::get(size->getType(), 0x00800000)),
      builder.CreateBitCast(sign, value->getType()), value);
}

void limit_divisor(Instruction& division) {
  IRBuilder<> builder(&division);
  Value* const divisor = division.getOperand(1);
  Value* const size = size_of_float(builder, divisor);
  // A divisor above 2^126 acts as infinity. A NaN passes this test too, and stays a NaN.
  Value* const is_large =
      builder.CreateICmpUGT(size, ConstantInt::get(size->getType(), 0x7e800000));
  division.setOperand(
      1, builder.CreateSelect(
             is_large, builder.CreateFMul(divisor, ConstantFP::getInfinity(divisor->getType())),
             divisor));
}

bool is_float(const Value* value) { return value->getType()->getScalarType()->isFloatTy(); }

constexpr const char* exempt_kind = "ferry.keeps_subnormals";

bool is_exempt(const Value* value) {
  return isa<Instruction>(value) && cast<Instruction>(value)->hasMetadata(exempt_kind);
}

}  // namespace

void keep_subnormals(Instruction& instruction) {
  if (isa<FPMathOperator>(instruction))
    instruction.setMetadata(exempt_kind, MDNode::get(instruction.getContext(), {}));
}

void flush_subnormals(Module& module, const Settings& settings) {
  if (!settings.flushes) return;
  const auto makes_float = [](const Value* value) {
    return !is_exempt(value) &&
           (is_float_arithmetic(*value) || (isa<FPTruncInst>(value) && is_float(value)));
  };
  const SmallVector<Instruction*, 0> code = all(module);
  for (Instruction* const each : code) {
    if (is_exempt(each) || (!is_float_arithmetic(*each) && !isa<FCmpInst, FPExtInst>(each)))
      continue;
    IRBuilder<> builder(each);
    for (Use& operand : each->operands()) {
      if (is_float(operand) && !makes_float(operand)) operand.set(flush(builder, operand));
    }
  }
  for (Instruction* const each : code) {
    if (!makes_float(each)) continue;
    if (settings.has_fast_math && each->getOpcode() == Instruction::FDiv) limit_divisor(*each);
    const SmallVector<Use*> uses(make_pointer_range(each->uses()));
    IRBuilder<> builder(each->getNextNode());
    Value* const flushed = flush(builder, each);
    for (Use* const use : uses) use->set(flushed);
  }
}

}  // namespace ferry::compiler
