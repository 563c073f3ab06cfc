#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace ferry::compiler {

/// Runs LLVM's code generator and writes an object file. It adds one pass, which works around a bug
/// in how LLVM preserves registers across thread-local lookups.
void generate_machine_code(llvm::Module& module, llvm::TargetMachine& target,
                           llvm::raw_pwrite_stream& file);

}  // namespace ferry::compiler
