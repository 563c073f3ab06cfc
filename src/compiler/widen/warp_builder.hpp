#pragma once

#include <llvm/Analysis/TargetFolder.h>

#include "compiler/widen/operations.hpp"

namespace ferry::compiler {

/// What the processor's vectors can do.
struct VectorUnit {
  unsigned bytes;
  /// The narrowest element of a masked load or store, and of a gather or a scatter. 16 if it has
  /// none.
  unsigned least_masked;
  unsigned least_gathered;
  unsigned least_scattered;
  /// Whether a masked store costs no more than a plain one.
  bool has_mask_registers;
  /// How the names of SLEEF's functions for it end.
  const char* sleef_suffix;
};

/// Nothing if the processor's are too poor to be of use.
std::optional<VectorUnit> vector_unit_of(const Settings& settings);

/// Marks the memory of WarpBuilder::scratch().
constexpr const char* scratch_metadata = "ferry.scratch";

/// Writes code that works on vectors of 32 lanes.
class WarpBuilder : public IRBuilder<TargetFolder> {
 public:
  WarpBuilder(Function& function, const VectorUnit& vectors);

  const VectorUnit& unit;
  /// An i32 with a bit for each lane that the code is for. Code runs only when some bit is set. In
  /// the other lanes, a value may be anything, poison too.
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

  /// Between a vector of i1 and an integer with a bit for each lane.
  Value* to_bits(Value* flags);
  Value* to_flags(Value* bits, Type* element);
  /// `chosen` in those lanes, and `other` in the rest.
  Value* blend(Value* lanes, Value* chosen, Value* other);
  Value* are_all_active() { return CreateICmpEQ(active, getInt32(~0U)); }
  /// The vector with `filler` in the lanes that are not active.
  Value* fill_inactive(Value* vector, Value* filler);
  /// Applies one of LLVM's vector reductions to the active lanes.
  Value* reduce_active(Intrinsic::ID reduction, Value* vector);

  /// A variable of the function's, which LLVM will later keep in a register.
  AllocaInst* variable(Type* type);
  /// Room for any vector. All who ask for one number get the same.
  Value* scratch(unsigned number);

  /// Each of these writes the code of an arm, and returns its value or else null.
  using Arm = function_ref<Value*()>;
  enum class Odds { even, likely };
  Value* if_else(Value* condition, Arm then, Arm otherwise, Odds odds = Odds::likely);
  void when(Value* condition, function_ref<void()> then);
  /// `round` writes the body, and returns the condition for going round again.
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
  /// A vector of i1 or of i24 would be packed.
  Value* padded(Value* value) const;

  WarpBuilder* builder_;
  Type* element_;
  Type* stored_;
  Value* memory_;
};

}  // namespace ferry::compiler
