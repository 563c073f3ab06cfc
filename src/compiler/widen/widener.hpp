#pragma once

#include "compiler/widen/shapes.hpp"
#include "compiler/widen/warp_builder.hpp"

namespace ferry::compiler {

/// What a value of the draft has become.
struct WideValue {
  /// Unless it is varying. Both are the same unless it differs by row.
  std::array<Value*, 2> bases{};
  /// Of a shape that is not exact: whether the offsets hold this time. Null if they are taken to.
  Value* guard = nullptr;
  /// Null if it is to be made from the others when it is needed.
  Value* vector = nullptr;
  /// A varying phi of i1 has this instead, with a bit for each lane.
  Value* bits = nullptr;
};

/// Turns the instructions of a draft into code for a warp, and knows what each has become.
class Widener {
 public:
  Widener(const Draft& source, const Shapes& found, Function& function, const VectorUnit& unit)
      : draft(source), shapes(found), builder(function, unit) {}

  const Draft& draft;
  const Shapes& shapes;
  WarpBuilder builder;
  /// Whether every row has an active lane, or else repeats one that has.
  bool are_rows_valid = true;

  /// All of it but its phis and its terminator.
  void widen(BasicBlock& block);
  void define(const Value& value, const WideValue& wide) { values_[&value] = wide; }

  unsigned rows() const { return warp_lanes / draft.row_lanes(); }
  Value* base_of(Value* value, unsigned row = 0) const;
  Value* guard_of(const Value* value) const { return values_.lookup(value).guard; }
  Value* known_bits_of(const Value* value) const { return values_.lookup(value).bits; }
  Value* vector_of(Value* value);
  /// An integer with a bit for each active lane of the row.
  Value* active_in(unsigned row);
  /// Of two addresses, the row's own, or the other's if the row has no active lane.
  Value* valid_address(std::array<Value*, 2> addresses, unsigned row);
  /// The vectors of all rows, as one.
  Value* by_rows(function_ref<Value*(unsigned row)> vector_for);

  /// Runs a copy of the instruction for each active lane in turn, and returns the vector of their
  /// results. `rewrite` may put other code in the place of the copy, and returns its result.
  Value* by_lanes(Instruction& instruction, function_ref<Value*(Instruction&)> rewrite = nullptr);

 private:
  void widen(Instruction& instruction);
  WideValue compute_bases(Instruction& instruction);
  Instruction* copy_for_row(Instruction& instruction, unsigned row) const;
  void copy_bases(Instruction& instruction, WideValue& wide);
  void extend_bases(CastInst& extension, WideValue& wide);
  void divide_bases(Instruction& instruction, const Division& division, WideValue& wide);
  void choose_bases(SelectInst& choice, WideValue& wide);
  /// The vector that the bases and the offsets make.
  Value* spread(std::array<Value*, 2> bases, const Shape& shape);
  Value* compute_vector(Instruction& instruction);

  DenseMap<const Value*, WideValue> values_;
  /// The vectors that vector_of() has made, for as long as code goes into the same block.
  DenseMap<std::pair<const Value*, const BasicBlock*>, Value*> made_;
};

// Each of these gives the vector of an instruction's results, or null if it has none.

/// Also null if there is no better way than lane by lane.
Value* widen_arithmetic(Widener& widener, Instruction& instruction);
Value* widen_load_or_store(Widener& widener, Instruction& access);
Value* widen_atomic(Widener& widener, Instruction& atomic);
/// This gives a scalar if the result is uniform.
Value* widen_collective(Widener& widener, CallInst& site);

/// After the block has been widened. `loop` is the innermost one that it is in, if any.
void prefetch_for_later_warps(Widener& widener, BasicBlock& block, const Loop* loop);

/// An i32 with a bit for each lane in which the condition holds.
Value* lanes_where(Widener& widener, Value& condition);

/// Writes the whole function, once its parameters and its active lanes are defined.
void widen_control_flow(Widener& widener, const ControlFlow& flow);

}  // namespace ferry::compiler
