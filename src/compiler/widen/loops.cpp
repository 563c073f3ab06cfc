// Two kinds of loop are slow when a warp runs them from start to end as vectors.
//
//   for (i = thread; i < n; i += threads) a[i]
//     A warp would touch 128 bytes and then skip all that the others will read later. So the warps
//     take turns, a round each, and the block streams through memory.
//
//   for (i = starts[row]; i < starts[row + 1]; ++i) sum += a[i] * b[columns[i]]
//     This would be little but gathers, which are no faster than their loads, and with many lanes
//     idle. So it becomes a function, which each lane calls by itself.
#include "compiler/widen/loops.hpp"

#include <llvm/Transforms/Utils/CodeExtractor.h>

#include <cmath>

#include "compiler/widen/guesses.hpp"
#include "compiler/widen/hazards.hpp"

namespace ferry::compiler {
namespace {

auto instructions_in(const Loop& loop) {
  SmallVector<Instruction*, 0> found;
  for (BasicBlock* const block : loop.blocks()) append_range(found, make_pointer_range(*block));
  return found;
}

/// Returns whether a loop's step comes from blockDim or gridDim, or is a constant number of warps.
bool counts_threads(const Value& step) {
  if (const auto* const constant = dyn_cast<ConstantInt>(&step))
    return constant->getValue().ugt(warp_lanes) && constant->getValue().urem(warp_lanes) == 0;
  return has_source(step, IsaPred<BinaryOperator, CastInst>, [](const Value& each) {
    const auto* const load = dyn_cast<LoadInst>(&each);
    return load && (is_read_of("blockDim", *load) || is_read_of("gridDim", *load));
  });
}

bool strides_by_threads(const Loop& loop, const Shapes& shapes) {
  const auto is_striding_index = [&](const PHINode& phi) {
    const auto* const next =
        dyn_cast<BinaryOperator>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
    return !shapes.of(&phi).offsets.empty() && next && next->getOpcode() == Instruction::Add &&
           is_contained(next->operands(), &phi) &&
           counts_threads(*next->getOperand(next->getOperand(0) == &phi));
  };
  const auto streams = [&](const Instruction* each) {
    const Value* const address = address_of(*each);
    return address && !shapes.of(address).offsets.empty() && place_of(*address) == Place::anywhere;
  };
  return any_of(loop.getHeader()->phis(), is_striding_index) &&
         any_of(instructions_in(loop), streams);
}

/// Returns the access's rough cost in cycles if it will be a gather or a scatter, and otherwise 0.
double cost_of_gather(const Instruction& access, const Loop& loop, const Shapes& shapes) {
  const Value* const address = address_of(access);
  if (!address) return 0;
  const Shape& shape = shapes.of(address);
  if (shape.is_varying ? guess_spread(*address, shapes) != Spread::scattered
                       : shape.offset(1) <= 32)
    return 0;
  // Rows of a matrix are often a power of two apart, and 32 of them then share a few lines of the
  // cache.
  const bool may_thrash = place_of(*address) == Place::anywhere && shape.offset(1) % 256 == 0 &&
                          walks_through_an_array(*address, loop);
  return may_thrash ? 200 : 40;
}

/// Compares rough costs of one round for a whole warp, in cycles.
bool is_faster_by_lanes(const Loop& loop, const ControlFlow& flow, const Shapes& shapes,
                        const VectorUnit& unit) {
  constexpr double instruction = 0.35;
  /// Each lane also pays for a call and a mispredicted exit, so a close result favours vectors.
  constexpr double margin = 1.5;
  /// The assumed fraction of the lanes that stays active after each divergence.
  constexpr double occupancy = 0.6;
  constexpr double rounds = 8;
  const BasicBlock& header = *loop.getHeader();
  const double lanes =
      has_one_lane(header, flow, shapes) ? 1 : warp_lanes * (flow.diverges(loop) ? occupancy : 1);
  double as_vectors = 0;
  double by_lanes = 0;
  for (const Instruction* const each : instructions_in(loop)) {
    if (each->isAtomic() || each->isVolatile() ||
        (!is_function_of_operands(*each) && !isa<StoreInst>(each)))
      return false;
    if (isa<PHINode, GetElementPtrInst, SExtInst, ZExtInst>(each)) continue;
    const BasicBlock& block = *each->getParent();
    const Loop& innermost = *flow.loops().getLoopFor(&block);
    const double weight = std::pow(rounds, innermost.getLoopDepth() - loop.getLoopDepth());
    const double vectors = shapes.of(each).is_varying ? 4 * warp_lanes / unit.bytes : 1;
    as_vectors +=
        weight * std::max(instruction * vectors, cost_of_gather(*each, innermost, shapes));
    const double share = &flow.leader(block) == &flow.leader(header) ? 1 : occupancy;
    const bool is_library_call = isa<CallInst>(each) && !isa<IntrinsicInst>(each);
    by_lanes += weight * lanes * share * instruction * (is_library_call && lanes > 1 ? 100 : 1);
  }
  return margin * by_lanes < as_vectors;
}

}  // namespace

void tune_loops(Draft& draft, const ControlFlow& flow, const Shapes& shapes,
                const VectorUnit& unit) {
  SmallVector<std::vector<BasicBlock*>, 0> scalar_loops;
  SmallVector<const Loop*> pending(flow.loops().begin(), flow.loops().end());
  while (!pending.empty()) {
    const Loop& loop = *pending.pop_back_val();
    if (loop.isInnermost() && strides_by_threads(loop, shapes)) {
      IRBuilder<> builder(loop.getLoopLatch()->getTerminator());
      call(builder, "ferry_give_way");
    } else if (is_faster_by_lanes(loop, flow, shapes, unit)) {
      scalar_loops.push_back(loop.getBlocks().vec());
    } else {
      append_range(pending, loop.getSubLoops());
    }
  }
  if (scalar_loops.empty()) return;
  const SmallVector<AllocaInst*, 0> variables = all<AllocaInst>(draft.function());
  for (const std::vector<BasicBlock*>& blocks : scalar_loops) {
    Function* const function =
        CodeExtractor(blocks).extractCodeRegion(CodeExtractorAnalysisCache(draft.function()));
    if (!function) continue;
    function->addFnAttr(scalar_loop_attribute);
    function->addFnAttr(Attribute::AlwaysInline);
  }
  // A loop's results come back in new local variables.
  SmallVector<AllocaInst*, 0> results = all<AllocaInst>(draft.function());
  erase_if(results, [&](const AllocaInst* each) { return is_contained(variables, each); });
  draft.restore_form(results);
}

}  // namespace ferry::compiler
