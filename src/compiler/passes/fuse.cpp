// Fuses a product with the sums that take it, as nvcc does by default. It is done here, once, and
// LLVM is then left no freedom, so a result does not depend on the host's instructions or on how
// the code is optimised. A product that is also needed by itself is not fused.
//
//   %p = fmul contract float %a, %b
//   %s = fsub contract float %c, %p    %s = call float @llvm.fma.f32(-%a, %b, %c)
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "compiler/passes/hooks.hpp"

namespace ferry::compiler {
namespace {

bool may_fuse_as(const Value& value, unsigned opcode) {
  const auto* const operation = dyn_cast<BinaryOperator>(&value);
  return operation && operation->getOpcode() == opcode && operation->hasAllowContract();
}

bool is_sum(const Value* value) {
  return may_fuse_as(*value, Instruction::FAdd) || may_fuse_as(*value, Instruction::FSub);
}

/// Rewrites -(a * b) as (-a) * b, so that the product can be fused with a sum.
void negate_factor(Instruction& negation) {
  auto* const product = dyn_cast<Instruction>(negation.getOperand(0));
  if (!product || !product->hasOneUse() || !may_fuse_as(*product, Instruction::FMul)) return;
  product->setOperand(0, IRBuilder<>(product).CreateFNeg(product->getOperand(0)));
  replace(negation, product);
}

/// Returns whether both operands are the same product. Such a sum is not fused, because nvcc
/// computes the product once, so that a * b - b * a is exactly zero.
bool has_one_product_twice(const Instruction& sum) {
  const auto* const left = dyn_cast<Instruction>(sum.getOperand(0));
  const auto* const right = dyn_cast<Instruction>(sum.getOperand(1));
  return left && right && left->getOpcode() == right->getOpcode() &&
         std::is_permutation(left->op_begin(), left->op_end(), right->op_begin(), right->op_end(),
                             [](const Use& a, const Use& b) { return a.get() == b.get(); });
}

/// Of two products that are added, nvcc fuses the one that is ready sooner, by the ranks of LLVM's
/// reassociation: a parameter is ready first, each load after those before it, and any other value
/// one step after its operands.
class Ranks {
 public:
  explicit Ranks(Function& function) {
    std::uint64_t last = 0;
    for (const Argument& parameter : function.args()) ranks_[&parameter] = ++last;
    for (const BasicBlock* const block : ReversePostOrderTraversal<Function*>(&function)) {
      last = (last | 0xffff) + 1;
      for (const Instruction& each : *block) {
        std::uint64_t rank = 0;
        for (const Value* const operand : each.operands()) rank = std::max(rank, of(operand) + 1);
        // A checked build's hooks must not change its results.
        const bool is_fixed = isa<PHINode>(each) || (each.mayReadFromMemory() &&
                                                     !each.getType()->isVoidTy() && !is_hook(each));
        ranks_[&each] = is_fixed ? ++last : rank;
      }
    }
  }

  std::uint64_t of(const Value* value) const { return ranks_.lookup(value); }

 private:
  DenseMap<const Value*, std::uint64_t> ranks_;
};

void put_sooner_product_first(Function& function, const SetVector<Value*>& products) {
  const Ranks ranks(function);
  for (BinaryOperator* const sum : all<BinaryOperator>(function)) {
    Value* const left = sum->getOperand(0);
    Value* const right = sum->getOperand(1);
    if (products.contains(left) && products.contains(right) && ranks.of(right) < ranks.of(left))
      sum->swapOperands();
  }
}

void fuse_sum(Instruction& sum, const SetVector<Value*>& products) {
  if (has_one_product_twice(sum)) return;
  const bool is_left = products.contains(sum.getOperand(0));
  if (!is_left && !products.contains(sum.getOperand(1))) return;
  const auto* const product = cast<Instruction>(sum.getOperand(is_left ? 0 : 1));
  Value* factor = product->getOperand(0);
  Value* addend = sum.getOperand(is_left ? 1 : 0);
  IRBuilder<> builder(&sum);
  if (Value*& subtracted = is_left ? addend : factor; sum.getOpcode() == Instruction::FSub)
    subtracted = builder.CreateFNeg(subtracted);
  replace(sum, builder.CreateIntrinsic(sum.getType(), Intrinsic::fma,
                                       {factor, product->getOperand(1), addend}));
}

}  // namespace

void fuse(Module& module, const Settings& settings) {
  for (UnaryOperator* const negation : all<UnaryOperator>(module)) negate_factor(*negation);
  SetVector<Value*> products;
  for (Instruction* const each : all(module)) {
    if (settings.fuses && !settings.is_for_debugger && may_fuse_as(*each, Instruction::FMul) &&
        all_of(each->users(), is_sum))
      products.insert(each);
  }
  for (Function& function : module) {
    if (!function.isDeclaration()) put_sooner_product_first(function, products);
  }
  for (Instruction* const each : all(module)) {
    if (is_sum(each)) fuse_sum(*each, products);
  }
  for (Value* const product : products) {
    if (product->use_empty()) cast<Instruction>(product)->eraseFromParent();
  }
  for (Instruction* const each : all(module)) {
    if (isa<FPMathOperator>(each)) each->copyFastMathFlags(FastMathFlags());
  }
}

}  // namespace ferry::compiler
