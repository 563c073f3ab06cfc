// The lanes of a vector are always together, so none has to wait for another. A shuffle is a
// permutation, and a vote is the mask of a comparison.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Support/SaveAndRestore.h>

#include "compiler/widen/widener.hpp"

namespace ferry::compiler {
namespace {

/// In the order of ferry_sim::Reduction.
constexpr std::array reductions{Intrinsic::vector_reduce_add,  Intrinsic::vector_reduce_smin,
                                Intrinsic::vector_reduce_smax, Intrinsic::vector_reduce_umin,
                                Intrinsic::vector_reduce_umax, Intrinsic::vector_reduce_and,
                                Intrinsic::vector_reduce_or,   Intrinsic::vector_reduce_xor};

class WideCollective {
 public:
  WideCollective(Widener& widener, CallInst& site)
      : widener_(widener), builder_(widener.builder), site_(site) {}

  Value* count_votes() {
    return call(builder_, "ferry_warp_count_votes",
                {builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, votes(0))}, site_.getType());
  }

  Value* ballot() { return among_partners(votes(1)); }

  Value* shuffle() {
    Value* const values = offered();
    Value* const sources = argument(2);
    Value* const picked = sources->getType()->isVectorTy()
                              ? permute(values, sources)
                              : builder_.CreateExtractElement(values, sources);
    // A source that takes no part gives zero.
    const auto like_result = [&](Value* each) {
      return is_varying() && !each->getType()->isVectorTy() ? builder_.splat(each) : each;
    };
    Value* const partners = like_result(among_partners(builder_.active));
    Value* result = like_result(picked);
    if (!isa<Constant>(partners) || !cast<Constant>(partners)->isAllOnesValue()) {
      Value* const takes_part =
          builder_.CreateTrunc(builder_.CreateLShr(partners, like_result(sources)),
                               partners->getType()->getWithNewBitWidth(1));
      result = builder_.CreateSelect(takes_part, result, Constant::getNullValue(result->getType()));
    }
    return builder_.CreateZExt(result, result->getType()->getWithNewType(site_.getType()));
  }

  Value* match() {
    Value* const values = offered();
    const SpilledVector each(builder_, 0, values);
    const SpilledVector alike(builder_, 1,
                              Constant::getNullValue(WarpBuilder::wide(site_.getType())));
    builder_.for_each_lane([&](Value* lane) {
      alike.set(lane,
                builder_.to_bits(builder_.CreateICmpEQ(values, builder_.splat(each.get(lane)))));
    });
    return among_partners(builder_.CreateAnd(alike.reload(), builder_.splat(builder_.active)));
  }

  Value* reduce() {
    const Intrinsic::ID reduction =
        reductions.at(cast<ConstantInt>(site_.getArgOperand(2))->getZExtValue());
    Value* const values = widener_.vector_of(site_.getArgOperand(1));
    Value* const partners = among_partners(builder_.active);
    const auto among = [&](Value* lanes) {
      const SaveAndRestore narrowed(builder_.active, lanes);
      return builder_.reduce_active(reduction, values);
    };
    if (!partners->getType()->isVectorTy()) return among(partners);
    const SpilledVector groups(builder_, 0, partners);
    builder_.for_each_lane([&](Value* lane) { groups.set(lane, among(groups.get(lane))); });
    return groups.reload();
  }

 private:
  bool is_varying() const { return widener_.shapes.of(&site_).is_varying; }

  /// Returns the argument as a scalar if it is uniform, and otherwise as a vector.
  Value* argument(unsigned i) {
    Value* const value = site_.getArgOperand(i);
    return widener_.shapes.of(value).is_uniform() ? widener_.base_of(value)
                                                  : widener_.vector_of(value);
  }

  Value* votes(unsigned i) {
    return builder_.CreateAnd(
        builder_.to_bits(builder_.CreateIsNotNull(widener_.vector_of(site_.getArgOperand(i)))),
        builder_.active);
  }

  /// Intersects `lanes` with the collective's mask argument. Either may be a scalar or a vector.
  Value* among_partners(Value* lanes) {
    Value* const named = argument(0);
    if (named->getType() == lanes->getType()) return builder_.CreateAnd(named, lanes);
    return named->getType()->isVectorTy() ? builder_.CreateAnd(named, builder_.splat(lanes))
                                          : builder_.CreateAnd(builder_.splat(named), lanes);
  }

  /// The headers pass every value in 64 bits, though most have only 32.
  Value* offered() {
    Value* const value = site_.getArgOperand(1);
    const bool is_short = computeKnownBits(value, site_.getDataLayout()).countMaxActiveBits() <= 32;
    return builder_.CreateTrunc(widener_.vector_of(value),
                                WarpBuilder::wide(builder_.getIntNTy(is_short ? 32 : 64)));
  }

  Value* permute(Value* values, Value* sources) {
    if (const auto* const known = dyn_cast<Constant>(sources)) {
      SmallVector<int> picks;
      ShuffleVectorInst::getShuffleMask(known, picks);
      return builder_.CreateShuffleVector(values, picks);
    }
    Value* const memory = builder_.scratch(0);
    builder_.CreateAlignedStore(values, memory, Align(64));
    Value* const lanes = builder_.CreateAnd(builder_.CreateFreeze(sources), warp_lanes - 1);
    Type* const element = values->getType()->getScalarType();
    return builder_.CreateMaskedGather(values->getType(),
                                       builder_.CreateGEP(element, memory, lanes),
                                       Align(element->getIntegerBitWidth() / 8));
  }

  Widener& widener_;
  WarpBuilder& builder_;
  CallInst& site_;
};

}  // namespace

Value* widen_collective(Widener& widener, CallInst& site) {
  WideCollective collective(widener, site);
  switch (collective_of(site)) {
    case Collective::count_votes: return collective.count_votes();
    case Collective::converge: return widener.builder.active;
    case Collective::shuffle: return collective.shuffle();
    case Collective::ballot: return collective.ballot();
    case Collective::match: return collective.match();
    case Collective::reduce: return collective.reduce();
    default: return nullptr;
  }
}

}  // namespace ferry::compiler
