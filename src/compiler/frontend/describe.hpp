#pragma once

namespace clang {
class CodeGenerator;
}
namespace llvm {
class Module;
}

namespace ferry::compiler {

/// Attaches the metadata of passes/declarations.hpp to the module's kernels and variables. Device
/// code that the user did not write, as in a system header, loses its line numbers, and so is
/// reported at the line that calls it.
void describe_declarations(llvm::Module& module, clang::CodeGenerator& generator);

/// Returns whether a module of the host's side uses a function that is only __device__.
bool uses_device_functions(const llvm::Module& module, clang::CodeGenerator& generator);

}  // namespace ferry::compiler
