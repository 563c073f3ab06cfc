#pragma once

#include "compiler/observe/accesses.hpp"

namespace ferry::compiler {

/// A scalar or a vector within a value. Each has a taint of its own.
struct Leaf {
  std::uint64_t offset;
  std::uint64_t bytes;
};

SmallVector<Leaf, 1> leaves_of(Type* type, const DataLayout& layout);

/// Emits the code that computes taints, and remembers the taint of each value so far. A "sound"
/// value is one with no taint. A "rough" taint has the right origin, but not yet the right bytes.
class TaintBuilder : public IRBuilder<> {
 public:
  using Taints = SmallVector<Value*, 1>;

  explicit TaintBuilder(Function& function)
      : IRBuilder<>(function.getContext()), layout_(function.getDataLayout()) {}

  Value* sound() { return getInt32(0); }
  static bool is_sound(const Value* taint) {
    return isa<Constant>(taint) && cast<Constant>(taint)->isNullValue();
  }
  std::uint64_t bytes_of(Type* type) const { return layout_.getTypeStoreSize(type); }
  SmallVector<Leaf, 1> leaves(Type* type) const { return leaves_of(type, layout_); }

  void set(const Value& value, Taints taints) { known_[&value] = {std::move(taints), false}; }
  /// Records the taint of an arithmetic result, all of whose bytes are tainted if any operand is.
  /// `worst` is the largest of the operands' taints.
  void set_computed(const Value& value, Value* worst);
  bool is_computed(const Value* value) const { return known_.lookup(value).is_rough; }

  /// Returns the value's exact taints, one for each leaf.
  Taints of(Value* value);
  /// Returns one rough taint for the whole value, which is cheaper than of(). Only its origin and
  /// its unset bit are meaningful.
  Value* roughly_of(const Value* value);
  Value* worst_of(User::op_range operands);
  Value* worse(Value* a, Value* b);
  /// Turns a rough taint into an exact one that marks all `bytes` bytes as computed.
  Value* spread(Value* rough, std::uint64_t bytes);
  /// Returns `taint`, but drops a NaN's taint if `chosen` is not a NaN. A select or a minimum may
  /// have been written precisely to discard the NaN.
  Value* unless_stale(Value* taint, Value& chosen);
  Value* shifted(Value* taint, Value* bits, std::uint64_t result_bytes);

 private:
  struct Known {
    Taints taints;
    /// A chain of arithmetic needs only the worst taint so far, which is spread at its end.
    bool is_rough;
  };

  const DataLayout& layout_;
  DenseMap<const Value*, Known> known_;
};

/// Computes the taint of an instruction whose result depends only on its operands.
void taint_operation(TaintBuilder& builder, Instruction& operation);

}  // namespace ferry::compiler
