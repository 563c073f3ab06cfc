#pragma once

#include <map>

#include "compiler/widen/widener.hpp"

namespace ferry::compiler {

/// Spills the vectors that a loop over lanes reads and writes, so that it can use one lane at a
/// time.
class LaneValues {
 public:
  explicit LaneValues(Widener& widener) : widener_(widener) {}

  // Call these before emitting the loop.
  void add_input(Value* value);
  void add_output(const Value* value);
  /// Returns scratch memory that no input or output uses. Call it after adding them all.
  Value* more_scratch() const {
    return widener_.builder.scratch(static_cast<unsigned>(spilled_.size()));
  }

  // Call these within the loop.
  Value* in_lane(Value* input, Value* lane) const;
  /// Emits a scalar copy of the instruction for one lane. All its operands must be inputs.
  Instruction* copy_for_lane(const Instruction& instruction, Value* lane) const;

  const SpilledVector& operator[](const Value* output) const { return spilled_.at(output); }

 private:
  void add(const Value* value, Value* vector);

  Widener& widener_;
  std::map<const Value*, SpilledVector> spilled_;
};

}  // namespace ferry::compiler
