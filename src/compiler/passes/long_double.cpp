// A `long double` keeps the host's format, so that both sides lay structs out alike. But a GPU
// calculates it as a double.
//
//   %z = fadd x86_fp80 %x, %y    %sum = fadd double (fptrunc %x), (fptrunc %y)
//                                %z = fpext double %sum to x86_fp80
#include "compiler/passes/ir.hpp"

namespace ferry::compiler {

void lower_long_double(Module& module, const Settings&) {
  for (Instruction* const instruction : all(module)) {
    Type* const type = instruction->getType();
    if (!type->isX86_FP80Ty() && !type->isFP128Ty()) continue;
    IRBuilder<> builder(instruction);
    const auto narrowed = [&](unsigned operand) {
      return builder.CreateFPTrunc(instruction->getOperand(operand), builder.getDoubleTy());
    };
    Value* result = nullptr;
    if (const auto* const operation = dyn_cast<BinaryOperator>(instruction)) {
      Value* const left = narrowed(0);
      result = builder.CreateBinOpFMF(operation->getOpcode(), left, narrowed(1), instruction);
    } else if (isa<SIToFPInst, UIToFPInst>(instruction)) {
      result = builder.CreateCast(cast<CastInst>(instruction)->getOpcode(),
                                  instruction->getOperand(0), builder.getDoubleTy());
    }
    if (result) replace(*instruction, builder.CreateFPExt(result, type));
  }
}

}  // namespace ferry::compiler
