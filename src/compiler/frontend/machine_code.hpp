#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace ferry::compiler {

/// Runs LLVM's code generator, with one correction, and writes an object file.
void generate_machine_code(llvm::Module& module, llvm::TargetMachine& target,
                           llvm::raw_pwrite_stream& file);

}  // namespace ferry::compiler
