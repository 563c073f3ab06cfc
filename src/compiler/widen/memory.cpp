// Loads and stores, by the shape of their addresses. The best way that applies is taken:
//
//   neighbours, known here          one masked load or store for each row
//   neighbours, as it turns out     one for each 8 lanes, behind a test of the indices
//   a short, fixed pattern          two wide loads and a shuffle
//   anything                        a gather or a scatter, or else a loop over the lanes
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/widen/guesses.hpp"
#include "compiler/widen/widener.hpp"

namespace ferry::compiler {
namespace {

using Rows = std::array<Value*, 2>;

/// Addresses as `bases[row] + scale * indices[lane]`, which is what a gather takes. Indices of 32
/// bits make it half as long.
struct Indexed {
  Rows bases;
  Value* indices;
  std::int64_t scale;
};

class WideAccess {
 public:
  WideAccess(Widener& widener, Instruction& access)
      : widener_(widener),
        builder_(widener.builder),
        access_(access),
        address_(address_of(access)),
        type_(getLoadStoreType(&access)),
        bytes_(static_cast<unsigned>(access.getDataLayout().getTypeStoreSize(type_))),
        row_lanes_(widener.draft.row_lanes()),
        place_(place_of(*address_)) {}

  Value* write() {
    const Shape& shape = widener_.shapes.of(address_);
    if (!VectorType::isValidElementType(type_)) return by_lanes();
    if (shape.is_uniform()) return store_last_lane();
    if (!has_single_bit(bytes_) ||
        access_.getDataLayout().getTypeSizeInBits(type_) != std::uint64_t{8} * bytes_)
      return by_lanes();
    if (shape.is_varying) return indexed();

    const bool is_a_guess = shape.doubts & Shape::quotient;
    const auto otherwise = [&] { return is_a_guess ? scattered(find_indexed_form()) : by_lanes(); };
    // An index into local or shared memory is small, so only an inactive lane's can have wrapped,
    // and no guard is needed for that.
    Value* const guard =
        place_ == Place::anywhere || is_a_guess ? widener_.guard_of(address_) : nullptr;
    Value* const holds = guard ? builder_.CreateFreeze(guard) : builder_.getTrue();
    const Rows bases{widener_.base_of(address_, 0), widener_.base_of(address_, 1)};
    if (shape.has_stride(bytes_))
      return builder_.if_else(
          holds, [&] { return contiguous(bases); }, otherwise);
    if (!is_short_pattern(shape)) return indexed();
    if (place_ != Place::anywhere || shape.offsets.empty())
      return builder_.if_else(
          holds, [&] { return load_pattern(valid(bases), shape); }, otherwise);
    return builder_.if_else(
        builder_.CreateAnd(holds, builder_.are_all_active()),
        [&] { return load_pattern(bases, shape); }, otherwise);
  }

 private:
  bool is_load() const { return isa<LoadInst>(access_); }
  Value* by_lanes() { return widener_.by_lanes(access_); }
  Rows valid(const Rows& starts) {
    return {widener_.valid_address(starts, 0), widener_.valid_address(starts, 1)};
  }
  Value* row_of(Value* vector, unsigned row) {
    return builder_.slice(vector, row * row_lanes_, row_lanes_);
  }
  Value* stored_in(unsigned row) { return row_of(widener_.vector_of(access_.getOperand(0)), row); }
  Value* flags_of(unsigned row) { return builder_.to_flags(widener_.active_in(row), type_); }
  Constant* zeros() const { return Constant::getNullValue(WarpBuilder::wide(type_, row_lanes_)); }

  /// All lanes store to one address. The last active lane's value wins, as if they had taken turns.
  Value* store_last_lane() {
    Value* const stored = access_.getOperand(0);
    Value* value = nullptr;
    if (widener_.shapes.of(stored).is_uniform()) {
      value = widener_.base_of(stored);
    } else {
      Value* const above =
          builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, builder_.active, builder_.getTrue());
      value = builder_.CreateExtractElement(
          widener_.vector_of(stored), builder_.CreateSub(builder_.getInt32(warp_lanes - 1), above));
    }
    builder_.CreateAlignedStore(value, widener_.base_of(address_), Align());
    return nullptr;
  }

  Value* contiguous(const Rows& starts) {
    const VectorUnit& unit = builder_.unit;
    const bool has_masks = bytes_ >= unit.least_masked && bytes_ <= 8;
    if (place_ != Place::anywhere && is_load()) return unmasked(valid(starts));
    if (has_masks && (is_load() || unit.has_mask_registers)) return masked(starts);
    return builder_.if_else(
        builder_.are_all_active(), [&] { return unmasked(starts); },
        [&] {
          return place_ != Place::anywhere ? store_blended(valid(starts))
                 : has_masks               ? store_vector_by_vector(starts)
                                           : by_lanes();
        });
  }

  Value* unmasked(const Rows& starts) {
    return widener_.by_rows([&](unsigned row) -> Value* {
      if (is_load()) return builder_.CreateAlignedLoad(zeros()->getType(), starts[row], Align());
      builder_.CreateAlignedStore(stored_in(row), starts[row], Align());
      return nullptr;
    });
  }

  Value* masked(const Rows& starts) {
    return widener_.by_rows([&](unsigned row) -> Value* {
      if (is_load())
        return builder_.CreateMaskedLoad(zeros()->getType(), starts[row], Align(), flags_of(row),
                                         zeros());
      builder_.CreateMaskedStore(stored_in(row), starts[row], Align(), flags_of(row));
      return nullptr;
    });
  }

  /// A masked store is many times slower than a plain one on AMD's processors, and where a block's
  /// rows are short, most of a warp's vectors are either full or empty.
  Value* store_vector_by_vector(const Rows& starts) {
    const unsigned lanes = builder_.unit.bytes / bytes_;
    Value* const values = widener_.vector_of(access_.getOperand(0));
    for (unsigned first = 0; first < warp_lanes; first += lanes) {
      Value* const start =
          builder_.CreateConstGEP1_32(type_, starts[first / row_lanes_], first % row_lanes_);
      Value* const part = builder_.slice(values, first, lanes);
      Value* const active = builder_.CreateTrunc(builder_.CreateLShr(builder_.active, first),
                                                 builder_.getIntNTy(lanes));
      const auto in_part = [&] {
        builder_.when(builder_.CreateIsNotNull(active), [&] {
          builder_.CreateMaskedStore(part, start, Align(), builder_.to_flags(active, type_));
        });
        return nullptr;
      };
      builder_.if_else(
          builder_.CreateIsNull(builder_.CreateNot(active)),
          [&] { return builder_.CreateAlignedStore(part, start, Align()), nullptr; }, in_part);
    }
    return nullptr;
  }

  Value* store_blended(const Rows& starts) {
    return widener_.by_rows([&](unsigned row) -> Value* {
      // If it were not volatile, LLVM would make a masked store of this, which is slow on AMD's
      // processors.
      Value* const before =
          builder_.CreateAlignedLoad(zeros()->getType(), starts[row], Align(), true);
      builder_.CreateAlignedStore(builder_.CreateSelect(flags_of(row), stored_in(row), before),
                                  starts[row], Align());
      return nullptr;
    });
  }

  /// Returns whether this is a load whose lanes lie close together at fixed offsets, such as every
  /// second element, or one field of an array of float4.
  bool is_short_pattern(const Shape& shape) const {
    constexpr std::int64_t most_stride = 4;
    const std::int64_t most_bytes = most_stride * row_lanes_ * bytes_;
    return is_load() &&
           all_of(shape.offsets,
                  [&](std::int64_t offset) {
                    return offset % bytes_ == 0 && offset > -most_bytes && offset < most_bytes;
                  }) &&
           shape.greatest_offset() - shape.least_offset() < most_bytes;
  }

  /// Loads two windows, which may overlap, that cover every lane's element, and shuffles them.
  Value* load_pattern(const Rows& bases, const Shape& shape) {
    const auto place_of_offset = [&](std::int64_t offset) {
      return static_cast<int>((offset - shape.least_offset()) / bytes_);
    };
    const int span = place_of_offset(shape.greatest_offset()) + 1;
    const int window = static_cast<int>(bit_floor(static_cast<unsigned>(span)));
    SmallVector<int> picks;
    for (unsigned lane = 0; lane < row_lanes_; ++lane) {
      const int place = place_of_offset(shape.offset(lane));
      picks.push_back(place < window ? place : place + 2 * window - span);
    }
    return widener_.by_rows([&](unsigned row) {
      const auto load_from = [&](std::int64_t first) {
        const auto offset = static_cast<std::uint64_t>(shape.least_offset() + first * bytes_);
        return builder_.CreateAlignedLoad(
            WarpBuilder::wide(type_, static_cast<unsigned>(window)),
            builder_.CreatePtrAdd(bases[row], builder_.getInt64(offset)), Align());
      };
      Value* const lower = load_from(0);
      return builder_.CreateShuffleVector(lower, load_from(span - window), picks);
    });
  }

  Value* indexed() {
    const std::optional<Indexed> form = find_indexed_form();
    const Spread spread = widener_.shapes.of(address_).is_varying
                              ? guess_spread(*address_, widener_.shapes)
                              : Spread::scattered;
    if (form && spread == Spread::consecutive && bytes_ % form->scale == 0)
      return try_runs(*form, bytes_ / form->scale);
    if (form && spread == Spread::equal && is_load()) return try_runs(*form, 0);
    return scattered(form);
  }

  /// Emits one plain access for each run of 8 lanes, behind a test that all lanes are active and
  /// that the indices in each run go up by `step`. If the test fails, it gathers or scatters.
  Value* try_runs(const Indexed& form, std::int64_t step) {
    constexpr unsigned run = 8;
    Type* const type = form.indices->getType()->getScalarType();
    SmallVector<int> firsts;
    for (unsigned lane = 0; lane < warp_lanes; ++lane)
      firsts.push_back(static_cast<int>(lane - lane % run));
    Value* expected = builder_.CreateShuffleVector(form.indices, firsts);
    if (step != 0) {
      // A run must not wrap round.
      const APInt last_first =
          APInt::getSignedMaxValue(type->getIntegerBitWidth()) - std::uint64_t{run} * bytes_;
      expected = builder_.CreateAdd(
          builder_.CreateBinaryIntrinsic(Intrinsic::smin, expected,
                                         builder_.splat(builder_.getInt(last_first))),
          WarpBuilder::numbers(type, warp_lanes, [&](unsigned lane) { return lane % run * step; }));
    }
    Value* const agree = builder_.CreateAnd(
        builder_.to_bits(builder_.CreateICmpEQ(form.indices, expected)), builder_.active);
    const auto by_runs = [&]() -> Value* {
      SmallVector<Value*> parts;
      for (unsigned first = 0; first < warp_lanes; first += run) {
        Value* const start =
            addresses(form.bases[first / row_lanes_],
                      builder_.CreateExtractElement(form.indices, first), form.scale);
        if (!is_load()) {
          builder_.CreateAlignedStore(
              builder_.slice(widener_.vector_of(access_.getOperand(0)), first, run), start,
              Align());
        } else if (step == 0) {
          parts.push_back(builder_.splat(builder_.CreateAlignedLoad(type_, start, Align()), run));
        } else {
          parts.push_back(
              builder_.CreateAlignedLoad(WarpBuilder::wide(type_, run), start, Align()));
        }
      }
      return is_load() ? builder_.concatenate(parts) : nullptr;
    };
    return builder_.if_else(
        builder_.CreateICmpEQ(agree, builder_.getInt32(~0U)), by_runs,
        [&] { return scattered(form); }, WarpBuilder::Odds::even);
  }

  Value* addresses(Value* base, Value* indices, std::int64_t scale) {
    return builder_.CreateGEP(
        ArrayType::get(builder_.getInt8Ty(), static_cast<std::uint64_t>(scale)), base,
        builder_.CreateSExt(indices, indices->getType()->getWithNewBitWidth(64)));
  }

  Value* scattered(const std::optional<Indexed>& form) {
    const VectorUnit& unit = builder_.unit;
    if (bytes_ > 8 || bytes_ < (is_load() ? unit.least_gathered : unit.least_scattered))
      return by_lanes();
    return widener_.by_rows([&](unsigned row) -> Value* {
      Value* const pointers =
          form ? addresses(form->bases[row], row_of(form->indices, row), form->scale)
               : row_of(widener_.vector_of(address_), row);
      // LLVM takes a gather apart unless its elements are aligned, though the processor does not
      // care.
      if (is_load())
        return builder_.CreateMaskedGather(zeros()->getType(), pointers, Align(bytes_),
                                           flags_of(row), zeros());
      builder_.CreateMaskedScatter(stored_in(row), pointers, Align(bytes_), flags_of(row));
      return nullptr;
    });
  }

  /// Splits the address into bases and indices. Returns nullopt if the lanes have pointers of their
  /// own, such as ones that they have loaded.
  std::optional<Indexed> find_indexed_form() {
    SmallMapVector<Value*, APInt, 4> terms;
    APInt constant(64, 0);
    Value* root = address_;
    for (; !widener_.shapes.of(root).is_flat();
         root = cast<GEPOperator>(root)->getPointerOperand()) {
      const auto* const step = dyn_cast<GEPOperator>(root);
      if (!step || !step->collectOffset(access_.getDataLayout(), 64, terms, constant))
        return std::nullopt;
    }
    Indexed form{};
    for (unsigned row = 0; row < 2; ++row) {
      Value* offset = builder_.getInt(constant);
      for (const auto& [index, scale] : terms) {
        if (widener_.shapes.of(index).is_flat())
          offset = builder_.CreateAdd(offset, scaled(widener_.base_of(index, row), scale, 64));
      }
      form.bases[row] = builder_.CreatePtrAdd(widener_.base_of(root, row), offset);
    }
    terms.remove_if([&](const auto& term) { return widener_.shapes.of(term.first).is_flat(); });
    if (terms.empty()) return std::nullopt;
    if (terms.size() == 1 && terms.front().second.isStrictlyPositive() &&
        terms.front().second.slt(INT32_MAX)) {
      form.scale = terms.front().second.getSExtValue();
      if (narrow_index(terms.front().first, form)) return form;
    }
    // Within local or shared memory, 32 bits hold any offset.
    const unsigned width = place_ == Place::anywhere ? 64 : 32;
    form.scale = 1;
    for (const auto& [index, scale] : terms) {
      Value* const term = scaled(widener_.vector_of(index), scale, width);
      form.indices = form.indices ? builder_.CreateAdd(form.indices, term) : term;
    }
    return form;
  }

  Value* scaled(Value* index, const APInt& scale, unsigned width) {
    Type* const type = index->getType()->getWithNewBitWidth(width);
    return builder_.CreateMul(builder_.CreateSExtOrTrunc(index, type),
                              ConstantInt::get(type, scale.trunc(width)));
  }

  /// If `index` was extended from 32 bits or fewer, gives the form 32-bit indices and returns true.
  bool narrow_index(Value* index, Indexed& form) {
    if (!isa<SExtInst, ZExtInst>(index)) return false;
    const auto* const extension = cast<CastInst>(index);
    const unsigned width = extension->getSrcTy()->getIntegerBitWidth();
    if (width > 32) return false;
    const bool is_signed = isa<SExtInst>(index);
    form.indices = builder_.CreateIntCast(widener_.vector_of(extension->getOperand(0)),
                                          WarpBuilder::wide(builder_.getInt32Ty()), is_signed);
    if (is_signed || width < 32 || extension->hasNonNeg() || place_ != Place::anywhere) return true;
    // A gather's indices are signed, so an unsigned one counts from the middle of its range.
    form.indices = builder_.CreateXor(form.indices, 1U << 31);
    for (Value*& base : form.bases)
      base = builder_.CreatePtrAdd(base,
                                   builder_.getInt64(static_cast<std::uint64_t>(form.scale) << 31));
    return true;
  }

  Widener& widener_;
  WarpBuilder& builder_;
  Instruction& access_;
  Value* address_;
  Type* type_;
  unsigned bytes_;
  unsigned row_lanes_;
  Place place_;
};

}  // namespace

Value* widen_load_or_store(Widener& widener, Instruction& access) {
  return WideAccess(widener, access).write();
}

}  // namespace ferry::compiler
