// The fields of a float4, or of any small struct, are moved together. Memory has them struct by
// struct and the vectors field by field, so between the two they are transposed.
//
//   p[i].x = a; p[i].y = b;      store (a0 b0 a1 b1 ... a31 b31), &p[first]
//
// If the lanes' addresses are not known here, or some lane is idle, each copies its own struct to
// or from scratch memory, and the transposition works on that.
#include "compiler/widen/structs.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/VectorUtils.h>

#include <map>

#include "compiler/widen/guesses.hpp"
#include "compiler/widen/lanes.hpp"

namespace ferry::compiler {
namespace {

/// Every processor shuffles at full speed within groups of this many bytes of a vector.
constexpr std::int64_t quad = 16;

/// Returns the size of the accessed field, or 0 for a pointer, a bool or any other type that is not
/// combined with its neighbours.
std::int64_t bytes_of_field(const Instruction& access) {
  Type* const type = getLoadStoreType(&access);
  const unsigned bits = type->isVectorTy() ? 0 : type->getScalarSizeInBits();
  return is_contained({8U, 16U, 32U, 64U}, bits) ? bits / 8 : 0;
}

bool pays(ArrayRef<Instruction*> fields, const Shapes& shapes) {
  const Instruction& first = *fields.front();
  const Shape& shape = shapes.of(address_of(first));
  const std::int64_t bytes = bytes_of_field(first) * std::ssize(fields);
  if (fields.size() < 2) return false;
  if (!shape.is_varying)
    return shape.has_stride(bytes) || (bytes == quad && shape.offset(1) >= quad);
  // Aligned, or scattered, accesses are likely to be a struct. Others may be a stencil's
  // neighbours.
  return std::cmp_greater_equal(getLoadStoreAlignment(&first).value(), bytes) ||
         guess_spread(*address_of(first), shapes) == Spread::scattered;
}

/// Collects accesses that may be reordered, grouped by base pointer and sorted by constant offset.
class Run {
 public:
  Run(const Shapes& shapes, SmallVectorImpl<StructAccess>& found)
      : shapes_(shapes), found_(found) {}

  void add(Instruction& access) {
    APInt offset(64, 0);
    const Value* const base =
        address_of(access)->stripAndAccumulateConstantOffsets(access.getDataLayout(), offset, true);
    const std::int64_t first = offset.getSExtValue();
    const std::int64_t bytes = bytes_of_field(access);
    const auto may_overlap = [&](const auto& other) {
      return other.first != base || any_of(other.second, [&](const auto& field) {
               return field.first < first + bytes &&
                      first < field.first + bytes_of_field(*field.second);
             });
    };
    const bool is_store = isa<StoreInst>(access);
    if (std::exchange(has_stores_, is_store) != is_store ||
        (is_store && (bytes == 0 || any_of(by_base_, may_overlap))))
      end();
    if (bytes != 0) by_base_[base].emplace(first, &access);
  }

  void end() {
    for (const auto& [base, by_offset] : by_base_) {
      SmallVector<Instruction*, 4> fields;
      std::int64_t next = 0;
      for (const auto& [offset, access] : by_offset) {
        const std::int64_t bytes = bytes_of_field(*access);
        if (!fields.empty() && (offset != next || bytes != bytes_of_field(*fields[0]) ||
                                bytes * std::ssize(fields) == quad))
          keep(std::exchange(fields, {}));
        fields.push_back(access);
        next = offset + bytes;
      }
      keep(fields);
    }
    by_base_.clear();
  }

 private:
  void keep(const SmallVector<Instruction*, 4>& fields) {
    if (!pays(fields, shapes_)) return;
    const auto [first, last] = std::ranges::minmax(
        fields, [](const Instruction* a, const Instruction* b) { return a->comesBefore(b); });
    found_.push_back({fields, isa<LoadInst>(first) ? first : last});
  }

  const Shapes& shapes_;
  SmallVectorImpl<StructAccess>& found_;
  MapVector<const Value*, std::map<std::int64_t, Instruction*>> by_base_;
  bool has_stores_ = false;
};

class WideStruct {
 public:
  WideStruct(Widener& widener, const StructAccess& access)
      : widener_(widener),
        builder_(widener.builder),
        access_(access),
        count_(static_cast<unsigned>(access.fields.size())),
        field_(builder_.getIntNTy(8 * static_cast<unsigned>(bytes_of_field(*access.anchor)))),
        bytes_(count_ * field_->getBitWidth() / 8),
        alignment_(commonAlignment(getLoadStoreAlignment(access.fields[0]), bytes_)),
        row_lanes_(widener.draft.row_lanes()),
        is_load_(isa<LoadInst>(access.anchor)) {}

  void write() {
    Value* const address = address_of(*access_.anchor);
    const Shape& shape = widener_.shapes.of(address);
    Value* is_direct = shape.is_varying ? builder_.getFalse() : builder_.are_all_active();
    if (Value* const guard = widener_.guard_of(address); guard && !shape.is_varying)
      is_direct = builder_.CreateLogicalAnd(is_direct, guard);
    const auto directly = [&] {
      return move([&](unsigned lane) {
        return first_field(
            at(widener_.base_of(address, lane / row_lanes_), shape.offset(lane % row_lanes_)));
      });
    };
    Value* const all = builder_.if_else(is_direct, directly, [&] { return through_scratch(); });
    for (unsigned i = 0; is_load_ && i < count_; ++i) {
      Instruction& field = *access_.fields[i];
      widener_.define(field,
                      {.vector = builder_.CreateBitCast(builder_.CreateExtractValue(all, i),
                                                        WarpBuilder::wide(field.getType()))});
    }
  }

 private:
  using Vectors = SmallVector<Value*, 4>;
  using Places = function_ref<Value*(unsigned lane)>;

  Value* at(Value* base, std::int64_t offset) {
    return builder_.CreatePtrAdd(base, ConstantInt::getSigned(builder_.getInt64Ty(), offset));
  }
  Value* first_field(Value* anchors) {
    return at(anchors,
              -(find(access_.fields, access_.anchor) - access_.fields.begin()) * bytes_ / count_);
  }

  Value* through_scratch() {
    Value* const address = address_of(*access_.anchor);
    LaneValues values(widener_);
    values.add_input(address);
    Value* const structs = values.more_scratch();
    const auto in_scratch = [&](unsigned lane) { return at(structs, std::int64_t{lane} * bytes_); };
    if (!is_load_) move(in_scratch);
    builder_.for_each_lane([&](Value* lane) {
      Value* const own = first_field(values.in_lane(address, lane));
      Value* const copy =
          builder_.CreatePtrAdd(structs, builder_.CreateMul(lane, builder_.getInt64(bytes_)));
      builder_.CreateMemCpy(is_load_ ? copy : own, alignment_, is_load_ ? own : copy, alignment_,
                            bytes_);
    });
    return is_load_ ? move(in_scratch) : nullptr;
  }

  /// Emits the loads or the stores. For loads, returns an array with a vector for each field.
  Value* move(Places place_of_lane) {
    if (!is_load_) {
      const Vectors fields(map_range(access_.fields, [&](Instruction* store) {
        return builder_.CreateBitCast(widener_.vector_of(store->getOperand(0)),
                                      WarpBuilder::wide(field_));
      }));
      bytes_ == quad ? store_quads(transpose_quads(fields), place_of_lane)
                     : store_packed(fields, place_of_lane);
      return nullptr;
    }
    const Vectors fields =
        bytes_ == quad ? transpose_quads(load_quads(place_of_lane)) : load_packed(place_of_lane);
    Value* all = PoisonValue::get(ArrayType::get(WarpBuilder::wide(field_), count_));
    for (unsigned i = 0; i < count_; ++i) all = builder_.CreateInsertValue(all, fields[i], i);
    return all;
  }

  // Structs of 16 bytes are loaded one by one, and so may lie anywhere. With 4 fields, the first
  // vector gets the structs of lanes 0, 4, 8 and so on, and the second those of lanes 1, 5, 9, so
  // that each 4 by 4 tile is transposed in place.
  //
  // Lane 0's load is volatile, so that it stays an instruction that faults on a misaligned address,
  // as a GPU does.

  Vectors load_quads(Places place_of_lane) {
    return Vectors(map_range(seq(count_), [&](unsigned first) {
      SmallVector<Value*> structs;
      for (unsigned lane = first; lane < warp_lanes; lane += count_)
        structs.push_back(builder_.CreateAlignedLoad(WarpBuilder::wide(field_, count_),
                                                     place_of_lane(lane), alignment_, lane == 0));
      return builder_.concatenate(structs);
    }));
  }

  void store_quads(const Vectors& vectors, Places place_of_lane) {
    for (unsigned lane = 0; lane < warp_lanes; ++lane)
      builder_.CreateAlignedStore(
          builder_.slice(vectors[lane % count_], lane - lane % count_, count_), place_of_lane(lane),
          alignment_, lane == 0);
  }

  /// Each round interleaves the first half of the vectors with the second.
  Vectors transpose_quads(Vectors vectors) {
    for (unsigned round = 1; round < count_; round *= 2) {
      vectors = Vectors(map_range(seq(count_), [&](unsigned i) {
        const SmallVector<int> picks(map_range(seq(warp_lanes), [&](unsigned lane) {
          return static_cast<int>(lane % 2 * warp_lanes + lane - lane % count_ +
                                  i % 2 * count_ / 2 + lane % count_ / 2);
        }));
        return builder_.CreateShuffleVector(vectors[i / 2], vectors[i / 2 + count_ / 2], picks);
      }));
    }
    return vectors;
  }

  // Smaller structs lie side by side in each row.

  Vectors load_packed(Places place_of_lane) {
    const Vectors rows(map_range(seq(widener_.rows()), [&](unsigned row) {
      return builder_.CreateAlignedLoad(WarpBuilder::wide(field_, count_ * row_lanes_),
                                        place_of_lane(row * row_lanes_), Align());
    }));
    return Vectors(map_range(seq(count_), [&](unsigned field) {
      return widener_.by_rows([&](unsigned row) {
        return builder_.CreateShuffleVector(rows[row], createStrideMask(field, count_, row_lanes_));
      });
    }));
  }

  void store_packed(const Vectors& fields, Places place_of_lane) {
    for (unsigned first = 0; first < warp_lanes; first += row_lanes_) {
      const Vectors row(map_range(
          fields, [&](Value* field) { return builder_.slice(field, first, row_lanes_); }));
      builder_.CreateAlignedStore(
          builder_.CreateShuffleVector(builder_.concatenate(row),
                                       createInterleaveMask(row_lanes_, count_)),
          place_of_lane(first), Align());
    }
  }

  Widener& widener_;
  WarpBuilder& builder_;
  const StructAccess& access_;
  unsigned count_;
  IntegerType* field_;
  unsigned bytes_;
  Align alignment_;
  unsigned row_lanes_;
  bool is_load_;
};

}  // namespace

SmallVector<StructAccess, 0> find_struct_accesses(BasicBlock& block, const Shapes& shapes) {
  SmallVector<StructAccess, 0> found;
  Run run(shapes, found);
  for (Instruction& each : block) {
    if (isa<LoadInst, StoreInst>(each) && !each.isVolatile() && !each.isAtomic()) {
      run.add(each);
    } else if (each.mayReadOrWriteMemory()) {
      run.end();
    }
  }
  run.end();
  return found;
}

void widen_struct_access(Widener& widener, const StructAccess& access) {
  WideStruct(widener, access).write();
}

}  // namespace ferry::compiler
