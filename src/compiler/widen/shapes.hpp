#pragma once

#include "compiler/widen/control_flow.hpp"
#include "compiler/widen/draft.hpp"

namespace ferry::compiler {

/// How a value differs between the lanes of a warp. Unless it is varying, each lane has the value
/// of the first lane of its row, which is called the base, plus an offset that is known here. Then
/// one scalar instruction computes it for a whole row.
///
///   threadIdx.x               offsets 0, 1, 2, ...
///   &floats[threadIdx.x]      offsets 0, 4, 8, ...
///   threadIdx.y               no offsets, but a base for each row
///   floats[threadIdx.x]       varying
struct Shape {
  bool is_varying = false;
  /// The offset of each lane of a row from the base. Empty if all are zero.
  SmallVector<std::int64_t, 0> offsets{};
  bool differs_by_row = false;
  /// The reasons, if any, why the offsets may not hold. Such a shape serves only to choose how
  /// memory is accessed, and any other use has the true vector.
  enum Doubt : std::uint8_t {
    /// A signed index was extended to 64 bits, and is assumed not to have overflowed.
    overflow = 1,
    /// An unsigned index was extended, and may have wrapped round between two lanes. A run-time
    /// guard checks that.
    wrap = 2,
    /// The lanes are assumed to have the same quotient, as they mostly do in `i / width`. A
    /// run-time guard checks that.
    quotient = 4,
  };
  unsigned doubts = 0;
  /// How many of the base's lowest bits are known, and their value.
  unsigned known_bits = 0;
  std::uint64_t low_bits = 0;

  bool operator==(const Shape&) const = default;

  bool is_exact() const { return doubts == 0; }
  /// Returns whether the value is the same in all lanes of a row.
  bool is_flat() const { return !is_varying && is_exact() && offsets.empty(); }
  bool is_uniform() const { return is_flat() && !differs_by_row; }
  std::int64_t offset(unsigned lane) const { return offsets.empty() ? 0 : offsets[lane]; }
  std::int64_t least_offset() const { return offsets.empty() ? 0 : *min_element(offsets); }
  std::int64_t greatest_offset() const { return offsets.empty() ? 0 : *max_element(offsets); }
  /// Whether each lane has `step` more than the one before.
  bool has_stride(std::int64_t step) const;
  /// Returns whether the lanes differ only in their lowest `bits` bits, and those bits are known.
  bool differs_only_below(unsigned bits) const;
  /// Whether no two lanes can lie on both sides of where an integer of that width wraps round.
  bool cannot_wrap(unsigned width) const {
    return known_bits < width && differs_only_below(known_bits);
  }
};

/// A division or a remainder. A right shift or a mask by a constant also counts as one.
struct Division {
  Value* dividend;
  Value* divisor;
  bool is_remainder;
};

std::optional<Division> as_division(const Instruction& instruction);

/// Finds the shape of each value of a draft, and so the branches at which its lanes diverge.
class Shapes {
 public:
  Shapes(const Draft& draft, ControlFlow& flow);

  const Shape& of(const Value* value) const;

 private:
  bool update(const Instruction& instruction, const ControlFlow& flow);
  Shape infer(const Instruction& instruction) const;
  Shape infer_phi(const PHINode& phi) const;
  Shape infer_collective(const CallInst& site) const;
  Shape infer_address(const GetElementPtrInst& step) const;
  Shape infer_binary(const BinaryOperator& operation) const;
  Shape infer_division(const Division& division) const;
  Shape infer_select(const SelectInst& choice) const;
  Shape infer_cast(const CastInst& conversion) const;
  Shape infer_comparison(const ICmpInst& comparison) const;
  Shape sum(Shape a, const Shape& b, std::int64_t factor) const;
  Shape with_known_bits(const Value& value) const;

  unsigned row_lanes_;
  const DataLayout& layout_;
  DenseMap<const Value*, Shape> shapes_;
};

}  // namespace ferry::compiler
