#pragma once

#include <map>

#include "compiler/widen/widener.hpp"

namespace ferry::compiler {

/// The values of the draft that a loop over lanes reads and writes.
class LaneValues {
 public:
  explicit LaneValues(Widener& widener) : widener_(widener) {}

  // Before the loop.
  void add_input(Value* value);
  void add_output(const Value* value);
  /// After those, scratch memory that none of them has.
  Value* more_scratch() const {
    return widener_.builder.scratch(static_cast<unsigned>(spilled_.size()));
  }

  // Within it.
  Value* in_lane(Value* input, Value* lane) const;
  /// Of an instruction whose operands are all inputs.
  Instruction* copy_for_lane(const Instruction& instruction, Value* lane) const;

  const SpilledVector& operator[](const Value* output) const { return spilled_.at(output); }

 private:
  void add(const Value* value, Value* vector);

  Widener& widener_;
  std::map<const Value*, SpilledVector> spilled_;
};

}  // namespace ferry::compiler
