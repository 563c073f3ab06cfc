#include "compiler/observe/taint_builder.hpp"

#include "compiler/observe/suspects.hpp"
#include "compiler/observe/unset.hpp"
#include "compiler/passes/records.hpp"

namespace ferry::compiler {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): as deep as members nest.
void add_leaves(SmallVector<Leaf, 1>& leaves, Type* type, std::uint64_t offset,
                const DataLayout& layout) {
  if (auto* const structure = dyn_cast<StructType>(type)) {
    for (const auto& [i, member] : enumerate(structure->elements()))
      add_leaves(
          leaves, member,
          offset + layout.getStructLayout(structure)->getElementOffset(static_cast<unsigned>(i)),
          layout);
  } else if (type->isArrayTy()) {
    Type* const element = type->getArrayElementType();
    for (std::uint64_t i = 0; i < type->getArrayNumElements(); ++i)
      add_leaves(leaves, element, offset + i * layout.getTypeAllocSize(element), layout);
  } else if (type->isSized()) {
    leaves.push_back({offset, layout.getTypeStoreSize(type)});
  }
}

/// The number of the first leaf of the member that the indices lead to.
std::size_t first_leaf_at(const TaintBuilder& builder, Type* type, ArrayRef<unsigned> indices) {
  std::size_t first = 0;
  for (const unsigned index : indices) {
    for (unsigned i = 0; i < index; ++i)
      first += builder.leaves(ExtractValueInst::getIndexedType(type, i)).size();
    type = ExtractValueInst::getIndexedType(type, index);
  }
  return first;
}

/// Recognises how SROA widens the fill of an unset variable: it multiplies the byte by 0x0101...
bool repeats_a_fill(const Instruction& operation) {
  const auto* const wide = dyn_cast<ZExtInst>(operation.getOperand(0));
  return operation.getOpcode() == Instruction::Mul && wide &&
         marker_of(*wide->getOperand(0)) == Marker::unset;
}

/// Returns the taint of an operation that only moves or masks a scalar's bytes, or null for any
/// other.
Value* taint_of_bytes(TaintBuilder& builder, Instruction& operation) {
  const std::uint64_t bytes = builder.bytes_of(operation.getType());
  const auto of = [&](unsigned operand) { return builder.of(operation.getOperand(operand))[0]; };
  const bool is_word = operation.getType()->isIntegerTy() && bytes <= sizeof(std::uint64_t);
  switch (operation.getOpcode()) {
    case Instruction::BitCast:
    case Instruction::Freeze:
    case Instruction::IntToPtr:
    case Instruction::ZExt:
      return operation.getOpcode() == Instruction::ZExt && operation.getType()->isVectorTy()
                 ? nullptr
                 : of(0);
    case Instruction::PtrToInt:
    case Instruction::Trunc:
      return operation.getType()->isVectorTy() ? nullptr
                                               : builder.shifted(of(0), builder.getInt32(0), bytes);
    case Instruction::Shl:
    case Instruction::LShr: {
      if (!is_word) return nullptr;
      Value* const bits = builder.CreateZExtOrTrunc(operation.getOperand(1), builder.getInt32Ty());
      Value* const moved = builder.shifted(
          of(0), operation.getOpcode() == Instruction::Shl ? bits : builder.CreateNeg(bits), bytes);
      Value* const of_amount = builder.roughly_of(operation.getOperand(1));
      if (TaintBuilder::is_sound(of_amount)) return moved;
      return builder.CreateSelect(builder.CreateIsNull(of_amount), moved,
                                  builder.spread(of_amount, bytes));
    }
    case Instruction::And:
    case Instruction::Or: {
      if (!is_word) return nullptr;
      const auto mask = [&](unsigned operand) {
        Value* const value = operation.getOperand(operand);
        return builder.CreateSExt(
            operation.getOpcode() == Instruction::Or ? builder.CreateNot(value) : value,
            builder.getInt64Ty());
      };
      return call(builder, "ferry_taint_and", {of(0), of(1), mask(0), mask(1)},
                  builder.getInt32Ty());
    }
    default: return nullptr;
  }
}

/// Returns the taint of an extract or insert at a constant index of a short vector, or else null.
Value* taint_of_element(TaintBuilder& builder, Instruction& operation) {
  if (!isa<ExtractElementInst, InsertElementInst>(operation)) return nullptr;
  Value* const vector = operation.getOperand(0);
  const auto* const index =
      dyn_cast<ConstantInt>(operation.getOperand(operation.getNumOperands() - 1));
  const std::uint64_t whole = builder.bytes_of(vector->getType());
  if (!index || whole > ferry_sim::most_tainted_bytes) return nullptr;
  const std::uint64_t bytes = builder.bytes_of(vector->getType()->getScalarType());
  const auto start = static_cast<int>(index->getZExtValue() * bytes);
  const auto shifted = [&](Value* taint, int by, std::uint64_t size) {
    return builder.shifted(
        taint, ConstantInt::getSigned(builder.getInt32Ty(), std::int64_t{8} * by), size);
  };
  Value* const before = builder.of(vector)[0];
  if (isa<ExtractElementInst>(operation)) return shifted(before, -start, bytes);
  const ferry_sim::Taint others = ~(ferry_sim::first_bytes(bytes) << start);
  return call(builder, "ferry_taint_join",
              {shifted(builder.CreateAnd(before, others), 0, whole),
               shifted(builder.of(operation.getOperand(1))[0], start, whole)},
              builder.getInt32Ty());
}

/// An untainted zero hides the other factor's taint, as when only one of two integer tiles is
/// padded.
Value* taint_of_product(TaintBuilder& builder, Instruction& product) {
  Value* worst = builder.worst_of(product.operands());
  if (TaintBuilder::is_sound(worst)) return worst;
  for (Value* const factor : product.operands()) {
    if (isa<Constant>(factor)) continue;
    Value* const hides = builder.CreateAnd(builder.CreateIsNull(factor),
                                           builder.CreateIsNull(builder.roughly_of(factor)));
    worst = builder.CreateSelect(hides, builder.sound(), worst);
  }
  return worst;
}

void taint_choice(TaintBuilder& builder, SelectInst& choice) {
  Value* const of_condition =
      builder.unless_stale(builder.roughly_of(choice.getCondition()), choice);
  TaintBuilder::Taints taints;
  for (const auto& [first, second, leaf] :
       zip_equal(builder.of(choice.getTrueValue()), builder.of(choice.getFalseValue()),
                 builder.leaves(choice.getType()))) {
    Value* const chosen =
        first == second ? first : builder.CreateSelect(choice.getCondition(), first, second);
    taints.push_back(builder.worse(chosen, builder.spread(of_condition, leaf.bytes)));
  }
  builder.set(choice, taints);
}

/// Emits a hook that runs if the result is a NaN, so that the checker can tell whether it is a new
/// one. Returns the result's taint.
Value* with_new_nan(TaintBuilder& builder, Instruction& operation, StringRef name, Value* worst) {
  SmallVector<Value*> numbers;
  for (Value* const operand : operation.operands()) {
    if (operand->getType()->isFloatingPointTy() && numbers.size() < 3) numbers.push_back(operand);
  }
  const auto count = static_cast<unsigned>(numbers.size());
  const bool is_float = operation.getType()->isFloatTy() && all_of(numbers, [](const Value* each) {
                          return each->getType()->isFloatTy();
                        });
  Type* const type = is_float ? builder.getFloatTy() : builder.getDoubleTy();
  for (Value*& number : numbers) number = builder.CreateFPCast(number, type);
  numbers.resize(3, ConstantFP::getZero(type));
  Module& module = *operation.getModule();
  const std::string symbol = ("ferry.operation." + name).str();
  Constant* text = module.getNamedGlobal(symbol);
  if (!text) text = builder.CreateGlobalString(name, symbol);
  return call_if(builder, builder.CreateFCmpUNO(&operation, &operation),
                 is_float ? "ferry_observe_nan_of_floats" : "ferry_observe_nan",
                 {worst, text, builder.getInt32(count), numbers[0], numbers[1], numbers[2],
                  blank_site(builder)},
                 worst);
}

}  // namespace

SmallVector<Leaf, 1> leaves_of(Type* type, const DataLayout& layout) {
  SmallVector<Leaf, 1> leaves;
  add_leaves(leaves, type, 0, layout);
  return leaves;
}

void TaintBuilder::set_computed(const Value& value, Value* worst) {
  known_[&value] = {Taints(leaves(value.getType()).size(), worst), true};
}

TaintBuilder::Taints TaintBuilder::of(Value* value) {
  Known known = known_.lookup(value);
  const SmallVector<Leaf, 1> all = leaves(value->getType());
  known.taints.resize(all.size(), sound());
  if (known.is_rough) {
    for (auto [taint, leaf] : zip_equal(known.taints, all)) taint = spread(taint, leaf.bytes);
  }
  return known.taints;
}

Value* TaintBuilder::roughly_of(const Value* value) {
  Value* worst = sound();
  for (Value* const taint : known_.lookup(value).taints) worst = worse(worst, taint);
  return worst;
}

Value* TaintBuilder::worst_of(User::op_range operands) {
  Value* worst = sound();
  for (const Value* const operand : operands) worst = worse(worst, roughly_of(operand));
  return worst;
}

Value* TaintBuilder::worse(Value* a, Value* b) {
  if (is_sound(a) || a == b) return b;
  return is_sound(b) ? a : CreateSelect(CreateICmpUGT(a, b), a, b);
}

Value* TaintBuilder::spread(Value* rough, std::uint64_t bytes) {
  if (is_sound(rough)) return rough;
  Value* const whole =
      CreateOr(CreateAnd(rough, 0xffff0000),
               ferry_sim::make_taint(ferry_sim::computed_mark, ferry_sim::first_bytes(bytes)));
  return CreateSelect(CreateIsNull(rough), rough, whole);
}

Value* TaintBuilder::unless_stale(Value* taint, Value& chosen) {
  if (is_sound(taint) || !chosen.getType()->isFloatingPointTy()) return taint;
  return CreateSelect(CreateOr(CreateIsNeg(taint), CreateFCmpUNO(&chosen, &chosen)), taint,
                      sound());
}

Value* TaintBuilder::shifted(Value* taint, Value* bits, std::uint64_t result_bytes) {
  if (is_sound(taint)) return taint;
  return call(*this, "ferry_taint_shift",
              {taint, bits, getInt32(static_cast<unsigned>(result_bytes))}, getInt32Ty());
}

void taint_operation(TaintBuilder& builder, Instruction& operation) {
  if (auto* const part = dyn_cast<ExtractValueInst>(&operation)) {
    Value* const whole = part->getAggregateOperand();
    return builder.set(*part,
                       TaintBuilder::Taints(
                           ArrayRef(builder.of(whole))
                               .slice(first_leaf_at(builder, whole->getType(), part->getIndices()),
                                      builder.leaves(part->getType()).size())));
  }
  if (auto* const whole = dyn_cast<InsertValueInst>(&operation)) {
    TaintBuilder::Taints taints = builder.of(whole->getAggregateOperand());
    copy(builder.of(whole->getInsertedValueOperand()),
         taints.begin() + first_leaf_at(builder, whole->getType(), whole->getIndices()));
    return builder.set(*whole, taints);
  }
  if (auto* const choice = dyn_cast<SelectInst>(&operation);
      choice && !choice->getCondition()->getType()->isVectorTy())
    return taint_choice(builder, *choice);
  if (repeats_a_fill(operation)) {
    return builder.set(operation,
                       {builder.getInt32(ferry_sim::make_taint(
                           ferry_sim::unset_mark,
                           ferry_sim::first_bytes(builder.bytes_of(operation.getType()))))});
  }
  // Track single bytes only if an operand has an exact taint, or if a run-time mask may hide the
  // tainted bytes. Otherwise the whole result counts as computed.
  const bool may_copy =
      !operation.getType()->isAggregateType() &&
      any_of(operation.operands(), [&](const Value* operand) {
        return !TaintBuilder::is_sound(builder.roughly_of(operand)) &&
               (!builder.is_computed(operand) ||
                (operation.isBitwiseLogicOp() && none_of(operation.operands(), IsaPred<Constant>)));
      });
  Value* copied = may_copy ? taint_of_element(builder, operation) : nullptr;
  if (may_copy && !copied) copied = taint_of_bytes(builder, operation);
  if (copied) return builder.set(operation, {copied});
  if (operation.getOpcode() == Instruction::Mul && operation.getType()->isIntegerTy())
    return builder.set_computed(operation, taint_of_product(builder, operation));
  Value* worst = builder.worst_of(operation.operands());
  if (is_contained<Intrinsic::ID>({Intrinsic::minimumnum, Intrinsic::maximumnum},
                                  intrinsic_of(operation)))
    worst = builder.unless_stale(worst, operation);
  const StringRef maker = maker_of_nans(operation);
  builder.set_computed(operation,
                       maker.empty() ? worst : with_new_nan(builder, operation, maker, worst));
}

}  // namespace ferry::compiler
