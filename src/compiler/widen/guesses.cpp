#include "compiler/widen/guesses.hpp"

namespace ferry::compiler {
namespace {

/// Whether an operand that counts up from lane to lane usually makes the result do so.
bool keeps_counting(const Instruction& instruction) {
  return isa<GetElementPtrInst, CastInst, PHINode, SelectInst, FreezeInst, MinMaxIntrinsic>(
             instruction) ||
         instruction.isBitwiseLogicOp() ||
         is_contained<unsigned>(
             {Instruction::Add, Instruction::Sub, Instruction::SRem, Instruction::URem},
             instruction.getOpcode());
}

bool is_quotient(const Instruction& instruction) {
  return is_contained<unsigned>(
      {Instruction::SDiv, Instruction::UDiv, Instruction::LShr, Instruction::AShr},
      instruction.getOpcode());
}

}  // namespace

Spread guess_spread(const Value& address, const Shapes& shapes) {
  const auto counts_up = [&](const Value& value) {
    return has_source(
        value,
        [&](const Instruction& each) {
          return !shapes.of(&each).is_flat() && keeps_counting(each);
        },
        [&](const Value& each) { return shapes.of(&each).has_stride(1); });
  };
  if (counts_up(address)) return Spread::consecutive;
  // A load by neighbours from one address gives them one value, too.
  const auto is_lanes_own = [&](const Value& each) {
    const Shape& shape = shapes.of(&each);
    return shape.offset(1) != 0 ||
           (shape.is_varying && isa<CallInst, AtomicRMWInst, AtomicCmpXchgInst>(each) &&
            !isa<IntrinsicInst>(each));
  };
  const auto spreads = [&](const Instruction& each) {
    return shapes.of(&each).is_varying && !(is_quotient(each) && counts_up(*each.getOperand(0)));
  };
  return has_source(address, spreads, is_lanes_own) ? Spread::scattered : Spread::equal;
}

bool walks_through_an_array(const Value& address, const Loop& loop) {
  const auto adds = [&](const Instruction& each) {
    return loop.contains(&each) &&
           (isa<GetElementPtrInst, CastInst>(each) || each.getOpcode() == Instruction::Add ||
            each.getOpcode() == Instruction::Or);
  };
  return has_source(address, adds, [&](const Value& each) {
    const auto* const phi = dyn_cast<PHINode>(&each);
    if (!phi || phi->getParent() != loop.getHeader()) return false;
    const auto* const next =
        dyn_cast<Instruction>(phi->getIncomingValueForBlock(loop.getLoopLatch()));
    const auto* const step =
        next && adds(*next) ? dyn_cast<ConstantInt>(*std::prev(next->op_end())) : nullptr;
    return step && step->getValue().abs().ule(16);
  });
}

}  // namespace ferry::compiler
