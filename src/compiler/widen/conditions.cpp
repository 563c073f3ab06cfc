// A condition as an i32 with a bit for each lane, which is what a branch needs. The commonest ones
// compare a thread's index with a bound, and need no vector at all.
//
//   %i < %n, where the lanes have %i = BASE, BASE + 1, ...      the lowest %n - BASE bits
#include <llvm/IR/PatternMatch.h>

#include "compiler/widen/widener.hpp"

namespace ferry::compiler {
namespace {

using namespace PatternMatch;

/// How deeply `&&` and `||` may nest before a condition is computed with vectors instead.
constexpr unsigned deepest = 8;

bool compares_counting_lanes(const Value& value, const Shapes& shapes) {
  const auto* const comparison = dyn_cast<ICmpInst>(&value);
  if (!comparison || !comparison->getOperand(0)->getType()->isIntegerTy() ||
      comparison->getOperand(0)->getType()->getIntegerBitWidth() < 8)
    return false;
  const auto is_in_order = [](const Shape& lanes, const Shape& bound) {
    return !lanes.is_varying && lanes.is_exact() && lanes.has_stride(1) && bound.is_flat();
  };
  const Shape& left = shapes.of(comparison->getOperand(0));
  const Shape& right = shapes.of(comparison->getOperand(1));
  return is_in_order(left, right) || is_in_order(right, left);
}

/// Returns a bit for each lane l of a row for which `base + l` passes `test` against `bound`. The
/// sum may wrap round.
Value* compare_row(WarpBuilder& builder, CmpInst::Predicate test, Value* base, Value* bound,
                   unsigned row_lanes) {
  Type* const type = base->getType();
  const auto lanes_below = [&](Value* count) {
    Value* const few =
        builder.CreateBinaryIntrinsic(Intrinsic::umin, count, ConstantInt::get(type, row_lanes));
    return builder.CreateTrunc(
        builder.CreateNot(builder.CreateShl(builder.getInt64(~0ULL),
                                            builder.CreateZExtOrTrunc(few, builder.getInt64Ty()))),
        builder.getInt32Ty());
  };
  // The lane that equals the bound, and the one that has the type's least value.
  Value* const at_bound = builder.CreateSub(bound, base);
  const APInt least = ICmpInst::isSigned(test)
                          ? APInt::getSignedMinValue(type->getIntegerBitWidth())
                          : APInt::getZero(type->getIntegerBitWidth());
  Value* const at_least = builder.CreateSub(builder.getInt(least), base);

  const bool is_opposite = test == CmpInst::ICMP_NE || ICmpInst::isGT(test) || ICmpInst::isGE(test);
  if (is_opposite) test = CmpInst::getInversePredicate(test);
  Value* lanes = builder.getInt32(0);
  if (test != CmpInst::ICMP_EQ) {
    Value* const before_bound = lanes_below(at_bound);
    Value* const from_least = builder.CreateNot(lanes_below(at_least));
    lanes = builder.CreateSelect(builder.CreateICmpULE(at_least, at_bound),
                                 builder.CreateAnd(before_bound, from_least),
                                 builder.CreateOr(before_bound, from_least));
  }
  if (CmpInst::isTrueWhenEqual(test))
    lanes = builder.CreateOr(lanes, builder.CreateAdd(lanes_below(at_bound), builder.getInt32(1)));
  return is_opposite ? builder.CreateNot(lanes) : lanes;
}

// NOLINTBEGIN(misc-no-recursion): no deeper than `deepest`.
bool has_scalar_part(Value& condition, const Widener& widener, unsigned depth) {
  Value* a = nullptr;
  Value* b = nullptr;
  if (depth < deepest && match(&condition, m_LogicalOp(m_Value(a), m_Value(b))))
    return has_scalar_part(*a, widener, depth + 1) || has_scalar_part(*b, widener, depth + 1);
  return widener.shapes.of(&condition).is_flat() || widener.known_bits_of(&condition) ||
         compares_counting_lanes(condition, widener.shapes);
}

Value* bits_of(Widener& widener, Value& condition, unsigned depth) {
  WarpBuilder& builder = widener.builder;
  if (Value* const known = widener.known_bits_of(&condition)) return known;
  const unsigned row_lanes = widener.draft.row_lanes();
  const auto by_rows = [&](function_ref<Value*(unsigned row)> lanes_of) {
    Value* bits = builder.getInt32(0);
    for (unsigned row = 0; row < widener.rows(); ++row) {
      // A row with no active lane may have poison.
      Value* const lanes =
          builder.CreateAnd(builder.CreateFreeze(lanes_of(row)), ~0U >> (warp_lanes - row_lanes));
      bits = builder.CreateOr(builder.CreateShl(lanes, std::uint64_t{row} * row_lanes), bits);
    }
    return bits;
  };
  if (widener.shapes.of(&condition).is_flat())
    return by_rows([&](unsigned row) {
      return builder.CreateSExt(widener.base_of(&condition, row), builder.getInt32Ty());
    });
  if (compares_counting_lanes(condition, widener.shapes)) {
    const auto& comparison = cast<ICmpInst>(condition);
    const bool is_swapped = widener.shapes.of(comparison.getOperand(0)).is_flat();
    return by_rows([&](unsigned row) {
      return compare_row(
          builder, is_swapped ? comparison.getSwappedPredicate() : comparison.getPredicate(),
          widener.base_of(comparison.getOperand(is_swapped ? 1 : 0), row),
          widener.base_of(comparison.getOperand(is_swapped ? 0 : 1), row), row_lanes);
    });
  }
  Value* a = nullptr;
  Value* b = nullptr;
  if (has_scalar_part(condition, widener, depth) &&
      match(&condition, m_LogicalOp(m_Value(a), m_Value(b)))) {
    Value* const first = bits_of(widener, *a, depth + 1);
    return builder.CreateBinOp(
        match(&condition, m_LogicalAnd()) ? Instruction::And : Instruction::Or, first,
        bits_of(widener, *b, depth + 1));
  }
  return builder.to_bits(widener.vector_of(&condition));
}
// NOLINTEND(misc-no-recursion)

}  // namespace

Value* lanes_where(Widener& widener, Value& condition) { return bits_of(widener, condition, 0); }

}  // namespace ferry::compiler
