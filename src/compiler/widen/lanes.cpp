// What has no vector form is done in a loop over the active lanes, with its operands and its
// results in scratch memory.
#include "compiler/widen/lanes.hpp"

#include "compiler/widen/loops.hpp"

namespace ferry::compiler {
namespace {

/// Returns the operand from which a lane can recompute this value, if that takes less room to
/// spill, as a 32-bit index does for a 64-bit address. Otherwise returns null.
Use* narrower_source(Value* value, const Shapes& shapes) {
  if (!isa<GetElementPtrInst, SExtInst, ZExtInst>(value)) return nullptr;
  const auto sources =
      make_filter_range(cast<Instruction>(value)->operands(),
                        [&](const Use& each) { return !shapes.of(each).is_uniform(); });
  return hasSingleElement(sources) ? &*sources.begin() : nullptr;
}

/// Returns whether threadIdx has to be set for the call. The callee may read it, and a failed
/// assertion reports it.
bool needs_thread_index(const Instruction& instruction) {
  const auto* const site = dyn_cast<CallInst>(&instruction);
  return site && !isa<IntrinsicInst>(site) && !is_function_of_operands(*site) &&
         !site->hasFnAttr(scalar_loop_attribute);
}

}  // namespace

void LaneValues::add_input(Value* value) {
  while (const Use* const source = narrower_source(value, widener_.shapes)) value = source->get();
  if (!widener_.shapes.of(value).is_uniform()) add(value, widener_.vector_of(value));
}

void LaneValues::add_output(const Value* value) {
  add(value, Constant::getNullValue(WarpBuilder::wide(value->getType())));
}

void LaneValues::add(const Value* value, Value* vector) {
  spilled_.try_emplace(value, widener_.builder, static_cast<unsigned>(spilled_.size()), vector);
}

// NOLINTBEGIN(misc-no-recursion): as deep as an address has steps.
Value* LaneValues::in_lane(Value* input, Value* lane) const {
  if (widener_.shapes.of(input).is_uniform()) return widener_.base_of(input);
  if (!narrower_source(input, widener_.shapes)) return spilled_.at(input).get(lane);
  return copy_for_lane(*cast<Instruction>(input), lane);
}

Instruction* LaneValues::copy_for_lane(const Instruction& instruction, Value* lane) const {
  Instruction* const copy = instruction.clone();
  for (Use& operand : copy->operands()) operand.set(in_lane(operand, lane));
  if (auto* const site = dyn_cast<CallInst>(copy)) site->setTailCall(false);
  return widener_.builder.Insert(copy);
}
// NOLINTEND(misc-no-recursion)

Value* Widener::by_lanes(Instruction& instruction, function_ref<Value*(Instruction&)> rewrite) {
  SmallVector<Value*> index;
  if (needs_thread_index(instruction))
    index = {draft.index(Draft::Index::x), draft.index(Draft::Index::y),
             draft.index(Draft::Index::z)};
  // A struct is only ever taken apart, so its fields are the results.
  SmallVector<const Value*> outputs;
  if (instruction.getType()->isAggregateType()) {
    append_range(outputs, instruction.users());
  } else if (!instruction.use_empty()) {
    outputs.push_back(&instruction);
  }

  LaneValues values(*this);
  for (Value* const input : instruction.operands()) values.add_input(input);
  for (Value* const input : index) values.add_input(input);
  for (const Value* const output : outputs) values.add_output(output);
  builder.for_each_lane([&](Value* lane) {
    if (!index.empty())
      call(builder, "ferry_set_thread_index",
           to_vector(map_range(index, [&](Value* each) { return values.in_lane(each, lane); })));
    Instruction* const copy = values.copy_for_lane(instruction, lane);
    Value* const result = rewrite ? rewrite(*copy) : copy;
    if (result != copy) copy->eraseFromParent();
    for (const Value* const output : outputs) {
      values[output].set(lane, output == &instruction
                                   ? result
                                   : builder.CreateExtractValue(
                                         result, cast<ExtractValueInst>(output)->getIndices()));
    }
  });

  for (const Value* const output : outputs) {
    if (output == &instruction) return values[output].reload();
    define(*output, {.vector = values[output].reload()});
  }
  Type* const type = instruction.getType();
  return VectorType::isValidElementType(type) ? PoisonValue::get(WarpBuilder::wide(type)) : nullptr;
}

}  // namespace ferry::compiler
