// Whatever its operands, a GPU's arithmetic on floats gives the one NaN 0x7fffffff, which prints as
// "nan". The host's may give others, such as "-nan". The difference shows only where a value leaves
// arithmetic, so it is mended only there, and a chain of operations pays once.
//
//   %z = fdiv float %x, %y    %z = fdiv float %x, %y
//   store float %z, ptr %p    store float (select (fcmp uno %z, %z), NaN, %z), ptr %p
#include "compiler/passes/ir.hpp"

namespace ferry::compiler {
namespace {

bool is_choice(const Value* value) {
  return isa<PHINode, SelectInst>(value) && value->getType()->getScalarType()->isFloatTy();
}

bool ignores_payload(const User* user) {
  const Intrinsic::ID intrinsic = intrinsic_of(*user);
  return is_float_arithmetic(*user) || isa<FCmpInst>(user) || intrinsic == Intrinsic::is_fpclass ||
         intrinsic == Intrinsic::fptosi_sat || intrinsic == Intrinsic::fptoui_sat;
}

/// The largest set of the function's phis and selects in which each one passes the test.
DenseSet<const Value*> choices_that(Function& function, auto test) {
  SmallVector<Instruction*, 0> choices = all(function);
  erase_if(choices, std::not_fn(is_choice));
  DenseSet<const Value*> passing(choices.begin(), choices.end());
  for (std::size_t before = 0; before != passing.size();) {
    before = passing.size();
    for (const Instruction* const choice : choices) {
      if (passing.contains(choice) && !test(*choice, passing)) passing.erase(choice);
    }
  }
  return passing;
}

void canonicalize_nans_in(Function& function) {
  // Find the phis and selects that only carry arithmetic results, such as a running sum. Their NaNs
  // can be fixed where they are used, outside the loop.
  const auto of_arithmetic =
      choices_that(function, [](const Instruction& choice, const auto& others) {
        return all_of(drop_begin(choice.operands(), isa<SelectInst>(choice) ? 1 : 0),
                      [&](const Value* each) {
                        const auto* const constant = dyn_cast<ConstantFP>(each);
                        return is_float_arithmetic(*each) || others.contains(each) ||
                               (constant && !constant->isNaN());
                      });
      });
  const auto for_arithmetic =
      choices_that(function, [](const Instruction& choice, const auto& others) {
        return all_of(choice.users(), [&](const User* each) {
          return ignores_payload(each) || others.contains(each);
        });
      });
  for (Instruction* const source : all(function)) {
    if (!is_float_arithmetic(*source) && !of_arithmetic.contains(source)) continue;
    SmallVector<Use*> uses(make_pointer_range(source->uses()));
    erase_if(uses, [&](const Use* use) {
      const User* const user = use->getUser();
      return ignores_payload(user) || of_arithmetic.contains(user) || for_arithmetic.contains(user);
    });
    if (uses.empty()) continue;
    IRBuilder<> builder(isa<PHINode>(source) ? &*source->getParent()->getFirstInsertionPt()
                                             : source->getNextNode());
    Value* const nan =
        ConstantFP::get(source->getType(), APFloat(APFloat::IEEEsingle(), APInt(32, INT32_MAX)));
    // Without a fence, LLVM's code generator drops a select that gives a NaN where sqrt would too.
    const bool is_root = intrinsic_of(*source) == Intrinsic::sqrt ||
                         intrinsic_of(*source->getOperand(0)) == Intrinsic::sqrt;
    Value* const value =
        is_root ? builder.CreateArithmeticFence(source, source->getType()) : cast<Value>(source);
    Value* const mended = builder.CreateSelect(builder.CreateFCmpUNO(value, value), nan, value);
    for (Use* const use : uses) use->set(mended);
  }
}

}  // namespace

void canonicalize_nans(Module& module, const Settings&) {
  for (Function& function : module) canonicalize_nans_in(function);
  // The device's C library marks its results with this intrinsic, for this pass and
  // flush_subnormals.
  for (CallInst* const marker : calls_of(module, "llvm.canonicalize.f32"))
    replace(*marker, marker->getArgOperand(0));
}

}  // namespace ferry::compiler
