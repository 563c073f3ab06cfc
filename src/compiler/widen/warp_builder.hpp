#pragma once

#include <llvm/Analysis/TargetFolder.h>

#include "compiler/widen/operations.hpp"

namespace ferry::compiler {

/// What the processor's vectors can do.
struct VectorUnit {
  unsigned bytes;
  /// The smallest element size, in bytes, for a masked load or store, a gather and a scatter. Each
  /// is 16 if the processor has no such instruction.
  unsigned least_masked;
  unsigned least_gathered;
  unsigned least_scattered;
  /// Whether a masked store costs no more than a plain one.
  bool has_mask_registers;
  /// The suffix of the names of SLEEF's functions for this instruction set.
  const char* sleef_suffix;
};

/// Returns nullopt if the target's vectors are too limited for widening.
std::optional<VectorUnit> vector_unit_of(const Settings& settings);

/// Marks the memory of WarpBuilder::scratch().
constexpr const char* scratch_metadata = "ferry.scratch";

/// Writes code that works on vectors of 32 lanes.
class WarpBuilder : public IRBuilder<TargetFolder> {
 public:
  WarpBuilder(Function& function, const VectorUnit& vectors);

  const VectorUnit& unit;
  /// An i32 with a bit for each active lane. Code runs only when some bit is set. In an inactive
  /// lane, a value may be anything, even poison.
  Value* active = nullptr;

  static VectorType* wide(Type* element, unsigned lanes = warp_lanes) {
    return FixedVectorType::get(element, lanes);
  }
  Value* splat(Value* scalar, unsigned lanes = warp_lanes) {
    return CreateVectorSplat(lanes, scalar);
  }
  /// A constant vector with `number(lane)` in each lane.
  static Constant* numbers(Type* element, unsigned lanes,
                           function_ref<std::int64_t(unsigned)> number);
  Value* slice(Value* vector, unsigned first, unsigned lanes);
  Value* concatenate(ArrayRef<Value*> vectors);

  /// These convert between a vector of i1 and an integer with a bit for each lane.
  Value* to_bits(Value* flags);
  Value* to_flags(Value* bits, Type* element);
  /// Returns a vector with `chosen` in the lanes whose bits are set in `lanes`, and `other`
  /// elsewhere.
  Value* blend(Value* lanes, Value* chosen, Value* other);
  Value* are_all_active() { return CreateICmpEQ(active, getInt32(~0U)); }
  /// The vector with `filler` in the lanes that are not active.
  Value* fill_inactive(Value* vector, Value* filler);
  /// Applies one of LLVM's vector reductions to the active lanes.
  Value* reduce_active(Intrinsic::ID reduction, Value* vector);

  /// Adds a local variable to the function, which LLVM will later promote to a register.
  AllocaInst* variable(Type* type);
  /// Returns scratch memory that can hold any vector. Calls with the same number share the memory.
  Value* scratch(unsigned number);

  /// A callback that emits one arm of a branch, and returns the arm's value, or null if it has
  /// none.
  using Arm = function_ref<Value*()>;
  enum class Odds { even, likely };
  Value* if_else(Value* condition, Arm then, Arm otherwise, Odds odds = Odds::likely);
  void when(Value* condition, function_ref<void()> then);
  /// Emits a do-while loop. `round` emits the body, and returns the condition for repeating it.
  BranchInst* repeat(Arm round);
  /// A loop over the active lanes, lowest first.
  void for_each_lane(function_ref<void(Value* lane)> body);

  BasicBlock* new_block() { return BasicBlock::Create(getContext(), "", &function_); }

 private:
  Function& function_;
  SmallVector<Value*> scratch_;
};

/// A vector that lies in scratch memory, where code can get at one lane by its number.
class SpilledVector {
 public:
  SpilledVector(WarpBuilder& builder, unsigned scratch_number, Value* vector);

  Value* get(Value* lane) const;
  void set(Value* lane, Value* value) const;
  Value* reload() const;

 private:
  /// Extends integer elements to a power-of-two number of bytes. A vector of i1 or i24 would be
  /// bit-packed in memory.
  Value* padded(Value* value) const;

  WarpBuilder* builder_;
  Type* element_;
  Type* stored_;
  Value* memory_;
};

}  // namespace ferry::compiler
