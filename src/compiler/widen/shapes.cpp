#include "compiler/widen/shapes.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

namespace ferry::compiler {
namespace {

/// Knowing more bits would be of no use, and with this limit sums of low bits cannot overflow.
constexpr unsigned most_known_bits = 30;

const Shape varying{.is_varying = true};
const Shape uniform{};

void know_only(Shape& shape, unsigned bits) {
  shape.known_bits = std::min({shape.known_bits, bits, most_known_bits});
  shape.low_bits &= maskTrailingOnes<std::uint64_t>(shape.known_bits);
}

/// Wraps the offsets to the type's width, so that equal shapes compare equal.
Shape fitted(Shape shape, const Type& type) {
  const unsigned width = type.isIntegerTy() ? type.getIntegerBitWidth() : 64;
  if (shape.is_varying || (width > 64 && (!shape.offsets.empty() || !shape.is_exact())))
    return varying;
  for (std::int64_t& offset : shape.offsets)
    offset = SignExtend64(static_cast<std::uint64_t>(offset), width);
  if (all_of(shape.offsets, [](std::int64_t offset) { return offset == 0; })) shape.offsets.clear();
  know_only(shape, type.isIntegerTy() ? width : 0);
  return shape;
}

/// Returns the shape of a choice between two values, where all lanes of a row choose alike.
Shape either(Shape a, const Shape& b) {
  if (a.is_varying || b.is_varying || a.offsets != b.offsets) return varying;
  a.differs_by_row |= b.differs_by_row;
  a.doubts |= b.doubts;
  know_only(a, std::min(b.known_bits, static_cast<unsigned>(countr_zero(a.low_bits ^ b.low_bits))));
  return a;
}

/// Applies a function to the known bits of each lane.
Shape with_low_bits(Shape shape, unsigned known_bits,
                    function_ref<std::int64_t(std::int64_t)> function) {
  const auto result_for = [&](std::int64_t offset) {
    return static_cast<std::uint64_t>(
        function(static_cast<std::int64_t>(shape.low_bits + static_cast<std::uint64_t>(offset))));
  };
  const std::uint64_t first = result_for(0);
  for (std::int64_t& offset : shape.offsets)
    offset = static_cast<std::int64_t>(result_for(offset) - first);
  shape.low_bits = first;
  know_only(shape, known_bits);
  return shape;
}

}  // namespace

std::optional<Division> as_division(const Instruction& instruction) {
  if (!isa<BinaryOperator>(instruction)) return std::nullopt;
  const unsigned opcode = instruction.getOpcode();
  Value* const dividend = instruction.getOperand(0);
  if (instruction.isIntDivRem())
    return Division{dividend, instruction.getOperand(1),
                    opcode == Instruction::URem || opcode == Instruction::SRem};
  const auto* const constant = dyn_cast<ConstantInt>(instruction.getOperand(1));
  if (!constant) return std::nullopt;
  const APInt& bits = constant->getValue();
  if (opcode == Instruction::And && bits.isMask() && !bits.isAllOnes())
    return Division{dividend, ConstantInt::get(constant->getType(), bits + 1), true};
  if ((opcode == Instruction::LShr || opcode == Instruction::AShr) && bits.ult(bits.getBitWidth()))
    return Division{dividend,
                    ConstantInt::get(constant->getType(), APInt(bits.getBitWidth(), 1) << bits),
                    false};
  return std::nullopt;
}

bool Shape::has_stride(std::int64_t step) const {
  return !offsets.empty() && all_of(enumerate(offsets), [&](const auto& lane) {
    return lane.value() == step * static_cast<std::int64_t>(lane.index());
  });
}

bool Shape::differs_only_below(unsigned bits) const {
  if (is_varying || !is_exact() || bits > known_bits) return false;
  const std::uint64_t first = low_bits & maskTrailingOnes<std::uint64_t>(bits);
  return all_of(offsets, [&](std::int64_t each) {
    return (first + static_cast<std::uint64_t>(each)) >> bits == 0;
  });
}

Shapes::Shapes(const Draft& draft, ControlFlow& flow)
    : row_lanes_(draft.row_lanes()), layout_(draft.function().getDataLayout()) {
  const Shape by_row{.differs_by_row = row_lanes_ < warp_lanes};
  Shape counting = by_row;
  counting.offsets = to_vector<0>(seq<std::int64_t>(row_lanes_));
  shapes_[draft.index(Draft::Index::y)] = by_row;
  shapes_[draft.index(Draft::Index::z)] = by_row;
  shapes_[draft.index(Draft::Index::rank)] = counting;
  counting.known_bits = Log2_32(row_lanes_);
  shapes_[draft.index(Draft::Index::x)] = counting;
  shapes_[draft.index(Draft::Index::lane)] = counting;

  // A shape only ever gets less exact, so this ends.
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (BasicBlock* const block : flow.order()) {
      for (const Instruction& instruction : *block) has_changed |= update(instruction, flow);
      const auto* const branch = dyn_cast<BranchInst>(block->getTerminator());
      if (branch && branch->isConditional() && !of(branch->getCondition()).is_uniform())
        has_changed |= flow.diverge_at(*block);
    }
  }
}

const Shape& Shapes::of(const Value* value) const {
  const auto found = shapes_.find(value);
  return found != shapes_.end() ? found->second : uniform;
}

bool Shapes::update(const Instruction& instruction, const ControlFlow& flow) {
  const auto old = shapes_.find(&instruction);
  if (instruction.getType()->isVoidTy() || (old != shapes_.end() && old->second.is_varying))
    return false;
  const bool mixes_lanes = isa<PHINode>(instruction) && flow.is_join(*instruction.getParent());
  Shape shape = mixes_lanes ? varying : fitted(infer(instruction), *instruction.getType());
  if (shape.is_flat()) know_only(shape, 0);
  if (old != shapes_.end()) shape = either(shape, old->second);
  if (old != shapes_.end() && shape == old->second) return false;
  shapes_[&instruction] = std::move(shape);
  return true;
}

/// Returns the value's shape. For a flat value it takes the known bits from LLVM, which finds more.
Shape Shapes::with_known_bits(const Value& value) const {
  Shape shape = of(&value);
  if (!shape.is_flat() || !value.getType()->isIntegerTy()) return shape;
  const KnownBits bits = computeKnownBits(&value, layout_);
  shape.known_bits = (bits.Zero | bits.One).countr_one();
  shape.low_bits = bits.One.zextOrTrunc(64).getZExtValue();
  know_only(shape, most_known_bits);
  return shape;
}

Shape Shapes::infer(const Instruction& instruction) const {
  if (const auto* const phi = dyn_cast<PHINode>(&instruction)) return infer_phi(*phi);
  if (is_once_for_a_warp(instruction)) return uniform;
  if (collective_of(instruction) != Collective::none)
    return infer_collective(cast<CallInst>(instruction));
  if (!is_function_of_operands(instruction)) return varying;
  if (const auto* const choice = dyn_cast<SelectInst>(&instruction)) return infer_select(*choice);

  const auto shapes =
      map_range(instruction.operands(), [&](const Value* each) { return &of(each); });
  if (any_of(shapes, std::mem_fn(&Shape::is_varying))) return varying;
  const bool differs_by_row = any_of(shapes, std::mem_fn(&Shape::differs_by_row));
  if (all_of(shapes, std::mem_fn(&Shape::is_flat))) {
    // A row that has no active lane must not divide by zero.
    const bool may_trap = instruction.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction);
    return differs_by_row && may_trap ? varying : Shape{.differs_by_row = differs_by_row};
  }
  Shape shape = varying;
  if (const auto* const step = dyn_cast<GetElementPtrInst>(&instruction)) {
    shape = infer_address(*step);
  } else if (const auto* const operation = dyn_cast<BinaryOperator>(&instruction)) {
    shape = infer_binary(*operation);
    if (const std::optional<Division> division = as_division(*operation);
        division && shape.is_varying)
      shape = infer_division(*division);
  } else if (const auto* const conversion = dyn_cast<CastInst>(&instruction)) {
    shape = infer_cast(*conversion);
  } else if (const auto* const comparison = dyn_cast<ICmpInst>(&instruction)) {
    shape = infer_comparison(*comparison);
  } else if (isa<FreezeInst>(instruction)) {
    shape = of(instruction.getOperand(0));
  }
  shape.differs_by_row = differs_by_row;
  return shape;
}

Shape Shapes::infer_phi(const PHINode& phi) const {
  std::optional<Shape> shape;
  for (const Value* const incoming : phi.incoming_values()) {
    // On the first pass, a value that comes along a loop's back edge has no shape yet.
    if (isa<UndefValue>(incoming) || (isa<Instruction>(incoming) && !shapes_.contains(incoming)))
      continue;
    shape = shape ? either(*shape, of(incoming)) : of(incoming);
  }
  return shape.value_or(uniform);
}

Shape Shapes::infer_collective(const CallInst& site) const {
  const auto if_uniform = [&](std::initializer_list<unsigned> arguments) {
    return all_of(arguments, [&](unsigned i) { return of(site.getArgOperand(i)).is_uniform(); })
               ? uniform
               : varying;
  };
  switch (collective_of(site)) {
    case Collective::count_votes:
    case Collective::converge: return uniform;
    case Collective::ballot:
    case Collective::reduce: return if_uniform({0});
    case Collective::shuffle: return if_uniform({0, 2});
    default: return varying;
  }
}

Shape Shapes::infer_address(const GetElementPtrInst& step) const {
  SmallMapVector<Value*, APInt, 4> indices;
  APInt constant(64, 0);
  if (!step.collectOffset(layout_, 64, indices, constant)) return varying;
  Shape shape = of(step.getPointerOperand());
  for (const auto& [index, scale] : indices) {
    if (!of(index).is_flat() && !index->getType()->isIntegerTy(64)) return varying;
    shape = sum(shape, of(index), scale.getSExtValue());
  }
  return shape;
}

Shape Shapes::infer_binary(const BinaryOperator& operation) const {
  const Shape a = with_known_bits(*operation.getOperand(0));
  const auto* const disjoint = dyn_cast<PossiblyDisjointInst>(&operation);
  const auto* const constant = dyn_cast<ConstantInt>(operation.getOperand(1));
  const Instruction::BinaryOps opcode = operation.getOpcode();
  // An `or` that is a sum in the active lanes is computed as one. See copy_bases().
  if (opcode == Instruction::Add || opcode == Instruction::Sub ||
      (disjoint && disjoint->isDisjoint()))
    return sum(a, with_known_bits(*operation.getOperand(1)), opcode == Instruction::Sub ? -1 : 1);
  if (const Shape& other = of(operation.getOperand(1));
      opcode == Instruction::Mul && a.offsets.empty() && other.offsets.empty())
    return {.doubts = a.doubts | other.doubts};
  if (!constant || constant->getBitWidth() > 64) return varying;

  const std::int64_t b = constant->getSExtValue();
  if (operation.isShift() && constant->uge(constant->getBitWidth())) return varying;
  const Shape zero{.known_bits = most_known_bits};
  if (opcode == Instruction::Mul) return sum(zero, a, b);
  if (opcode == Instruction::Shl) return sum(zero, a, std::int64_t{1} << b);
  if (!a.is_exact()) return varying;

  // The unknown bits are the same in all lanes, but for a carry into them. That does no harm if the
  // operation treats all those bits alike.
  const bool has_no_carry = a.differs_only_below(a.known_bits);
  const std::int64_t high = b >> a.known_bits;
  if (opcode == Instruction::And && (has_no_carry || high == 0 || high == -1))
    return with_low_bits(a, a.known_bits, [&](std::int64_t x) { return x & b; });
  if (opcode == Instruction::Or && (has_no_carry || high == 0))
    return with_low_bits(a, a.known_bits, [&](std::int64_t x) { return x | b; });
  if (opcode == Instruction::Xor && (has_no_carry || high == 0 || high == -1))
    return with_low_bits(a, a.known_bits, [&](std::int64_t x) { return x ^ b; });
  if (operation.isShift() && has_no_carry && a.known_bits < constant->getBitWidth()) {
    const unsigned left = a.known_bits - std::min(a.known_bits, static_cast<unsigned>(b));
    return with_low_bits(a, left, [&](std::int64_t x) { return x >> b; });
  }
  return varying;
}

/// Assumes that a row's lanes have the same quotient. A kernel often splits its one index into a
/// row and a column, and then combines them again into neighbouring addresses.
Shape Shapes::infer_division(const Division& division) const {
  const Shape& dividend = of(division.dividend);
  if ((dividend.doubts & Shape::overflow) || dividend.least_offset() < 0 ||
      dividend.greatest_offset() > 1 << 16 ||
      division.dividend->getType()->getIntegerBitWidth() < 32 || !of(division.divisor).is_flat())
    return varying;
  // With a small divisor, too many rows of lanes would reach across a multiple of it.
  const auto reach = static_cast<std::uint64_t>(dividend.greatest_offset());
  const auto* const constant = dyn_cast<ConstantInt>(division.divisor);
  if (constant && constant->getValue().ule(8 * reach) &&
      constant->getValue().urem(bit_ceil(reach + 1)) != 0)
    return varying;
  return {.offsets = division.is_remainder ? dividend.offsets : SmallVector<std::int64_t, 0>(),
          .doubts = dividend.doubts | Shape::quotient};
}

Shape Shapes::infer_select(const SelectInst& choice) const {
  const Shape& condition = of(choice.getCondition());
  if (!condition.is_flat()) return varying;
  Shape shape = either(of(choice.getTrueValue()), of(choice.getFalseValue()));
  // gpu_division() selects the quotient unless the divisor is zero. The guard can check that too,
  // so the select keeps the quotient's shape.
  for (const Value* const side : {choice.getFalseValue(), choice.getTrueValue()}) {
    if (shape.is_varying && (of(side).doubts & Shape::quotient)) shape = of(side);
  }
  shape.differs_by_row |= condition.differs_by_row;
  return shape;
}

Shape Shapes::infer_cast(const CastInst& conversion) const {
  Shape shape = of(conversion.getOperand(0));
  if (isa<TruncInst>(conversion) || conversion.isNoopCast(layout_))
    return conversion.getType()->isIntOrPtrTy() ? shape : varying;
  if (!isa<ZExtInst, SExtInst>(conversion)) return varying;
  const unsigned width = conversion.getSrcTy()->getIntegerBitWidth();
  if (shape.offsets.empty() || shape.cannot_wrap(width)) return shape;
  const std::int64_t reach = std::max(-(shape.least_offset() / 2), shape.greatest_offset() / 2);
  if (width != 32 || reach >= 1 << 27) return varying;
  // Lanes that are all known not to be negative cannot lie on both sides of a wrap.
  if (isa<SExtInst>(conversion)) shape.doubts |= Shape::overflow;
  if (isa<ZExtInst>(conversion) && !conversion.hasNonNeg()) shape.doubts |= Shape::wrap;
  return shape;
}

/// `threadIdx.x < 64` is the same for a whole warp, since no warp has lanes on both sides of 64.
Shape Shapes::infer_comparison(const ICmpInst& comparison) const {
  const bool is_swapped = of(comparison.getOperand(0)).is_flat();
  const Shape& lanes = of(comparison.getOperand(is_swapped ? 1 : 0));
  const Shape bound = with_known_bits(*comparison.getOperand(is_swapped ? 0 : 1));
  const CmpInst::Predicate test =
      is_swapped ? comparison.getSwappedPredicate() : comparison.getPredicate();
  if (!bound.is_flat() || comparison.isEquality()) return varying;
  const bool is_below = ICmpInst::isLT(test) || ICmpInst::isGE(test);
  const std::uint64_t first_above = bound.low_bits + (is_below ? 0 : 1);
  const unsigned bits =
      std::min({lanes.known_bits, bound.known_bits, static_cast<unsigned>(countr_zero(first_above)),
                comparison.getOperand(0)->getType()->getScalarSizeInBits() - 1});
  return lanes.differs_only_below(bits) ? uniform : varying;
}

/// a + b * factor
Shape Shapes::sum(Shape a, const Shape& b, std::int64_t factor) const {
  const auto add = [&](auto x, auto y) {
    return static_cast<std::uint64_t>(x) +
           static_cast<std::uint64_t>(y) * static_cast<std::uint64_t>(factor);
  };
  a.offsets.resize(row_lanes_);
  for (unsigned lane = 0; lane < row_lanes_; ++lane)
    a.offsets[lane] = static_cast<std::int64_t>(add(a.offsets[lane], b.offset(lane)));
  a.doubts |= b.doubts;
  a.low_bits = add(a.low_bits, b.low_bits);
  know_only(a,
            b.known_bits + static_cast<unsigned>(countr_zero(static_cast<std::uint64_t>(factor))));
  return a;
}

}  // namespace ferry::compiler
