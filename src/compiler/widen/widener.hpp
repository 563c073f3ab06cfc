#pragma once

#include "compiler/widen/shapes.hpp"
#include "compiler/widen/warp_builder.hpp"

namespace ferry::compiler {

/// The widened form of one value of the draft.
struct WideValue {
  /// The scalar base of each row, unless the value is varying. The two are the same unless the
  /// shape differs by row.
  std::array<Value*, 2> bases{};
  /// For a shape that is not exact, the run-time condition that its offsets hold. Null if they are
  /// assumed to.
  Value* guard = nullptr;
  /// Null if the vector is to be built from the other members when it is needed.
  Value* vector = nullptr;
  /// A varying phi of i1 has this in place of `vector`: an integer with a bit for each lane.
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
  /// Whether each row's base is safe to use, because the row has an active lane or repeats one that
  /// has.
  bool are_rows_valid = true;

  /// Widens all of the block's instructions except its phis and its terminator.
  void widen(BasicBlock& block);
  void define(const Value& value, const WideValue& wide) { values_[&value] = wide; }

  unsigned rows() const { return warp_lanes / draft.row_lanes(); }
  Value* base_of(Value* value, unsigned row = 0) const;
  Value* guard_of(const Value* value) const { return values_.lookup(value).guard; }
  Value* known_bits_of(const Value* value) const { return values_.lookup(value).bits; }
  Value* vector_of(Value* value);
  /// An integer with a bit for each active lane of the row.
  Value* active_in(unsigned row);
  /// Returns the row's own address, or the other row's if this row has no active lane.
  Value* valid_address(std::array<Value*, 2> addresses, unsigned row);
  /// Calls `vector_for` for each row, and concatenates the results.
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
  /// Caches the vectors that vector_of() has built. Each is reused only within the same basic
  /// block.
  DenseMap<std::pair<const Value*, const BasicBlock*>, Value*> made_;
};

// Each of these emits an instruction's widened form, and returns the vector of its results, or null
// if it has no result.

/// This also returns null if the instruction has no vector form, and has to be done lane by lane.
Value* widen_arithmetic(Widener& widener, Instruction& instruction);
Value* widen_load_or_store(Widener& widener, Instruction& access);
Value* widen_atomic(Widener& widener, Instruction& atomic);
/// This gives a scalar if the result is uniform.
Value* widen_collective(Widener& widener, CallInst& site);

/// Emits prefetches for the memory that later warps are likely to use. Call it after widening the
/// block. `loop` is the innermost loop that contains the block, or null.
void prefetch_for_later_warps(Widener& widener, BasicBlock& block, const Loop* loop);

/// An i32 with a bit for each lane in which the condition holds.
Value* lanes_where(Widener& widener, Value& condition);

/// Writes the whole function, once its parameters and its active lanes are defined.
void widen_control_flow(Widener& widener, const ControlFlow& flow);

}  // namespace ferry::compiler
