// A run that reaches a feature which Ferry lacks ends with a message that names the user's line.
// This pass fills that line in, once inlining has brought a header's code to the user's call.
//
//   call @ferry_refuse_in_kernel(FEATURE, NAME, "", 0)    call ...(FEATURE, NAME, "a.cu", 7)
#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler/passes/ir.hpp"

namespace ferry::compiler {
namespace {

constexpr const char* refusal_name = "ferry_refuse_in_kernel";

void refuse_clusters(Function& kernel) {
  if (kernel.isDeclaration() || !kernel.hasFnAttribute(needs_clusters)) return;
  CallInst* const refusal = refuse_when_run(*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
                                            "thread block clusters", "__cluster_dims__");
  if (DISubprogram* const source = kernel.getSubprogram())
    refusal->setDebugLoc(DILocation::get(kernel.getContext(), source->getLine(), 0, source));
}

}  // namespace

CallInst* refuse_when_run(Instruction& instruction, const Twine& feature, const Twine& name) {
  IRBuilder<> builder(&instruction);
  return call(builder, refusal_name,
              {builder.CreateGlobalString(feature.str()), builder.CreateGlobalString(name.str()),
               builder.CreateGlobalString(""), builder.getInt32(0)});
}

void place_refusals(Module& module, const Settings&) {
  for (Function& function : module) refuse_clusters(function);
  for (CallInst* const site : calls_of(module, refusal_name)) {
    const DILocation* const location = users_line_of(*site);
    if (!location) continue;
    IRBuilder<> builder(site);
    site->setArgOperand(2, builder.CreateGlobalString(location->getFilename()));
    site->setArgOperand(3, builder.getInt32(location->getLine()));
  }
}

}  // namespace ferry::compiler
