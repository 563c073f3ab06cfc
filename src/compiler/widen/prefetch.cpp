// Emits software prefetches. A processor's own prefetcher follows only a few streams, and only
// within a page. But the address that a warp reads predicts what later warps will read:
//
//   a[blockIdx.x * blockDim.x + threadIdx.x]     a few warps further on
//   a tile's short piece of an image's row       the piece of a block further to the right
//   a[i], in a loop that strides by threads      as far on again as since the last round
#include "compiler/widen/widener.hpp"

namespace ferry::compiler {

void prefetch_for_later_warps(Widener& widener, BasicBlock& block, const Loop* loop) {
  constexpr std::int64_t line_bytes = 64;
  constexpr std::int64_t most_bytes_a_lane = 8;
  const auto gives_way = [](const Instruction& each) { return is_call_of(each, "ferry_give_way"); };
  if (loop && none_of(*loop->getLoopLatch(), gives_way)) return;

  WarpBuilder& builder = widener.builder;
  SmallPtrSet<const Value*, 8> streams;
  for (const Instruction& access : block) {
    Value* const address = address_of(access);
    if (!address || place_of(*address) != Place::anywhere) continue;
    const Shape& shape = widener.shapes.of(address);
    const std::int64_t stride = shape.offset(1);
    APInt unused(64, 0);
    if (stride <= 0 || stride > most_bytes_a_lane || !shape.has_stride(stride) ||
        !streams
             .insert(
                 address->stripAndAccumulateConstantOffsets(access.getDataLayout(), unused, true))
             .second)
      continue;
    const std::int64_t row_bytes = stride * widener.draft.row_lanes();
    Value* ahead =
        builder.getInt64(static_cast<std::uint64_t>(widener.rows() == 1 ? 2048 : 3 * row_bytes));
    if (loop) {
      Value* const last = builder.variable(builder.getPtrTy());
      ahead =
          builder.CreatePtrDiff(builder.getInt8Ty(), widener.base_of(address),
                                builder.CreateFreeze(builder.CreateLoad(builder.getPtrTy(), last)));
      builder.CreateStore(widener.base_of(address), last);
    }
    for (unsigned row = 0; row < widener.rows(); ++row) {
      Value* const start = builder.CreatePtrAdd(widener.base_of(address, row), ahead);
      for (std::int64_t offset = 0; offset < row_bytes; offset += line_bytes) {
        // The constants ask for a read, into the second-level cache, of data.
        builder.CreateIntrinsic(
            Intrinsic::prefetch, {start->getType()},
            {builder.CreatePtrAdd(start, builder.getInt64(static_cast<std::uint64_t>(offset))),
             builder.getInt32(0), builder.getInt32(2), builder.getInt32(1)});
      }
    }
  }
}

}  // namespace ferry::compiler
