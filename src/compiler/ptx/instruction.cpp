#include "compiler/ptx/instruction.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::compiler::ptx {
namespace {

/// In the source, the statement's own operands are %0, %1 and so on.
std::string quoted(const Operand& named) {
  return "'" + (named.name.starts_with('$') ? "%" + named.name.substr(1) : named.name) + "'";
}

}  // namespace

Op::Op(const Statement& statement, const Registers& registers, Instruction& before)
    : IRBuilder(&before),
      statement_(statement),
      registers_(registers),
      modifiers_(statement.modifiers.begin(), statement.modifiers.end()) {}

void Op::finish() const {
  if (!modifiers_.empty())
    throw Malformed{(name() + " has no modifier ." + modifiers_.front() + " here").str()};
  if (operands_taken_ < operand_count()) throw Malformed{"it has too many operands"};
}

bool Op::take(StringRef modifier) {
  auto* const found = find(modifiers_, modifier);
  return found != modifiers_.end() && modifiers_.erase(found);
}

std::optional<unsigned> Op::take_any(Names modifiers) {
  const auto* const found = find_if(modifiers, [&](StringRef each) { return take(each); });
  if (found == modifiers.end()) return {};
  return static_cast<unsigned>(found - modifiers.begin());
}

unsigned Op::take_one(Names modifiers) {
  if (const std::optional<unsigned> index = take_any(modifiers)) return *index;
  throw Malformed{"it needs ." + join(modifiers, " or .")};
}

StringRef Op::take_first(Names modifiers) {
  const auto* const found = std::ranges::find_first_of(modifiers_, modifiers);
  if (found == modifiers_.end()) take_one(modifiers);
  return take_prefixed(*found);
}

StringRef Op::take_prefixed(StringRef prefix) {
  const auto* const found =
      find_if(modifiers_, [&](StringRef each) { return each.starts_with(prefix); });
  const StringRef modifier = found == modifiers_.end() ? "" : *found;
  take(modifier);
  return modifier;
}

DataType Op::take_type() {
  for (const StringRef modifier : modifiers_) {
    if (const std::optional<DataType> type = type_named(modifier); type && take(modifier))
      return *type;
  }
  throw Malformed{modifiers_.empty() ? "its type is missing"
                                     : ("." + modifiers_.back() + " is not a type").str()};
}

std::optional<ferry_sim::Rounding> Op::take_rounding() {
  const std::optional<unsigned> index = take_any({"rn", "rz", "rp", "rm"});
  return index ? std::optional(static_cast<ferry_sim::Rounding>(*index)) : std::nullopt;
}

bool Op::has_real_type() const {
  return any_of(modifiers_,
                [](StringRef each) { return type_named(each).value_or(word_type).is_real(); });
}

const Operand& Op::operand(std::size_t i) {
  if (i >= operand_count()) throw Malformed{"it has too few operands"};
  operands_taken_ = std::max(operands_taken_, i + 1);
  return statement_.operands[i];
}

unsigned Op::bits_of(const Operand& named) const {
  const AllocaInst* const variable = registers_.find(named.name);
  return variable ? variable->getAllocatedType()->getIntegerBitWidth() : 0;
}

void Op::check_width(const Operand& named, DataType type, Fit fit) const {
  if (named.kind != Operand::Kind::name) throw Malformed{"an operand has to be a register"};
  const unsigned bits = bits_of(named);
  if (bits == 0) throw Malformed{quoted(named) + " is not declared"};
  if (bits == type.bits || (bits > type.bits && fit == Fit::or_wider)) return;
  const auto describe = [](unsigned count) {
    return count == 1 ? "a predicate" : std::to_string(count) + " bits";
  };
  throw Malformed{quoted(named) + " holds " + describe(bits) + ", where it needs " +
                  describe(type.bits)};
}

Value* Op::read_literal(const Operand& literal, DataType type) {
  if (literal.kind == Operand::Kind::integer && !type.is_real())
    return getInt(APInt(64, literal.number).trunc(type.bits));
  if (literal.kind == Operand::Kind::integer || type.is_narrow() || type.bits < 32)
    throw Malformed{"a constant is not of the instruction's type"};
  Value* const bits = getIntN(literal.is_single ? 32 : 64, literal.number);
  Value* const real = CreateBitCast(bits, literal.is_single ? getFloatTy() : getDoubleTy());
  return CreateBitCast(CreateFPCast(real, type.bits == 32 ? getFloatTy() : getDoubleTy()),
                       llvm_type(type));
}

Value* Op::read(const Operand& source, DataType type, Fit fit) {
  if (source.kind == Operand::Kind::integer || source.kind == Operand::Kind::real)
    return read_literal(source, type);
  AllocaInst* const variable = registers_.find(source.name);
  Value* bits = variable ? nullptr : read_special_register(*this, source.name, source.selector);
  if (!bits) {
    check_width(source, type, fit);
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): check_width refuses an undeclared name.
    bits = CreateLoad(variable->getAllocatedType(), variable);
  }
  bits = resize(bits, type.bits);
  return CreateBitCast(source.is_negated ? CreateNot(bits) : bits, llvm_type(type));
}

ArrayRef<Operand> Op::items_of(std::size_t i, std::size_t count) {
  const Operand& whole = operand(i);
  const ArrayRef<Operand> items =
      whole.kind == Operand::Kind::vector ? ArrayRef(whole.items) : ArrayRef(whole);
  if (items.size() == count) return items;
  throw Malformed{("operand " + Twine(i + 1) + " needs " + Twine(count) + " registers, and has " +
                   Twine(items.size()))
                      .str()};
}

Values Op::read_each(std::size_t i, std::size_t count, DataType type, Fit fit) {
  return Values(
      map_range(items_of(i, count), [&](const Operand& each) { return read(each, type, fit); }));
}

std::uint64_t Op::read_constant(std::size_t i) {
  if (operand(i).kind != Operand::Kind::integer)
    throw Malformed{"operand " + std::to_string(i + 1) + " has to be a constant"};
  return operand(i).number;
}

void Op::write(DataType type, Value* value, Value* second) {
  const Operand& target = operand(0);
  if (!second || target.kind != Operand::Kind::pair) return write(target, type, value);
  write(target.items[0], type, value);
  write(target.items[1], predicate_type, second);
}

void Op::write(const Operand& target, DataType type, Value* value, Fit fit) {
  if (target.kind == Operand::Kind::sink) return;
  check_width(target, type, fit);
  CreateStore(resize(CreateBitCast(value, getIntNTy(type.bits)), bits_of(target), type.is_signed()),
              registers_.find(target.name));
}

void Op::write_each(DataType type, ArrayRef<Value*> values, Fit fit) {
  for (const auto& [target, value] : zip_equal(items_of(0, values.size()), values))
    write(target, type, value, fit);
}

Type* Op::llvm_type(DataType type) {
  if (!type.is_real() || type.is_narrow()) return getIntNTy(type.bits);
  return type.bits == 32 ? getFloatTy() : getDoubleTy();
}

Value* Op::clamp(Value* integer, DataType type) {
  const unsigned bits = integer->getType()->getIntegerBitWidth();
  const APInt most = APInt::getLowBitsSet(bits, type.is_signed() ? type.bits - 1 : type.bits);
  return maximum(minimum(integer, getInt(most), true),
                 getInt(type.is_signed() ? ~most : APInt(bits, 0)), true);
}

Value* Op::piece(Value* integer, unsigned index, unsigned bits) {
  return resize(CreateLShr(integer, std::uint64_t{index} * bits), bits);
}

Value* Op::concatenate(ArrayRef<Value*> pieces) {
  const auto each = static_cast<unsigned>(pieces[0]->getType()->getPrimitiveSizeInBits());
  const unsigned bits = each * static_cast<unsigned>(pieces.size());
  Value* whole = getIntN(bits, 0);
  for (const auto& [index, value] : enumerate(pieces))
    whole = CreateOr(CreateShl(resize(CreateBitCast(value, getIntNTy(each)), bits), index * each),
                     whole);
  return whole;
}

Value* Op::local_array(Type* element, unsigned count) {
  BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  AllocaInst* const array =
      IRBuilder<>(&entry, entry.begin()).CreateAlloca(ArrayType::get(element, count));
  array->setAlignment(Align(count * element->getScalarSizeInBits() / 8));
  return array;
}

void Op::when(Value* condition, function_ref<void()> then) {
  Instruction* const next = &*GetInsertPoint();
  SetInsertPoint(SplitBlockAndInsertIfThen(condition, next, false));
  then();
  SetInsertPoint(next);
}

}  // namespace ferry::compiler::ptx
