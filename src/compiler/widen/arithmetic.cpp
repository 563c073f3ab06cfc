// The vector forms of instructions that touch no memory. Each gives the bits that the scalar would.
#include <llvm/Analysis/VectorUtils.h>

#include <cmath>

#include "compiler/widen/widener.hpp"

// NOLINTBEGIN(misc-no-recursion): Widener::vector_of() may call these for an operand.
namespace ferry::compiler {
namespace {

/// No processor divides vectors of integers, but a double is precise enough for any 32-bit
/// quotient. For a uniform divisor, adding a half moves the dividend so far from any multiple that
/// multiplying by the reciprocal is precise enough too.
Value* divide_as_doubles(WarpBuilder& builder, Value* dividends, Value* divisor, bool is_signed) {
  const auto to_double = [&](Value* integer) {
    Type* const type = integer->getType()->getWithNewType(builder.getDoubleTy());
    return is_signed ? builder.CreateSIToFP(integer, type) : builder.CreateUIToFP(integer, type);
  };
  Value* const exact = to_double(dividends);
  Value* quotients = nullptr;
  if (divisor->getType()->isVectorTy()) {
    quotients = builder.CreateFDiv(exact, to_double(divisor));
  } else {
    Value* const half = ConstantFP::get(exact->getType(), 0.5);
    quotients = builder.CreateFMul(
        builder.CreateFAdd(exact, is_signed ? builder.CreateCopySign(half, exact) : half),
        builder.splat(
            builder.CreateFDiv(ConstantFP::get(builder.getDoubleTy(), 1), to_double(divisor))));
  }
  return is_signed ? builder.CreateFPToSI(quotients, dividends->getType())
                   : builder.CreateFPToUI(quotients, dividends->getType());
}

Value* widen_division(Widener& widener, BinaryOperator& division) {
  WarpBuilder& builder = widener.builder;
  const unsigned width = division.getType()->getIntegerBitWidth();
  if (width > 64) return nullptr;
  const Instruction::BinaryOps opcode = division.getOpcode();
  Value* const divisor = division.getOperand(1);
  Value* const dividends = widener.vector_of(division.getOperand(0));
  Value* const divisors = widener.vector_of(divisor);
  // LLVM turns a division by such a constant into multiplications and shifts.
  const auto* const constant = dyn_cast<ConstantInt>(divisor);
  if (constant && !constant->isZero() && !constant->isMinusOne() &&
      (width <= 32 || constant->getValue().isPowerOf2()))
    return builder.CreateBinOp(opcode, dividends, divisors);

  const auto in_32_bits = [&](bool is_signed) {
    const auto narrow = [&](Value* value) {
      return builder.CreateIntCast(value, value->getType()->getWithNewBitWidth(32), is_signed);
    };
    const bool is_uniform = widener.shapes.of(divisor).is_uniform();
    Value* result =
        divide_as_doubles(builder, narrow(dividends),
                          narrow(is_uniform ? widener.base_of(divisor) : divisors), is_signed);
    if (opcode == Instruction::SRem || opcode == Instruction::URem)
      result = builder.CreateSub(narrow(dividends), builder.CreateMul(result, narrow(divisors)));
    return builder.CreateIntCast(result, dividends->getType(), is_signed);
  };
  if (width <= 32) return in_32_bits(opcode == Instruction::SDiv || opcode == Instruction::SRem);
  Value* const are_large = builder.to_bits(
      builder.CreateIsNotNull(builder.CreateLShr(builder.CreateOr(dividends, divisors), 31)));
  return builder.if_else(
      builder.CreateIsNull(builder.CreateAnd(are_large, builder.active)),
      [&] { return in_32_bits(true); }, [&] { return widener.by_lanes(division); });
}

/// Emits a saturating conversion by hand, since LLVM would convert the lanes one by one.
Value* convert_saturating(WarpBuilder& builder, Value* reals, Type* type, bool is_signed) {
  const unsigned width = type->getScalarSizeInBits();
  const double end = std::ldexp(1.0, static_cast<int>(is_signed ? width - 1 : width));
  const auto real = [&](double value) { return ConstantFP::get(reals->getType(), value); };
  Value* below = Constant::getNullValue(type);
  if (is_signed)
    below = builder.CreateSelect(builder.CreateFCmpUNO(reals, reals), below,
                                 ConstantInt::get(type, APInt::getSignedMinValue(width)));
  Value* const converted =
      is_signed ? builder.CreateFPToSI(reals, type) : builder.CreateFPToUI(reals, type);
  return builder.CreateSelect(
      builder.CreateFCmpOGE(reals, real(end)),
      ConstantInt::get(type,
                       is_signed ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width)),
      builder.CreateSelect(builder.CreateFCmpOGE(reals, real(is_signed ? -end : 0)), converted,
                           below));
}

Value* widen_intrinsic(Widener& widener, IntrinsicInst& site) {
  const Intrinsic::ID intrinsic = site.getIntrinsicID();
  // LLVM would expand a vector ldexp or powi into 32 calls in a row.
  if (!isTriviallyVectorizable(intrinsic) || intrinsic == Intrinsic::ldexp ||
      intrinsic == Intrinsic::powi)
    return nullptr;
  SmallVector<Value*> arguments;
  for (const Use& argument : site.args()) {
    const bool stays_scalar =
        isVectorIntrinsicWithScalarOpAtArg(intrinsic, argument.getOperandNo(), nullptr);
    arguments.push_back(stays_scalar ? widener.base_of(argument) : widener.vector_of(argument));
  }
  Type* const type = WarpBuilder::wide(site.getType());
  if ((intrinsic == Intrinsic::fptosi_sat || intrinsic == Intrinsic::fptoui_sat) &&
      arguments[0]->getType()->getScalarSizeInBits() >= 32 && type->getScalarSizeInBits() <= 64)
    return convert_saturating(widener.builder, arguments[0], type,
                              intrinsic == Intrinsic::fptosi_sat);
  return widener.builder.CreateIntrinsic(type, intrinsic, arguments);
}

/// Sleef_cinz_sinf1_u10purec has the twins Sleef_cinz_sinf8_u10avx and so on, with the same
/// results.
Value* widen_math(Widener& widener, CallInst& site) {
  WarpBuilder& builder = widener.builder;
  StringRef name = site.getCalledOperand()->getName();
  if (!name.starts_with("Sleef_cinz_") || !name.consume_back("purec")) return nullptr;
  const auto [function, error] = name.rsplit("1_");
  const unsigned lanes = 8 * builder.unit.bytes / site.getType()->getScalarSizeInBits();
  // What is left in an idle lane might send the whole vector down a slow path.
  const SmallVector<Value*> arguments(map_range(site.args(), [&](Value* argument) {
    return builder.fill_inactive(widener.vector_of(argument),
                                 ConstantFP::get(argument->getType(), 1));
  }));
  SmallVector<Value*> results;
  for (unsigned first = 0; first < warp_lanes; first += lanes) {
    const SmallVector<Value*> parts(
        map_range(arguments, [&](Value* each) { return builder.slice(each, first, lanes); }));
    CallInst* const part =
        call(builder, (function + Twine(lanes) + "_" + error + builder.unit.sleef_suffix).str(),
             parts, parts[0]->getType());
    part->setDoesNotAccessMemory();
    results.push_back(part);
  }
  return builder.concatenate(results);
}

}  // namespace

Value* widen_arithmetic(Widener& widener, Instruction& instruction) {
  if (!VectorType::isValidElementType(instruction.getType())) return nullptr;
  if (instruction.isIntDivRem()) return widen_division(widener, cast<BinaryOperator>(instruction));
  if (auto* const site = dyn_cast<IntrinsicInst>(&instruction))
    return widen_intrinsic(widener, *site);
  if (auto* const site = dyn_cast<CallInst>(&instruction)) return widen_math(widener, *site);
  if (!isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst,
           GetElementPtrInst>(instruction) ||
      instruction.getOpcode() == Instruction::FRem)
    return nullptr;

  Instruction* const wide = instruction.clone();
  wide->mutateType(WarpBuilder::wide(instruction.getType()));
  wide->dropPoisonGeneratingAnnotations();
  wide->dropUnknownNonDebugMetadata();
  // The field of a struct has to be named by a scalar, and a condition may be one.
  const bool may_mix =
      isa<GetElementPtrInst>(wide) && any_of(instruction.operands(), [&](const Value* each) {
        return !widener.shapes.of(each).is_uniform();
      });
  for (Use& operand : wide->operands()) {
    const bool may_stay = may_mix || (isa<SelectInst>(wide) && operand.getOperandNo() == 0);
    operand.set(may_stay && widener.shapes.of(operand).is_uniform() ? widener.base_of(operand)
                                                                    : widener.vector_of(operand));
  }
  widener.builder.Insert(wide);
  return folded(*wide);
}

}  // namespace ferry::compiler
// NOLINTEND(misc-no-recursion)
