// Has the warps of a block take turns within one function, so that a barrier costs a jump and no
// switch of fibers. Each warp has a frame, with the place where it is to go on and the values that
// it needs there. This runs after LLVM's optimisations, which could do little with such control
// flow.
//
//   A(%warp)                       for each round, for each warp that is ready:
//   call @ferry_suspend(BARRIER)     switch (frame->place)
//   B(%x)                              0: A(%warp); frame->x = %x; frame->place = 1
//                                      1: B(frame->x); the warp has ended
//
// A round in which every warp has come to a barrier or to its end passes that barrier. If some have
// only paused, the next round is for those alone.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "compiler/widen/warp_builder.hpp"
#include "compiler/widen/widen.hpp"

namespace ferry::compiler {
namespace {

using ferry_sim::Suspension;

/// Whether it is a vector made from one scalar in a few steps, as an index or a mask is. Making it
/// again costs less than keeping it.
bool is_cheap_to_repeat(const Value* value) {
  constexpr unsigned most_steps = 5;
  if (!value->getType()->isVectorTy()) return false;
  for (unsigned step = 0; step < most_steps && value->getType()->isVectorTy(); ++step) {
    const auto* const instruction = dyn_cast<Instruction>(value);
    if (!instruction || isa<PHINode, CallInst, LoadInst>(instruction) || instruction->isIntDivRem())
      return false;
    const auto inputs =
        make_filter_range(instruction->operand_values(), std::not_fn(IsaPred<Constant>));
    if (!hasSingleElement(inputs)) return false;
    value = *inputs.begin();
  }
  return !value->getType()->isVectorTy();
}

class Turns {
 public:
  /// `marker` is the call of ferry_for_each_warp.
  explicit Turns(CallInst& marker)
      : function_(*marker.getFunction()),
        builder_(marker.getContext()),
        start_(marker.getParent()->splitBasicBlock(&marker)) {}

  void arrange() {
    const SmallVector<ReturnInst*, 0> returns = all<ReturnInst>(function_);
    SmallVector<CallInst*, 0> suspensions = all<CallInst>(function_);
    erase_if(suspensions, [](const CallInst* site) { return !is_call_of(*site, "ferry_suspend"); });
    SmallVector<AllocaInst*, 0> variables = all<AllocaInst>(function_);

    write_scheduler(cast<CallInst>(start_->front()));
    for (CallInst* const site : suspensions) suspend_at(*site);
    for (ReturnInst* const end : returns) end_warp_at(*end);
    for (AllocaInst* const variable : variables) move_to_frame(*variable);
    hoist_what_warps_share();
    keep_values_in_frame();

    // Frames a whole number of pages apart would compete for a few sets of the cache.
    const std::uint64_t bytes =
        alignTo(frame_bytes_, 2 * frame_alignment_.value()) + frame_alignment_.value();
    replace(*stride_, builder_.getInt64(bytes));
    frames_->setAlignment(frame_alignment_);
  }

 private:
  BasicBlock* new_block() {
    return BasicBlock::Create(function_.getContext(), "", &function_, start_);
  }
  Value* read(AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  void write_scheduler(CallInst& marker) {
    BasicBlock* const round = new_block();
    BasicBlock* const turn = new_block();
    BasicBlock* const end = new_block();
    next_ = new_block();
    Type* const warps = builder_.getInt64Ty();

    function_.getEntryBlock().getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(&function_.getEntryBlock());
    ready_ = builder_.CreateAlloca(warps);
    live_ = builder_.CreateAlloca(warps);
    paused_ = builder_.CreateAlloca(warps);
    AllocaInst* const unstarted = builder_.CreateAlloca(warps);
    Value* const count = marker.getArgOperand(2);
    stride_ = cast<Instruction>(builder_.CreateFreeze(PoisonValue::get(warps)));
    frames_ = builder_.CreateAlloca(builder_.getInt8Ty(), builder_.CreateMul(count, stride_));
    Value* const all = builder_.CreateLShr(builder_.getInt64(~0ULL),
                                           builder_.CreateSub(builder_.getInt64(64), count));
    for (AllocaInst* const set : {ready_, live_, unstarted}) builder_.CreateStore(all, set);
    builder_.CreateStore(builder_.getInt64(0), paused_);
    builder_.CreateBr(turn);

    builder_.SetInsertPoint(next_);
    builder_.CreateCondBr(builder_.CreateIsNull(read(ready_)), round, turn);

    builder_.SetInsertPoint(round);
    Value* const paused = read(paused_);
    Value* const released =
        builder_.CreateSelect(builder_.CreateIsNull(paused), read(live_), paused);
    builder_.CreateStore(released, ready_);
    for (AllocaInst* const set : {paused_, unstarted})
      builder_.CreateStore(builder_.getInt64(0), set);
    builder_.CreateCondBr(builder_.CreateIsNull(released), end, turn);

    builder_.SetInsertPoint(end);
    builder_.CreateRetVoid();

    builder_.SetInsertPoint(turn);
    Value* const ready = read(ready_);
    Value* const number =
        builder_.CreateBinaryIntrinsic(Intrinsic::cttz, ready, builder_.getTrue());
    Value* const rest = builder_.CreateAnd(ready, builder_.CreateSub(ready, builder_.getInt64(1)));
    builder_.CreateStore(rest, ready_);
    own_bit_ = builder_.CreateXor(ready, rest);
    frame_ = builder_.CreatePtrAdd(frames_, builder_.CreateMul(number, stride_));
    Value* const warp =
        builder_.CreateGEP(ArrayType::get(builder_.getInt8Ty(), sizeof(ferry_sim::WarpRows)),
                           marker.getArgOperand(1), number);
    builder_.CreateStore(warp, marker.getArgOperand(0));
    replace(marker, warp);
    BasicBlock* const resume = new_block();
    builder_.CreateCondBr(builder_.CreateIsNull(read(unstarted)), resume, start_);

    builder_.SetInsertPoint(resume);
    place_ = slot(sizeof(std::uint32_t), Align(4));
    BasicBlock* const nowhere = new_block();
    places_ = builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), in_frame(place_)),
                                    nowhere);
    IRBuilder<>(nowhere).CreateUnreachable();
  }

  void suspend_at(CallInst& site) {
    ConstantInt* const place = builder_.getInt32(places_->getNumCases());
    BasicBlock* const before = site.getParent();
    places_->addCase(place, before->splitBasicBlock(site.getNextNode()));
    before->getTerminator()->setSuccessor(0, next_);
    builder_.SetInsertPoint(&site);
    builder_.CreateStore(place, in_frame(place_));
    Value* const pauses = builder_.CreateICmpEQ(
        site.getArgOperand(0), builder_.getInt32(static_cast<unsigned>(Suspension::pause)));
    builder_.CreateStore(
        builder_.CreateOr(read(paused_),
                          builder_.CreateSelect(pauses, own_bit_, builder_.getInt64(0))),
        paused_);
    site.eraseFromParent();
  }

  void end_warp_at(ReturnInst& end) {
    builder_.SetInsertPoint(&end);
    builder_.CreateStore(builder_.CreateXor(read(live_), own_bit_), live_);
    builder_.CreateBr(next_);
    end.eraseFromParent();
  }

  void move_to_frame(AllocaInst& variable) {
    for (User* const user : make_early_inc_range(variable.users())) {
      if (isa<LifetimeIntrinsic>(user)) cast<Instruction>(user)->eraseFromParent();
    }
    // All warps can share a variable that holds nothing across a suspension, or holds a kernel
    // argument.
    const auto is_filled_in_setup = [&](const Instruction& each) {
      return each.mayWriteToMemory() && any_of(each.operand_values(), [&](const Value* operand) {
               return getUnderlyingObject(operand) == &variable;
             });
    };
    if (places_->getNumCases() == 0 || variable.hasMetadata(scratch_metadata) ||
        any_of(function_.getEntryBlock(), is_filled_in_setup))
      return;
    builder_.SetInsertPoint(cast<Instruction>(frame_)->getNextNode());
    replace(variable, in_frame(slot(bytes_of(variable), variable.getAlign())));
  }

  /// What depends only on the kernel's arguments is computed once for the block.
  void hoist_what_warps_share() {
    BasicBlock& setup = function_.getEntryBlock();
    const auto is_shared = [&](const Value* value) {
      return !isa<Instruction>(value) || cast<Instruction>(value)->getParent() == &setup;
    };
    for (Instruction& each : make_early_inc_range(*start_)) {
      if (!each.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&each) &&
          all_of(each.operand_values(), is_shared))
        each.moveBefore(setup.getTerminator()->getIterator());
    }
  }

  /// Saves a value in the warp's frame, or recomputes it, if a resumed warp can reach one of its
  /// uses without passing its definition.
  void keep_values_in_frame() {
    const DominatorTree dominators(function_);
    SmallVector<Use*> stranded;
    const auto look_at = [&](Instruction& user) {
      for (Use& use : user.operands()) {
        if (!dominators.dominates(use.get(), use)) stranded.push_back(&use);
      }
    };
    for (Instruction& each : instructions(function_)) look_at(each);
    // A phi must have one value for each block that it comes from.
    DenseMap<std::pair<Instruction*, Instruction*>, Value*> restored;
    while (!stranded.empty()) {
      Use& use = *stranded.pop_back_val();
      auto* const value = cast<Instruction>(use.get());
      const auto* const phi = dyn_cast<PHINode>(use.getUser());
      Instruction* const before =
          phi ? phi->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
      Value*& again = restored[{value, before}];
      if (!again && is_cheap_to_repeat(value)) {
        builder_.SetInsertPoint(before);
        look_at(*cast<Instruction>(again = builder_.Insert(value->clone())));
      }
      if (!again) again = reload(*value, *before);
      use.set(again);
    }
  }

  Value* reload(Instruction& value, Instruction& before) {
    // A vector of i1 would be packed into bits, one by one.
    Type* const type = value.getType()->isIntOrIntVectorTy(1)
                           ? value.getType()->getWithNewBitWidth(8)
                           : value.getType();
    const DataLayout& layout = function_.getDataLayout();
    const Align alignment = std::min(layout.getABITypeAlign(type), Align(64));
    const auto [known, is_new] = slots_.try_emplace(&value);
    if (is_new) {
      known->second = slot(layout.getTypeStoreSize(type), alignment);
      builder_.SetInsertPoint(isa<PHINode>(value) ? value.getParent()->getFirstInsertionPt()
                                                  : std::next(value.getIterator()));
      builder_.CreateAlignedStore(builder_.CreateSExt(&value, type), in_frame(known->second),
                                  alignment);
    }
    builder_.SetInsertPoint(&before);
    return builder_.CreateTrunc(
        builder_.CreateAlignedLoad(type, in_frame(known->second), alignment), value.getType());
  }

  /// Returns the offset of new room in each frame.
  std::uint64_t slot(std::uint64_t bytes, Align alignment) {
    frame_alignment_ = std::max(frame_alignment_, alignment);
    const std::uint64_t offset = alignTo(frame_bytes_, alignment);
    frame_bytes_ = offset + bytes;
    return offset;
  }
  Value* in_frame(std::uint64_t offset) {
    return builder_.CreatePtrAdd(frame_, builder_.getInt64(offset));
  }

  Function& function_;
  IRBuilder<> builder_;
  BasicBlock* start_;
  /// Where a warp goes when its turn is over.
  BasicBlock* next_ = nullptr;
  SwitchInst* places_ = nullptr;

  // Sets of warps, with a bit for each.
  AllocaInst* ready_ = nullptr;
  AllocaInst* live_ = nullptr;
  AllocaInst* paused_ = nullptr;
  Value* own_bit_ = nullptr;

  AllocaInst* frames_ = nullptr;
  /// Stands for the size of a frame, until that is known.
  Instruction* stride_ = nullptr;
  Value* frame_ = nullptr;
  std::uint64_t place_ = 0;
  std::uint64_t frame_bytes_ = 0;
  Align frame_alignment_{64};
  DenseMap<const Instruction*, std::uint64_t> slots_;
};

}  // namespace

void take_turns(Module& module, const Settings& settings) {
  for (CallInst* const marker : calls_of(module, "ferry_for_each_warp")) {
    Function& function = *marker->getFunction();
    // In LCSSA form, a value that leaves a loop is stored once, and not in each iteration.
    run_llvm(function, settings, "lcssa");
    Turns(*marker).arrange();
    run_llvm(function, settings, "mem2reg,instsimplify,early-cse,adce");
  }
}

}  // namespace ferry::compiler
