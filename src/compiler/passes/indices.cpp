// threadIdx, blockIdx, blockDim and gridDim become thread-local variables. They never change for a
// thread, which LLVM cannot know, so each function reads them once, at its start.
//
//   store float %x, ptr %p             %own = call ptr @llvm.threadlocal.address(ptr @threadIdx)
//   %i = load i32, ptr @threadIdx      %i = load i32, ptr %own
//                                      store float %x, ptr %p
#include <map>

#include "compiler/passes/ir.hpp"

namespace ferry::compiler {
namespace {

void read_at_start(Function& function) {
  std::map<std::tuple<Value*, std::int64_t, Type*>, LoadInst*> first_loads;
  for (LoadInst* const load : all<LoadInst>(function)) {
    if (!isa<Constant>(load->getPointerOperand()) || !load->isSimple()) continue;
    APInt offset(64, 0);
    auto* const variable =
        dyn_cast<GlobalVariable>(load->getPointerOperand()->stripAndAccumulateConstantOffsets(
            function.getDataLayout(), offset, true));
    if (!variable || !is_builtin_index(*variable)) continue;
    LoadInst*& first = first_loads[{variable, offset.getSExtValue(), load->getType()}];
    if (first) {
      replace(*load, first);
    } else {
      first = load;
      load->moveBefore(function.getEntryBlock(), function.getEntryBlock().begin());
      load->dropLocation();
    }
  }
}

}  // namespace

void lower_indices(Module& module, const Settings& settings) {
  for (Function& function : module) {
    if (!settings.is_for_debugger) read_at_start(function);
  }
  for (GlobalVariable& variable : module.globals()) {
    if (!is_builtin_index(variable)) continue;
    variable.setConstant(false);
    variable.setThreadLocal(true);
    variable.setVisibility(GlobalValue::HiddenVisibility);
    locate_in_each_function(variable, [&](IRBuilder<>& builder) {
      return builder.CreateThreadLocalAddress(&variable);
    });
  }
}

}  // namespace ferry::compiler
