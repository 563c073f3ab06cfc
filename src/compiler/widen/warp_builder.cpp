#include "compiler/widen/warp_builder.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/passes/records.hpp"

namespace ferry::compiler {

std::optional<VectorUnit> vector_unit_of(const Settings& settings) {
  constexpr unsigned none = 16;
  if (settings.target->getTargetTriple().isAArch64())
    return VectorUnit{16, none, none, none, false, "advsimdnofma"};
  switch (instructions_of(settings)) {
    case ferry_sim::Instructions::avx512: return VectorUnit{64, 1, 4, 4, true, "avx512fnofma"};
    case ferry_sim::Instructions::avx2: return VectorUnit{32, 4, 4, none, false, "avx"};
    default: return std::nullopt;
  }
}

WarpBuilder::WarpBuilder(Function& function, const VectorUnit& vectors)
    : IRBuilder(function.getContext(), TargetFolder(function.getDataLayout())),
      unit(vectors),
      function_(function) {
  SetInsertPoint(new_block());
}

Constant* WarpBuilder::numbers(Type* element, unsigned lanes,
                               function_ref<std::int64_t(unsigned)> number) {
  SmallVector<Constant*, warp_lanes> elements;
  for (unsigned lane = 0; lane < lanes; ++lane)
    elements.push_back(ConstantInt::getSigned(element, number(lane), true));
  return ConstantVector::get(elements);
}

Value* WarpBuilder::slice(Value* vector, unsigned first, unsigned lanes) {
  if (cast<FixedVectorType>(vector->getType())->getNumElements() == lanes) return vector;
  return CreateShuffleVector(vector, createSequentialMask(first, lanes, 0));
}

Value* WarpBuilder::concatenate(ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors[0] : concatenateVectors(*this, vectors);
}

Value* WarpBuilder::to_bits(Value* flags) {
  // Without the freeze, poison in one inactive lane would spread to all the bits.
  return CreateBitCast(
      isa<Constant>(flags) && !cast<Constant>(flags)->containsUndefOrPoisonElement()
          ? flags
          : CreateFreeze(flags),
      getIntNTy(cast<FixedVectorType>(flags->getType())->getNumElements()));
}

Value* WarpBuilder::to_flags(Value* bits, Type* element) {
  const unsigned lanes = bits->getType()->getIntegerBitWidth();
  if (unit.has_mask_registers) return CreateBitCast(bits, wide(getInt1Ty(), lanes));
  // Without mask registers, LLVM would take the bits out one by one. This shifts each lane's bit
  // into the sign of an element of the size that it selects.
  const auto width =
      static_cast<unsigned>(function_.getDataLayout().getTypeSizeInBits(element)) == 64 ? 64U : 32U;
  Value* const shifts =
      numbers(getIntNTy(width), lanes, [&](unsigned lane) { return width - 1 - lane; });
  return CreateIsNeg(CreateShl(splat(CreateZExt(bits, getIntNTy(width)), lanes), shifts));
}

Value* WarpBuilder::blend(Value* lanes, Value* chosen, Value* other) {
  return CreateSelect(to_flags(lanes, chosen->getType()->getScalarType()), chosen, other);
}

Value* WarpBuilder::fill_inactive(Value* vector, Value* filler) {
  return blend(active, vector, splat(filler));
}

Value* WarpBuilder::reduce_active(Intrinsic::ID reduction, Value* vector) {
  Value* const neutral = getReductionIdentity(reduction, vector->getType()->getScalarType(), {});
  return CreateUnaryIntrinsic(reduction, fill_inactive(vector, neutral));
}

AllocaInst* WarpBuilder::variable(Type* type) {
  BasicBlock& entry = function_.getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Value* WarpBuilder::scratch(unsigned number) {
  while (scratch_.size() <= number) {
    AllocaInst* const room = variable(ArrayType::get(getInt128Ty(), warp_lanes));
    room->setAlignment(Align(64));
    room->setMetadata(scratch_metadata, MDNode::get(getContext(), {}));
    scratch_.push_back(room);
  }
  return scratch_[number];
}

Value* WarpBuilder::if_else(Value* condition, Arm then, Arm otherwise, Odds odds) {
  if (const auto* const known = dyn_cast<ConstantInt>(condition))
    return known->isOne() ? then() : otherwise();
  const std::array starts{new_block(), new_block()};
  BasicBlock* const end = new_block();
  CreateCondBr(condition, starts[0], starts[1],
               odds == Odds::likely ? MDBuilder(getContext()).createBranchWeights(30, 1) : nullptr);
  PHINode* result = nullptr;
  for (const auto [start, arm] : zip_equal(starts, std::array{then, otherwise})) {
    SetInsertPoint(start);
    if (Value* const value = arm()) {
      if (!result) result = PHINode::Create(value->getType(), 2, "", end);
      result->addIncoming(value, GetInsertBlock());
    }
    CreateBr(end);
  }
  SetInsertPoint(end);
  return result;
}

void WarpBuilder::when(Value* condition, function_ref<void()> then) {
  if_else(
      condition, [&] { return then(), nullptr; }, [] { return nullptr; }, Odds::even);
}

BranchInst* WarpBuilder::repeat(Arm round) {
  BasicBlock* const start = new_block();
  CreateBr(start);
  SetInsertPoint(start);
  Value* const goes_on = round();
  BasicBlock* const end = new_block();
  BranchInst* const latch = CreateCondBr(goes_on, start, end);
  SetInsertPoint(end);
  return latch;
}

void WarpBuilder::for_each_lane(function_ref<void(Value* lane)> body) {
  Value* const left = variable(getInt32Ty());
  CreateStore(active, left);
  BranchInst* const latch = repeat([&] {
    Value* const lanes = CreateLoad(getInt32Ty(), left);
    body(CreateZExt(CreateBinaryIntrinsic(Intrinsic::cttz, lanes, getTrue()), getInt64Ty()));
    Value* const rest = CreateAnd(lanes, CreateSub(lanes, getInt32(1)));
    CreateStore(rest, left);
    return CreateIsNotNull(rest);
  });
  // Keep LLVM from unrolling or vectorising this loop. There are many like it, and most are cold.
  LLVMContext& context = getContext();
  MDNode* const hints = MDNode::getDistinct(
      context,
      {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.disable_nonforced"))});
  hints->replaceOperandWith(0, hints);
  latch->setMetadata(LLVMContext::MD_loop, hints);
}

SpilledVector::SpilledVector(WarpBuilder& builder, unsigned scratch_number, Value* vector)
    : builder_(&builder),
      element_(vector->getType()->getScalarType()),
      stored_(element_->isIntegerTy()
                  ? builder.getIntNTy(std::max(8U, bit_ceil(element_->getIntegerBitWidth())))
                  : element_),
      memory_(builder.scratch(scratch_number)) {
  builder.CreateAlignedStore(padded(vector), memory_, Align(64));
}

Value* SpilledVector::padded(Value* value) const {
  return stored_ == element_
             ? value
             : builder_->CreateZExt(value, value->getType()->getWithNewType(stored_));
}

Value* SpilledVector::get(Value* lane) const {
  return builder_->CreateTrunc(
      builder_->CreateLoad(stored_, builder_->CreateGEP(stored_, memory_, lane)), element_);
}

void SpilledVector::set(Value* lane, Value* value) const {
  builder_->CreateStore(padded(value), builder_->CreateGEP(stored_, memory_, lane));
}

Value* SpilledVector::reload() const {
  return builder_->CreateTrunc(
      builder_->CreateAlignedLoad(WarpBuilder::wide(stored_), memory_, Align(64)),
      WarpBuilder::wide(element_));
}

}  // namespace ferry::compiler
