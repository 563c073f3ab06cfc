// The lanes' copies of a local array are interleaved word by word, as on a GPU. When all lanes use
// the same index, their elements then lie side by side, and are one vector.
//
//   %a = alloca [8 x float]                  %all = alloca [1024 x i8]
//   %p = getelementptr float, ptr %a, %i     %p = %all + 4 * %lane + 32 * (4 * %i)
//
// A variable whose address goes where this cannot follow keeps its layout, once for each lane.
#include "compiler/widen/locals.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace ferry::compiler {
namespace {

constexpr std::uint64_t most_split_bytes = 16;
/// A copy of more words than this becomes a loop.
constexpr std::uint64_t most_unrolled_words = 16;

void split_copy(MemIntrinsic& copy, std::uint64_t bytes) {
  const auto* const transfer = dyn_cast<MemTransferInst>(&copy);
  Align word = commonAlignment(std::min(copy.getDestAlign().valueOrOne(), Align(8)), bytes);
  if (transfer) word = std::min(word, transfer->getSourceAlign().valueOrOne());
  const std::uint64_t words = bytes / word.value();
  // A long memmove is left alone, since its loop would have to choose a direction.
  if (words > most_unrolled_words && isa<MemMoveInst>(copy)) return;

  IRBuilder<> builder(&copy);
  IntegerType* const type = builder.getIntNTy(8 * static_cast<unsigned>(word.value()));
  const auto alignment_at = [&](MaybeAlign start, const Value* place) {
    const auto* const known = dyn_cast<ConstantInt>(place);
    return known ? commonAlignment(start.valueOrOne(), known->getZExtValue() * word.value()) : word;
  };
  SmallVector<Value*> places;
  if (words > most_unrolled_words) {
    const auto [body, counter] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(words), copy.getIterator());
    builder.SetInsertPoint(body);
    places.push_back(counter);
  } else {
    for (std::uint64_t i = 0; i < words; ++i) places.push_back(builder.getInt64(i));
  }
  const SmallVector<Value*> values(map_range(places, [&](Value* place) -> Value* {
    if (transfer) {
      return builder.CreateAlignedLoad(
          type, builder.CreateGEP(type, transfer->getRawSource(), place),
          alignment_at(transfer->getSourceAlign(), place), copy.isVolatile());
    }
    return builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(copy).getValue(), type),
                             builder.getInt(APInt::getSplat(type->getBitWidth(), APInt(8, 1))));
  }));
  for (const auto [place, value] : zip_equal(places, values))
    builder.CreateAlignedStore(value, builder.CreateGEP(type, copy.getRawDest(), place),
                               alignment_at(copy.getDestAlign(), place), copy.isVolatile());
  copy.eraseFromParent();
}

/// All that is done with the address of a local variable.
struct LocalUses {
  SmallVector<GetElementPtrInst*> steps;
  SmallVector<Instruction*> accesses;
};

bool is_plain_access_through(const Use& address) {
  const auto* const user = cast<Instruction>(address.getUser());
  return (isa<LoadInst>(user) || (isa<StoreInst>(user) && address.getOperandNo() == 1)) &&
         !user->isAtomic() && getLoadStoreType(user)->isSingleValueType();
}

/// Returns nullopt if the variable's address escapes, or may be mixed with another variable's.
std::optional<LocalUses> uses_of(AllocaInst& variable) {
  LocalUses uses;
  SetVector<Instruction*> derived;
  derived.insert(&variable);
  for (std::size_t i = 0; i < derived.size(); ++i) {
    if (isa<ICmpInst>(derived[i])) continue;
    for (const Use& use : derived[i]->uses()) {
      auto* const user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst, ICmpInst>(user)) {
        derived.insert(user);
        continue;
      }
      if (!is_plain_access_through(use)) return std::nullopt;
      uses.accesses.push_back(user);
    }
  }
  const auto is_foreign = [&](Value* operand) {
    return operand->getType()->isPointerTy() && !isa<UndefValue>(operand) &&
           !derived.contains(dyn_cast<Instruction>(operand));
  };
  for (Instruction* const each : derived) {
    if (auto* const step = dyn_cast<GetElementPtrInst>(each)) uses.steps.push_back(step);
    if (any_of(each->operands(), is_foreign)) return std::nullopt;
  }
  return uses;
}

std::uint64_t size_of_access(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

/// Splits an access of several words into one for each word. After interleaving, a lane's next word
/// comes after the first words of all the lanes.
void split_into_words(Instruction& access, Align word) {
  IRBuilder<> builder(&access);
  const auto bits = static_cast<unsigned>(8 * size_of_access(access));
  const auto word_bits = static_cast<unsigned>(8 * word.value());
  Type* const whole = builder.getIntNTy(bits);
  Type* const part = builder.getIntNTy(word_bits);
  auto* const store = dyn_cast<StoreInst>(&access);
  Value* value = store ? builder.CreateBitOrPointerCast(store->getValueOperand(), whole)
                       : Constant::getNullValue(whole);
  for (unsigned bit = 0; bit < bits; bit += word_bits) {
    Value* const address =
        builder.CreatePtrAdd(address_of(access), builder.getInt64(warp_lanes * bit / 8));
    if (store) {
      builder.CreateAlignedStore(builder.CreateTrunc(builder.CreateLShr(value, bit), part), address,
                                 word);
    } else {
      Value* const loaded = builder.CreateAlignedLoad(part, address, word);
      value = builder.CreateOr(builder.CreateShl(builder.CreateZExt(loaded, whole), bit), value);
    }
  }
  if (!store) access.replaceAllUsesWith(builder.CreateBitOrPointerCast(value, access.getType()));
  access.eraseFromParent();
}

/// Rescales the variable's addresses to interleave the lanes' copies. Returns the word size, which
/// is the largest for which every access covers whole words.
Align interleave(const LocalUses& uses) {
  Align word(8);
  for (const Instruction* const access : uses.accesses)
    word = std::min(word, commonAlignment(getLoadStoreAlignment(access), size_of_access(*access)));
  for (GetElementPtrInst* const step : uses.steps) {
    IRBuilder<> builder(step);
    Value* const offset = emitGEPOffset(&builder, step->getDataLayout(), step, true);
    replace(*step, builder.CreatePtrAdd(step->getPointerOperand(),
                                        builder.CreateMul(offset, builder.getInt64(warp_lanes))));
  }
  for (Instruction* const access : uses.accesses) {
    setLoadStoreAlignment(access, word);
    if (size_of_access(*access) > word.value()) split_into_words(*access, word);
  }
  return word;
}

}  // namespace

void split_copies(Function& function) {
  for (MemIntrinsic* const copy : all<MemIntrinsic>(function)) {
    const auto* const bytes = dyn_cast<ConstantInt>(copy->getLength());
    const auto is_local = [](const Value* each) {
      return each->getType()->isPointerTy() && place_of(*each) == Place::local;
    };
    // A lane makes a long copy faster by itself, but that would keep a local array from being
    // interleaved.
    if (bytes && (bytes->getValue().ule(most_split_bytes) || any_of(copy->args(), is_local)))
      split_copy(*copy, bytes->getZExtValue());
  }
}

void give_each_lane_its_locals(Function& function, ArrayRef<AllocaInst*> variables, Value& lane) {
  // Lifetime markers and assumptions hold for one thread, but not for a whole warp.
  for (IntrinsicInst* const marker : all<IntrinsicInst>(function)) {
    if (marker->isAssumeLikeIntrinsic() && marker->use_empty()) marker->eraseFromParent();
  }
  for (AllocaInst* const variable : variables) {
    if (!variable->isStaticAlloca()) continue;
    const Align alignment = variable->getAlign();
    const std::uint64_t bytes = alignTo(bytes_of(*variable), alignment);
    const std::optional<LocalUses> uses = uses_of(*variable);
    const std::uint64_t stride = uses ? interleave(*uses).value() : bytes;
    IRBuilder<> builder(variable);
    AllocaInst* const copies =
        builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), warp_lanes * bytes));
    copies->setAlignment(std::max(alignment, Align(64)));
    replace(*variable,
            builder.CreatePtrAdd(copies,
                                 builder.CreateMul(builder.CreateZExt(&lane, builder.getInt64Ty()),
                                                   builder.getInt64(stride))));
  }
}

}  // namespace ferry::compiler
